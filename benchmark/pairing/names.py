"""The words of a file's name: which of them name the pair, and which the kind of image."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

SOURCE_WORDS = {
    "a": "a ir infrared cropinfrared inf infra lwir mwir swir nir thermal ct pet spect near 红外",
    "b": "b vi vis visible visual rgb mri mr far 可见光",
}
ROLE_OF_WORD = {word: role for role, words in SOURCE_WORDS.items() for word in words.split()}
RESULT_WORDS = {"f", "fused", "fuse", "fusion", "result", "results", "output", "out", "融合"}
TRUTH_WORDS = {"gt", "truth", "groundtruth"}
LABEL_WORDS = {"label", "labels", "mask", "masks", "annotations"}
# A single letter is a marker only where most names of a folder carry it: scene_a may be a name.
MARKER_LETTERS = set("abfitv")
MARKER_WORDS = (ROLE_OF_WORD.keys() | RESULT_WORDS) - MARKER_LETTERS

SEPARATORS = " _-.()/"
WORD = re.compile(rf"\d+|[^\d{re.escape(SEPARATORS)}]+")


@dataclass(frozen=True, slots=True)
class NamedFile:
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

    def __init__(
        self, names: Sequence[str], own_names: Iterable[str] = (), also: Iterable[str] = ()
    ) -> None:
        """`own_names`, such as the folder's, are markers at the ends, and `also` anywhere."""
        ends: Counter[str] = Counter()
        for name in names:
            parts = words(name.rpartition("/")[2])
            ends.update({*parts[:1], *parts[-1:]} & MARKER_LETTERS)
        self._markers = MARKER_WORDS.union(also, (e for e, n in ends.items() if 2 * n > len(names)))
        own = "|".join(re.escape(name) for name in own_names if name and not name.isdecimal())
        self._own = re.compile(rf"^(?:{own})[ _.-]|[ _.-](?:{own})$", re.I) if own else None

    def are(self, text: str) -> bool:
        """Whether a text holds nothing but markers."""
        rest = self._own.sub("", f"{text.strip(SEPARATORS)}_") if self._own else text
        return self._markers.issuperset(words(rest))

    def strip(self, name: str) -> str:
        folder, _, stem = name.rpartition("/")
        bare = self._own.sub("", stem) if self._own else stem
        for word in reversed(list(WORD.finditer(bare))):
            if word[0].casefold() in self._markers:
                head, tail = bare[: word.start()], bare[word.end() :]
                bare = f"{head.rstrip(' _-.')}_{tail.lstrip(' _-.')}".strip("_")
        return "/".join(filter(None, (folder, bare))) or name


def without_shared_ends(names: Collection[str], whole_words: bool = True) -> dict[str, str]:
    """Each name less the beginning and ending that all the files share. No number is cut.

    >>> without_shared_ends(["Net-v2-dock_out", "Net-v2-door_out"])
    {'Net-v2-dock_out': 'dock', 'Net-v2-door_out': 'door'}
    """
    piece = re.compile(rf"{WORD.pattern}|." if whole_words else r"\d+|.")
    pieces = {name: piece.findall(name.rpartition("/")[2]) for name in names}
    start = _shared_length(pieces.values())
    end = _shared_length(each[start:][::-1] for each in pieces.values())
    short = {}
    for name, each in pieces.items():
        rest = "".join(each[start : len(each) - end]).strip(SEPARATORS)
        short[name] = name[: name.rfind("/") + 1] + rest if rest else name
    return short


def _shared_length(rows: Iterable[list[str]]) -> int:
    return len([*takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False))])
