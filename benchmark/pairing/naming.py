"""Which names mean the same image, and which source a name stands for."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.errors import InputError

SOURCE_WORDS = {
    "a": "a ir infrared cropinfrared inf infra lwir mwir swir nir thermal ct pet spect near 红外",
    "b": "b vi vis visible visual rgb mri mr far 可见光",
}
ROLE_OF_WORD = {word: role for role, words in SOURCE_WORDS.items() for word in words.split()}
RESULT_WORDS = {"f", "fused", "fuse", "fusion", "result", "results", "output", "out", "融合"}
# A single letter is a marker only where most names of a folder carry it: scene_a may be a name.
MARKER_LETTERS = set("abfitv")
MARKER_WORDS = (ROLE_OF_WORD.keys() | RESULT_WORDS) - MARKER_LETTERS

SEPARATORS = " _-.()/"
WORD = re.compile(rf"\d+|[^\d{re.escape(SEPARATORS)}]+")


@dataclass(frozen=True, slots=True)
class Entry:
    """A file or DICOM series. `name` is its path below the listed folder, less the extension."""

    name: str
    path: Path
    split: str = ""


def caseless(name: str) -> str:
    """One spelling for a name, whatever its case and however its accents are encoded."""
    return unicodedata.normalize("NFKC", name).casefold()


def words(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, without case, separators and leading zeros."""
    found = WORD.findall(caseless(name))
    return tuple(str(int(word)) if word.isdecimal() else word for word in found)


def role_of(name: str) -> str | None:
    """The source, "a" or "b", that a name's words stand for, if they stand for just one."""
    found = [word for word in words(name) if word in ROLE_OF_WORD]
    telling = [word for word in found if word not in MARKER_LETTERS] or found[-1:]
    roles = {ROLE_OF_WORD[word] for word in telling}
    return roles.pop() if len(roles) == 1 else None


def is_only_markers(name: str) -> bool:
    """As in ir.png, which says what the image is but not which pair it belongs to."""
    return set(words(name)) <= MARKER_WORDS | MARKER_LETTERS


class Markers:
    """Takes out of a folder's names what marks their kind: IR1, 190001_ir, lytro-01-A, fused_3."""

    def __init__(self, names: Sequence[str], own_names: Iterable[str] = ()) -> None:
        """`own_names`, such as the folder's, count as markers at either end of a name."""
        ends: Counter[str] = Counter()
        for name in names:
            parts = words(name.rpartition("/")[2])
            ends.update({*parts[:1], *parts[-1:]} & MARKER_LETTERS)
        self._markers = MARKER_WORDS | {end for end, n in ends.items() if 2 * n > len(names)}
        own = "|".join(re.escape(name) for name in own_names if name and not name.isdecimal())
        self._own = re.compile(rf"^(?:{own})[ _.-]|[ _.-](?:{own})$", re.I) if own else None

    def strip(self, name: str) -> str:
        folder, _, stem = name.rpartition("/")
        bare = self._own.sub("", stem) if self._own else stem
        for word in reversed(list(WORD.finditer(bare))):
            if word[0].casefold() in self._markers:
                head, tail = bare[: word.start()], bare[word.end() :]
                bare = f"{head.rstrip(' _-.')}_{tail.lstrip(' _-.')}".strip("_")
        return "/".join(filter(None, (folder, bare))) or name


def match(
    left: Sequence[Entry],
    right: Sequence[Entry],
    left_markers: Markers,
    right_markers: Markers,
    *,
    left_are_ids: bool = False,
) -> dict[Entry, Entry]:
    """Partners by name: equal names first, then equal words, then equal words less markers."""
    partners: dict[Entry, Entry] = {}
    spellings: list[Callable[[str, Markers], object]] = [
        lambda name, _: name,
        lambda name, _: words(name),
        lambda name, markers: words(markers.strip(name)),
    ]
    for spelling in spellings:
        taken = set(partners.values())
        if len(partners) == len(left) and len(taken) == len(right):
            break
        alike: dict[object, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
        for side, entries, markers in ((0, left, left_markers), (1, right, right_markers)):
            for entry in entries:
                alike[entry.split, spelling(entry.name, markers)][side].append(entry)
        for lefts, rights in alike.values():
            free_lefts = [entry for entry in lefts if entry not in partners]
            free_rights = [entry for entry in rights if entry not in taken]
            if len(free_lefts) == len(free_rights) == 1:
                partners[free_lefts[0]] = free_rights[0]
            elif free_lefts and free_rights:
                raise two_candidates(max(free_lefts, free_rights, key=len))
            elif spelling is spellings[-1] and lefts and rights:
                if free_rights:
                    raise two_candidates(rights)
                if free_lefts and not left_are_ids:
                    raise two_candidates(lefts)
    return partners


def two_candidates(entries: Sequence[Entry]) -> InputError:
    return InputError(
        f"There is more than one candidate for one pair: {listed(e.path for e in entries)}. "
        "Remove or rename all but one, or say which is meant in a manifest.csv."
    )
