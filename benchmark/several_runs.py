"""`run_datasets`: a run on each of several datasets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.names import distinct_names
from fusionmetrics.benchmark.asked import Specs, read_specs
from fusionmetrics.benchmark.inputs import Inputs, PathLike, ResultFolders, place_of, result_folders
from fusionmetrics.benchmark.pairing import ReadOptions
from fusionmetrics.benchmark.runner import run
from fusionmetrics.benchmark.storage.publishing import check_folder
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError


def run_datasets(
    datasets: Sequence[PathLike],
    methods: Specs | None = None,
    *,
    methods_for: Mapping[PathLike, Specs] | None = None,
    out: PathLike = "runs",
    results: ResultFolders | None = None,
    **options: Any,
) -> list[Run]:
    """`run` on each dataset, into `out/NAME`. The sources of all are checked before any work.

    `methods_for` gives further methods by dataset, for a row that has a model for each. A folder
    of `results` may hold a subfolder for each dataset, under its name.
    """
    reading = ReadOptions(**{k: v for k, v in options.items() if k in vars(ReadOptions())})
    every = [Inputs(it, options.get("split"), options.get("limit"), [], reading) for it in datasets]
    opened = {inputs.place: (inputs, inputs.sources().name) for inputs in every}
    own_names = [name.casefold() for _, name in opened.values()]
    names = [
        longer if own_names.count(name.casefold()) > 1 else name
        for (_, name), longer in zip(opened.values(), distinct_names(list(opened)), strict=True)
    ]
    folders = [Path(out).expanduser() / folder for folder in file_names(names).values()]
    for folder in folders:
        check_folder(folder)
    asked = methods_by_place(list(opened), methods, methods_for or {})
    return [
        run(
            inputs.dataset,
            asked[inputs.place],
            name=name,
            out=folder,
            results=[
                (label, top / name if (top / name).is_dir() else top)
                for label, top in result_folders(results)
            ],
            **options,
        )
        for (inputs, _), name, folder in zip(opened.values(), names, folders, strict=True)
    ]


def methods_by_place(
    places: list[str], methods: Specs | None, methods_for: Mapping[PathLike, Specs]
) -> dict[str, Specs | None]:
    """For each dataset, the methods for all and then its own."""
    if methods is None and not methods_for:
        return dict.fromkeys(places)
    for_all = read_specs(methods or ())
    asked = {place: list(for_all) for place in places}
    for dataset, specs in methods_for.items():
        if (place := place_of(dataset)) not in asked:
            raise InputError(
                f"methods-for names {dataset}, which is not among the datasets. "
                "Write it as you did for --dataset."
            )
        asked[place] += [replace(each, per_dataset=True) for each in read_specs(specs)]
    return dict(asked)
