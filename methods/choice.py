"""A method with its options and its label: what `fuse` calls and a run records."""

from collections.abc import Callable
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fusionmetrics._support.hashes import digest, file_hash
from fusionmetrics._support.names import look_up
from fusionmetrics._support.user_code import FileFunction, UserFile
from fusionmetrics.errors import InputError
from fusionmetrics.methods.options import REQUIRED
from fusionmetrics.methods.registry import Method, method_named, method_of, name_of
from fusionmetrics.methods.specs import parse_spec
from fusionmetrics.methods.tasks import FusionTask, task_named
from fusionmetrics.methods.torch_models import call_with_tensors
from fusionmetrics.methods.weights import WeightFile, check_copy

if TYPE_CHECKING:
    from numpy import ndarray

    from fusionmetrics.images import Image


@dataclass(frozen=True)
class Choice:
    """A method, the options that were `given` for it, and the label of its row."""

    label: str
    method: Method
    given: dict[str, Any] = field(default_factory=dict)
    #: Those of the given options that the dataset's task chose, and not the user.
    set_by_task: tuple[str, ...] = ()

    @property
    def options(self) -> dict[str, Any]:
        """Every option, defaults included. `weights` is None for the method's own file."""
        return {name: option.default for name, option in self.method.options.items()} | self.given

    @property
    def stretched(self) -> bool:
        """Whether the step to whole levels rescales the result, which alone moves most scores."""
        return self.options["output"] not in ("plain", "truncate")

    def for_task(self, task: FusionTask | None) -> "Choice":
        """With the method's options for that task, wherever none was given."""
        options = self.method.options_by_task.get(task, {}) if task else {}
        added = tuple(name for name in options if name not in self.given)
        return replace(self, given={**options, **self.given}, set_by_task=added) if added else self

    @property
    def weight_file(self) -> WeightFile | Path | None:
        """The file that the options select, which may not be on this machine yet."""
        declared, choose = self.method.weights, self.method.weights_for
        if declared is None:
            return None
        return self.given.get("weights") or (choose(self.options) if choose else declared)

    @cached_property
    def weights(self) -> Path | None:
        """The weight file in use, fetched and verified if need be."""
        file = self.weight_file
        if not isinstance(file, Path):
            return file.path() if file else None
        if not file.is_file():
            raise InputError(
                f"The weights of {self.method.id} are missing: there is no file {file}. "
                f"Give its path as {self.method.id}[weights=PATH]."
            )
        check_copy(self.method, self.options, file)
        return file

    def prepare(self) -> Path | None:
        """Make sure of the weights before any work starts, and return their file."""
        given = self.given.get("weights")
        if not self.weights and isinstance(given, Path) and not given.exists():
            raise InputError(
                f"There is no file {given} for the weights of {self.label}. Check the path."
            )
        return self.weights

    def fuse(self, *sources: "Image", own_range: bool = False) -> "ndarray":
        """Fuse loaded images of one size, to uint8, or uint16 if a source is deeper.

        A uint16 result spans 0..65535. With `own_range` it keeps the range of integer sources
        instead, such as 0..4095.
        """
        from fusionmetrics.methods.fusing import fuse_images

        method, options = self.method, self.options
        keywords = {k: value for k, value in self.given.items() if method.options[k].for_function}
        if self.weights and "weights" in method.options:
            keywords["weights"] = self.weights
        # A function may have a `pad` of its own.
        pad = method.pad if method.options["pad"].for_function else options["pad"]

        def call(*images: "ndarray") -> Any:
            with self.opened() as function:
                if method.tensors:
                    return call_with_tensors(function, images, keywords)
                return function(*images, **keywords)

        return fuse_images(
            method, call, sources, output=options["output"], pad=pad, own_range=own_range
        )

    def opened(self) -> AbstractContextManager[Callable[..., Any]]:
        """The method's function. While this lasts, that of a file has its own modules."""
        function = self.method.function
        return function.opened() if isinstance(function, FileFunction) else nullcontext(function)

    def digest(self) -> str:
        """A hash of what is declared to decide the results: revision, options and weights."""
        method = self.method
        declared = [*self.options.items(), ("", self.weights)]
        if method.second_file and self.weights:
            declared.append(("", method.second_file(self.weights)))
        settings = [
            (name, file_hash(value) if isinstance(value, Path) and value.is_file() else str(value))
            for name, value in declared
        ]
        contract = method.scale, method.colour, method.tensors, method.pad
        return digest(method.id, method.revision, contract, settings)

    def describe(self) -> dict[str, Any]:
        """The record of this choice, as JSON values."""
        from fusionmetrics.methods.training.weight_record import facts_of

        method, weights = self.method, self.weights
        file = method.weights_for(self.options) if method.weights_for else method.weights
        of_file = file.trained_on if isinstance(file, WeightFile) else None
        return {
            "id": method.id,
            "title": method.label,
            "options": {name: _as_json(value) for name, value in self.options.items()},
            "weights": weights and {"file": weights.name, "sha256": file_hash(weights)},
            **({"revision": method.revision} if method.builtin else {}),
            "control": method.control,
            "stacks": method.stacks,
            "set_by_task": list(self.set_by_task),
            "stretched": self.stretched,
            "colour": method.colour,
            "scale": method.scale,
            "trained_on": list(method.trained_on if of_file is None else of_file),
            "parameters": method.parameters,
            "note": method.note,
            "citation": cited if isinstance(cited := method.citation, str) else cited.full_text(),
            # A variant's file, or a user's, knows better than the declaration.
            **(facts_of(weights) if weights else {}),
        }

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the weights' path, which differs between machines.
        return Choice, (self.label, self.method, self.given)


@dataclass(frozen=True)
class FileSpec:
    """`Label=file.py:function[option=value]`, with the file read but not yet run."""

    text: str
    function: FileFunction

    @classmethod
    def read(cls, text: str) -> "FileSpec | None":
        """None if the text names no file."""
        parts = parse_spec(text).file_and_function
        return cls(text, FileFunction(UserFile.read(parts[0]), parts[1])) if parts else None


def resolve(spec: str | Callable[..., Any] | Choice | FileSpec, /, **options: Any) -> Choice:
    """Turn an id, `Label=id[option=value]`, `file.py:function` or a callable into a `Choice`."""
    if isinstance(spec, str):
        spec = FileSpec.read(spec) or spec
    if isinstance(spec, Choice):
        if not options:
            return spec
        label, method, options = spec.label, spec.method, spec.given | options
    elif isinstance(spec, str):
        parsed = parse_spec(spec)
        method, options = method_named(parsed.method), parsed.options | options
        label = parsed.label or spec.strip()
    elif isinstance(spec, FileSpec):
        parsed = parse_spec(spec.text)
        method = _method_in(spec.function)
        with chdir(spec.function.file.first_folder()):
            options = _paths_in(method, parsed.options) | options
        # A path makes a poor row label, so a file's function goes by its name.
        label = parsed.label or spec.text.strip().replace(parsed.method, method.id, 1)
    elif callable(spec):
        method = method_of(spec)
        label = method.id
    else:
        raise InputError(f"A method is a name, `file.py:function` or a function, not {spec!r}.")
    return Choice(label, method, _checked(method, options))


def fuse(
    method: str | Callable[..., Any] | Choice,
    a: Any,
    b: Any,
    *more: Any,
    data_range: Any = None,
    task: str | None = None,
    **options: Any,
) -> "ndarray":
    """Fuse source A (infrared, CT, PET or SPECT) with source B (visible or MRI), or a stack.

    The sources are arrays, tensors, PIL images or paths, and `data_range` means what it does in
    `fusionmetrics.score`. The result has their size, and is in colour if one of them is. It is
    uint8 for 8-bit sources, uint16 on their own range for deeper ones, and uint16 on 0..65535
    for floats. `options` are the method's; every method has `output`. A method that has weights
    for each kind of fusion takes those for `task`, such as "medical".
    """
    from fusionmetrics.images import load_images
    from fusionmetrics.images.roles import by_role

    choice = resolve(method, **options)
    if task and "task" in choice.method.options:  # A user's function may have a `task` of its own.
        choice = resolve(choice, task=task)
    elif task:
        choice = choice.for_task(task_named(task))
    sources = load_images(by_role([a, b, *more]), data_range)
    return choice.fuse(*sources, own_range=True)


def _method_in(in_file: FileFunction) -> Method:
    with in_file.opened() as function:
        method = method_of(function)
    if method.id == name_of(function):  # A lambda or a model knows no name but this one.
        label = in_file.name if method.label == method.id else method.label
        method = replace(method, id=in_file.name, label=label)
    return replace(method, function=in_file)


def _paths_in(method: Method, typed: dict[str, str]) -> dict[str, Any]:
    """The options as they were typed, but with those that are paths made absolute."""
    options = {name: look_up(name, method.options, f"{method.id} option") for name in typed}
    values = {name: options[name].convert(text) for name, text in typed.items()}
    return typed | {name: value for name, value in values.items() if isinstance(value, Path)}


def _checked(method: Method, options: dict[str, Any]) -> dict[str, Any]:
    given = {}
    for name, value in options.items():
        option = look_up(name, method.options, f"{method.id} option")
        given[option.name] = option.convert(value)
    for name, option in method.options.items():
        if option.default is REQUIRED and name not in given:
            raise InputError(f"{method.id} needs a value for {name}: add [{name}=VALUE] to it.")
    return given


def _as_json(value: Any) -> Any:
    return value if isinstance(value, str | int | float | None) else str(value)
