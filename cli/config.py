"""`--config`: a TOML file with a section for each verb, whose keys are the verb's options."""

import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, nullcontext
from importlib import import_module
from pathlib import Path, PureWindowsPath
from types import NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import typer

from fusionmetrics._support.names import look_up
from fusionmetrics.errors import InputError

SECTIONS = ("run", "report")
_NOT_KEYS = ("context", "config", "run_dirs", "return")
_SCALARS = {bool: "true or false, without quotes", int: "a whole number", float: "a number"}


def _apply(context: typer.Context, file: Path | None) -> Path | None:
    if file:
        context.default_map = read_config(file)[context.command.name or ""]
    return file


Config = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A TOML file with these options. One that is also given here wins.",
        is_eager=True,
        callback=_apply,
    ),
]


def read_config(file: Path) -> dict[str, dict[str, Any]]:
    """Each section's values by parameter, in the form that they have on the command line."""
    try:
        written = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"There is no config file {file}. Check the path.") from None
    except ValueError as error:
        raise InputError(
            f"Cannot read {file}: {error}. Save it as UTF-8, and put text in quotes. A path with "
            "backslashes needs single quotes, as in 'C:\\data'."
        ) from None
    for name, section in written.items():
        if name not in SECTIONS or not isinstance(section, dict):
            raise InputError(
                f"In {file}: {name!r} is not a section. Put every key under [run] or [report]."
            )
    return {verb: _read_section(file, verb, written.get(verb, {})) for verb in SECTIONS}


def is_from_config(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "DEFAULT_MAP"


def where_written(context: typer.Context, name: str) -> AbstractContextManager[object]:
    """While this lasts, paths start from the config's folder, if the option came from there."""
    if is_from_config(context, name):
        return chdir(Path(context.params["config"]).absolute().parent)
    return nullcontext()


def configured_places(file: Path) -> dict[str, str]:
    """Where each of the config's datasets is, with the way in which the config writes it."""
    from fusionmetrics.benchmark.inputs import place_of

    datasets = read_config(file)["run"].get("dataset") or ["demo"]
    with chdir(file.absolute().parent):
        return {place_of(dataset): dataset for dataset in datasets}


def configured_runs(file: Path) -> list[Path]:
    """The folder that `run --config` has written for each of the config's datasets."""
    from fusionmetrics.benchmark.storage.run_folder import read_record

    options, top = read_config(file)["run"], file.absolute().parent
    places = configured_places(file)
    out = Path(options.get("out", top / "runs"))
    folders = [out] if len(places) == 1 and "out" in options else sorted(out.glob("*/"))
    records = {folder: read_record(folder) for folder in folders}
    ran = {it["options"].get("dataset"): folder for folder, it in records.items() if it}
    # A project that was moved, even from Windows, keeps the names of its datasets' folders.
    by_name = {PureWindowsPath(place).name: folder for place, folder in ran.items() if place}
    found = {place: ran.get(place) or by_name.get(Path(place).name) for place in places}
    if absent := [places[place] for place, folder in found.items() if folder is None]:
        raise InputError(
            f"{out} holds no finished run on {', '.join(absent)}. "
            f"First give `fusionmetrics run --config {file}`."
        )
    return list(dict.fromkeys(filter(None, found.values())))


def _read_section(file: Path, verb: str, section: dict[str, Any]) -> dict[str, Any]:
    kinds = get_type_hints(getattr(import_module(f"fusionmetrics.cli.{verb}"), verb))
    keys = {name.replace("_", "-"): name for name in kinds if name not in _NOT_KEYS}
    values = {}
    for key, value in section.items():
        try:
            is_opposite = key.startswith("no-") and isinstance(value, bool)
            name = look_up(key[3:] if is_opposite else key, keys, "key")
            if name in values:
                raise InputError(f"{key} is given twice.")
            values[name] = _as_typed(not value if is_opposite else value, kinds[name], file)
        except InputError as error:
            raise InputError(f"In {file}, under [{verb}]: {error}") from None
        except TypeError as expected:
            raise InputError(
                f"In {file}, under [{verb}]: {key} cannot be {value!r}. Give {expected}."
            ) from None
    return values


def _as_typed(value: Any, kind: Any, file: Path) -> Any:
    """Raises a `TypeError` that says what the option takes."""
    kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
    if kind in _SCALARS:
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise TypeError(_SCALARS[kind])
        return value
    texts, is_repeated = list(_texts(value)), get_origin(kind) is list
    if isinstance(value, bool) or not all(texts) or not (texts or is_repeated):
        raise TypeError("a text in quotes")
    if Path in (kind, *get_args(kind)):
        if len(texts) > 1 and not is_repeated:
            raise TypeError("one path")
        texts = [str(file.absolute().parent / Path(text).expanduser()) for text in texts]
    return texts if is_repeated else ",".join(texts)


def _texts(value: Any) -> Iterator[str]:
    """A list stands for a repeated option, a table for NAME=VALUE, and numbers for `40,400`."""
    if isinstance(value, dict):
        yield from (f"{name}={text}" for name, item in value.items() for text in _texts(item))
    elif not isinstance(value, list):
        yield str(value)
    elif value and all(isinstance(item, int | float) for item in value):
        yield ",".join(map(str, value))
    else:
        yield from (text for item in value for text in _texts(item))
