"""Reading the options of a report, as Python, the command line and a config file give them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from fusionmetrics._support.names import look_up
from fusionmetrics.errors import InputError

#: A mapping, or texts of the form NAME=VALUE.
Assignments: TypeAlias = Mapping[str, object] | Iterable[str]


@contextmanager
def reading(option: str) -> Iterator[None]:
    """A refusal names the option, which is also its key in a config file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In the option {option}: {error}") from None


def as_list(names: Iterable[str] | None) -> list[str]:
    """Names without repeats. One name may come by itself."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names or ()))


def one_of(value: str, allowed: Iterable[str], option: str) -> str:
    with reading(option):
        return look_up(value, {known: known for known in allowed}, "value")


def assignments(
    given: Assignments | None, fits: Callable[[str, str], bool] = lambda name, value: True
) -> dict[str, str]:
    """The last value of each name."""
    return dict(each_assignment(given, fits))


def each_assignment(
    given: Assignments | None, fits: Callable[[str, str], bool]
) -> Iterator[tuple[str, str]]:
    """Both sides may hold "=", so a text is cut at the first one that `fits`."""
    if isinstance(given, Mapping):
        for name, value in given.items():
            values = value if isinstance(value, list | tuple) else [value]
            yield from ((name, str(each)) for each in values)
        return
    for text in as_list(given):
        cuts = [(text[:i].strip(), text[i + 1 :].strip()) for i, c in enumerate(text) if c == "="]
        if not (cuts := list(filter(all, cuts))):
            raise InputError(f"Cannot read {text!r}. Write a name, then =, then its value.")
        yield next((cut for cut in cuts if fits(*cut)), cuts[0])
