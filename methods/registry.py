"""Which fusion methods exist: ours, those that users register, and those of entry points."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, Literal, TypeVar

from fusionmetrics._support.names import fold, look_up
from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.methods.options import Option, Output, options_of
from fusionmetrics.methods.tasks import FusionTask, task_named
from fusionmetrics.methods.torch_models import count_parameters, is_model, is_model_class
from fusionmetrics.methods.weights import WeightFile

ENTRY_POINT_GROUP = "fusionmetrics.methods"

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Method:
    """A fusion function and the facts about it.

    Attributes:
        label: The name that papers print.
        revision: Of a built-in method. It changes only when the results do.
        tasks: Those that it was made or shown for. With none, it suits all.
        options_by_task: The options that a run gives it on a dataset of that task.
        stacks: Whether it takes any number of sources, and not just two.
        scale: White, in what the function takes and returns.
        dtype: Of the arrays that it takes, which it may overwrite.
        tensors: Whether it takes N×C×H×W tensors in place of arrays.
        pad: The sides that it is given are padded to a multiple of this.
        output: The default step from the function's floats to whole levels.
        check_scale: Whether to refuse a result that is plainly not on 0..scale.
        colour: False: it takes luma, and the sources' colour is put back afterwards. True: it
            takes H×W×3, and its result stands. "as-given": it takes each source as it is, and
            the colour is put back.
        control: Whether it is a yardstick that takes no rank.
        min_size: The least height and width.
        bytes_per_pixel: Its peak memory on two sources, if tiling cannot bound that.
        trained_on: Datasets, as "name" or "name:split", that its weights have seen.
        training_data: What it was trained on, in words.
        licence: Of the authors' code and weights.
        weights: The default of its `weights` option.
        weights_for: Chooses that default from the options, if they have a say in it.
        second_file: Of a network in two files: finds the other from the path of `weights`.
        parameters: How many numbers it has learned.
        note: What a reader of its scores should know.
        options: Its keywords by name, read from the function.
    """

    id: str
    function: Callable[..., Any]
    label: str
    citation: Citation | str = ""
    revision: int = 1
    tasks: tuple[FusionTask, ...] = ()
    options_by_task: Mapping[FusionTask, Mapping[str, Any]] = field(default_factory=dict)
    stacks: bool = False
    scale: float = 1
    dtype: Literal["float32", "float64"] = "float32"
    tensors: bool = False
    pad: int = 1
    output: Output = "plain"
    check_scale: bool = True
    colour: bool | Literal["as-given"] = False
    control: bool = False
    min_size: int = 1
    bytes_per_pixel: int = 0
    trained_on: tuple[str, ...] = ()
    training_data: str = ""
    licence: str = ""
    weights: WeightFile | Path | None = None
    weights_for: Callable[[dict[str, Any]], WeightFile | Path] | None = None
    second_file: Callable[[Path], Path] | None = None
    parameters: int | None = None
    note: str = ""
    builtin: bool = False
    options: dict[str, Option] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not self.options:
            function: Any = self.function
            call = function.forward if is_model(function) else function
            self.options.update(options_of(call, self.output, self.pad, self.weights is not None))

    @property
    def year(self) -> int | None:
        return self.citation.year if isinstance(self.citation, Citation) else None

    def suits(self, task: FusionTask) -> bool:
        return not self.tasks or task in self.tasks

    @property
    def missing_weights(self) -> str | None:
        """How to get the method's weights if they are not on this machine, else None."""
        if isinstance(self.weights, Path):
            remedy = f"Restore {self.weights}, or give {self.id}[weights=PATH]."
            return None if self.weights.is_file() else remedy
        return None if self.weights is None or self.weights.present() else self.weights.remedy()


_declared: dict[str, Method] = {}
_registered: dict[str, Method] = {}


def declare(id: str, *, label: str, **facts: Any) -> Callable[[F], F]:
    """Declare a built-in method; `facts` are the attributes of `Method`.

    The function takes a float64 array on 0..scale for each source, and returns unrounded floats,
    which many published methods let overshoot. Its keyword-only parameters are its options.
    """
    facts.setdefault("dtype", "float64")
    facts.setdefault("check_scale", False)

    def add(function: F) -> F:
        _declared[id] = Method(id, function, label, builtin=True, **facts)
        return function

    return add


def register(
    *name_and_function: str | Callable[..., Any],
    name: str | None = None,
    function: Callable[..., Any] | None = None,
    colour: bool = False,
    scale: float = 1,
    tensors: bool | None = None,
    pad: int = 1,
    stacks: bool = False,
    tasks: str | Iterable[str] = (),
    output: Output = "plain",
    trained_on: str | Iterable[str] = (),
    weights: str | Path | None = None,
    parameters: int | None = None,
    min_size: int = 1,
    label: str | None = None,
    citation: Citation | str = "",
    note: str = "",
) -> Any:
    """Make your function a method: `register("mine", function)`, or `@register("mine")`.

    The function receives two grey float32 arrays on 0..1 and returns an array or tensor of the
    same size on 0..1. With `colour=True` it receives H×W×3 arrays, and with `scale=255` it takes
    and returns 0..255. Its further parameters are its options. Without a name it goes by its own.

    With `tensors=True`, which is the default for an `nn.Module`, it receives 1×C×H×W tensors on
    its device, and runs in evaluation mode and without gradients. `pad=16` pads the sides to a
    multiple of 16, and crops the result again. With `stacks=True` it receives as many images as
    there are sources. `weights` names a file that the results depend on. The other keywords are
    described in `Method`. Returns the function.
    """
    for argument in name_and_function:
        if isinstance(argument, str) and name is None:
            name = argument
        elif callable(argument) and function is None:
            function = argument
        else:
            raise InputError(
                f"register takes one name and one function, but also got {argument!r}."
            )
    if not isinstance(scale, int | float) or not scale > 0:
        raise InputError(f"scale is {scale!r}. Give the value of white, such as 1 or 255.")

    def add(function: F) -> F:
        if not callable(function):
            raise InputError(f"A method is a function of two images, not {function!r}.")
        id = name or name_of(function)
        if fold(id) in map(fold, _built_ins()):
            raise InputError(f"{id!r} is a built-in method. Register yours under another name.")
        _registered[id] = _users_method(
            function,
            id,
            label or id,
            tensors=tensors,
            pad=pad,
            stacks=stacks,
            tasks=tuple(map(task_named, (tasks,) if isinstance(tasks, str) else tasks)),
            citation=citation,
            scale=scale,
            output=output,
            colour=colour,
            min_size=min_size,
            trained_on=(trained_on,) if isinstance(trained_on, str) else tuple(trained_on),
            weights=None if weights is None else Path(weights).expanduser().absolute(),
            parameters=parameters,
            note=note,
        )
        return function

    return add if function is None else add(function)


def methods() -> dict[str, Method]:
    """Every method by id, the controls last. Entry points are listed without being imported."""
    plugged_in = {
        id: Method(id, lambda a, b: None, id, note=f"entry point {entry.value}")
        for id, entry in _entry_points().items()
    }
    every = plugged_in | _registered | _built_ins()
    order = sorted(every, key=lambda id: (every[id].control, not every[id].builtin, id))
    return {id: every[id] for id in order}


def check_number_of_sources(name: str, takes_stacks: bool, sources: int) -> None:
    if sources > 2 and not takes_stacks:
        able = [id for id, each in _built_ins().items() if each.stacks and not each.control]
        raise InputError(
            f"{name} fuses two sources, but this stack has {sources}. These methods fuse stacks: "
            f"{', '.join(sorted(able))}. Register a method of your own with stacks=True."
        )


def control_ids() -> list[str]:
    """Found without the search for entry points, which reads every installed package."""
    return sorted(id for id, method in _built_ins().items() if method.control)


def method_named(name: str) -> Method:
    """The method with this id, however it is spelled, ready to be called."""
    known = _registered | _built_ins()
    id = name if name in known else look_up(name, methods(), "method").id
    if id in known:
        return known[id]
    entry = _entry_points()[id]
    try:
        function = entry.load()
    except Exception as error:
        raise InputError(
            f"The entry point {entry.value} of method {id!r} does not load: {error!r}. "
            "Mend or reinstall its package."
        ) from error
    return replace(method_of(function), id=id)


def method_of(function: Callable[..., Any]) -> Method:
    """A function's registration, or the defaults for a user's method if it has none."""
    for method in (*reversed(_registered.values()), *_declared.values()):
        if method.function is function:
            return method
    return _users_method(function, name_of(function), name_of(function))


def _users_method(function: Callable[..., Any], id: str, label: str, **facts: Any) -> Method:
    if is_model_class(function):
        raise InputError(
            f"{id} is a class, and not a model. Write model = {id}(), load its weights, and give "
            "that model, as in file.py:model."
        )
    if facts.get("tensors") is None:
        facts["tensors"] = is_model(function)
    if facts.get("parameters") is None and is_model(function):
        facts["parameters"] = count_parameters([function])
    return Method(id, function, label, **facts)


def name_of(function: Callable[..., Any]) -> str:
    """What to call a method that was given no name."""
    if isinstance(function, partial):
        return name_of(function.func)
    return getattr(function, "__name__", type(function).__name__).strip("<>")


@cache
def _built_ins() -> dict[str, Method]:
    root = Path(__file__).parent
    for file in (*root.glob("classical/*.py"), *root.glob("*/**/method.py")):
        if file.stem.isidentifier() and not file.stem.startswith("_"):
            import_module(".".join([__package__, *file.relative_to(root).with_suffix("").parts]))
    return _declared


def _entry_points() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}
