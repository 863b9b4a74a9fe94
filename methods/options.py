"""A method's options: read from its signature, and checked or parsed by their annotations."""

import ast
import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from fusionmetrics.errors import InputError

Output = Literal["plain", "truncate", "peak", "stretch", "stretch-floor", "stretch-floor-eps"]
REQUIRED = inspect.Parameter.empty

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", Path: "a path"}


class Between(NamedTuple):
    """Limits of a numeric option, both allowed: `levels: Annotated[int, Between(1, 12)]`."""

    low: float
    high: float


Levels = Annotated[int, Between(1, 16)]


@dataclass(frozen=True)
class Option:
    """One keyword of a method."""

    name: str
    kind: Any
    default: Any
    for_function: bool = True

    @property
    def expected(self) -> str:
        """The values that it takes, in words."""
        return _in_words(self.kind)

    def convert(self, value: Any) -> Any:
        """Return `value`, which may be text, as the option's type."""
        try:
            return _convert(value, self.kind)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError):
            raise InputError(
                f"The option {self.name} cannot be {value!r}. Give {self.expected}."
            ) from None


def options_of(
    function: Callable[..., Any], output: str, pad: int, has_weights: bool
) -> dict[str, Option]:
    """The parameters of `function` after its two images, then `pad` and `output`."""
    options = {
        parameter.name: Option(parameter.name, _kind_of(parameter), parameter.default)
        for parameter in _keywords(function)
    }
    if has_weights and "weights" in options:
        options["weights"] = Option("weights", Path | None, None)
    options.setdefault("pad", _common_option("pad", Annotated[int, Between(1, 4096)], pad))
    return options | {"output": _common_option("output", Output, output)}


def _common_option(name: str, kind: Any, default: Any) -> Option:
    """An option that every method has, and that its function never sees."""
    option = Option(name, kind, default, for_function=False)
    option.convert(default)
    return option


def _keywords(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Compiled functions may have none.
        return []
    with suppress(Exception):  # Annotations may name what only a type checker imports.
        signature = inspect.signature(function, eval_str=True)
    try:
        images = signature.bind_partial(None, None).arguments
    except TypeError:
        raise InputError(
            f"A method takes two images, as in `def mine(a, b)`, but this one takes {signature}."
        ) from None
    return [
        parameter
        for name, parameter in signature.parameters.items()
        if name not in images
        and parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    ]


def _kind_of(parameter: inspect.Parameter) -> Any:
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    # Nothing says that `gain=1` must stay whole, so numbers are taken as they are written.
    return {bool: bool, str: str, int: int | float, float: float}.get(type(parameter.default), Any)


def _convert(value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        value = _convert(value, arguments[0])
        if isinstance(limits := arguments[1], Between) and not limits.low <= value <= limits.high:
            raise ValueError(value)
        return limits(value) if inspect.isfunction(limits) else value
    if origin is Literal:
        return {str(choice).lower(): choice for choice in arguments}[str(value).lower()]
    if origin in (Union, UnionType):
        if NoneType in arguments and str(value).lower() == "none":
            return None
        for alternative in arguments:
            with suppress(ValueError, TypeError, KeyError):
                return _convert(value, alternative)
        raise ValueError(value)
    if kind is NoneType:
        raise ValueError(value)
    if kind is bool:
        return _TRUTH[str(value).lower()]
    if kind in (int, float):
        allowed = isinstance(value, str | (Integral if kind is int else Real))
        if not allowed or not math.isfinite(kind(value)):
            raise ValueError(value)
        return kind(value)
    if kind is Path:
        return Path(value).expanduser().absolute()
    if isinstance(value, str) and kind is not str:
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(value)
    return value


def _in_words(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated and isinstance(limits := arguments[1], Between):
        return f"{_in_words(arguments[0])} from {limits.low:.10g} to {limits.high:.10g}"
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin in (Union, UnionType):
        return " or ".join(_in_words(each) for each in arguments if each is not NoneType)
    return _EXPECTED.get(kind, "a value")
