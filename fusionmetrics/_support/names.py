"""Names of metrics, methods, datasets and the like: forgiving look-up, and lists of them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import TypeVar

from fusionmetrics.errors import InputError

T = TypeVar("T")


def fold(name: str) -> str:
    """Drop case and punctuation, so that `Q_AB/F` and `qabf` are one name."""
    return "".join(filter(str.isalnum, name.casefold()))


def look_up(name: str, entries: Mapping[str, T], kind: str) -> T:
    """Return the entry called `name`, or raise an error that suggests the nearest one."""
    if name in entries:
        return entries[name]
    spellings = {fold(known): known for known in entries}
    if fold(name) in spellings:
        return entries[spellings[fold(name)]]
    near = get_close_matches(fold(name), spellings, n=1)
    hint = f" Did you mean {spellings[near[0]]!r}?" if near else ""
    raise InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(entries)}.")


def listed(items: Iterable[object], most: int = 20) -> str:
    """Names for a message."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def name_list(names: Iterable[str]) -> str:
    """A few names, for a note that must stay short."""
    return listed(names, 6)


def spoken_list(names: Iterable[str]) -> str:
    """All the names, as in a sentence: "A, B and C"."""
    *rest, last = list(names) or [""]
    return f"{', '.join(rest)} and {last}" if rest else last


def pair_list(pairs: Sequence[str]) -> str:
    return f"pair {pairs[0]}" if len(pairs) == 1 else f"{len(pairs)} pairs ({name_list(pairs)})"


def distinct_names(paths: Sequence[str]) -> list[str]:
    """The last part of each path, with as many parts before it as tell it from the others.

    >>> distinct_names(["/data/MSRS/test", "/data/M3FD/test", "/data/tno"])
    ['MSRS-test', 'M3FD-test', 'tno']
    """
    split = [re.split(r"[/\\]+", path.strip("/\\")) for path in paths]

    def shortest(parts: list[str]) -> list[str]:
        others = [other for other in split if other != parts]
        endings = (parts[-count:] for count in range(1, len(parts)))
        return next((e for e in endings if all(o[-len(e) :] != e for o in others)), parts)

    return ["-".join(shortest(parts)) for parts in split]
