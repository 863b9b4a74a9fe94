"""From the files of each source to rows of paths."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.listing import is_single, list_files, own_name
from fusionmetrics.benchmark.pairing.matching import Clash, match
from fusionmetrics.benchmark.pairing.names import (
    ROLE_OF_WORD,
    Markers,
    NamedFile,
    is_only_markers,
    role_of,
    without_shared_ends,
    words,
)
from fusionmetrics.benchmark.pairing.rows import Row
from fusionmetrics.benchmark.pairing.stacks import LONGEST_STACK, by_words, further_sources
from fusionmetrics.errors import InputError

NUMBERED = re.compile(r"(.+?)[ _.-]+(\d+)")
BY_MANIFEST = "list the pairs in a manifest.csv (columns pair, a, b, and c, d, ... for a stack)"


@dataclass(frozen=True)
class Source:
    """The files of one source, and what the user calls it: a folder's name, or a word."""

    name: str
    files: Sequence[NamedFile]


@dataclass(frozen=True)
class Found:
    """Pairs of files. It is false where there are none."""

    rows: list[Row] = field(default_factory=list)
    source_names: tuple[str, ...] = ()
    #: How the layout was read, in words that are the same for each scene or split.
    notes: list[str] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.rows or self.clashes)

    def noting(self, note: str) -> "Found":
        return replace(self, notes=[*self.notes, note])

    def in_split(self, split: str) -> "Found":
        return replace(self, rows=[replace(row, split=row.split or split) for row in self.rows])


def joined(parts: Iterable[Found]) -> Found:
    found = [part for part in parts if part]
    return Found(
        [row for part in found for row in part.rows],
        found[0].source_names if found else (),
        list(dict.fromkeys(note for part in found for note in part.notes)),
        [clash for part in found for clash in part.clashes],
    )


def pair_folders(*paths: Path) -> Found:
    """The pairs of a folder, or of a file or DICOM series, for each source. None is an error."""
    single = [path for path in paths if is_single(path)]
    if len(single) == len(paths):
        return Found([single_row(*paths)])
    if single:
        folder = next(path for path in paths if path not in single)
        raise InputError(
            f"{single[0]} is one image or volume, but {folder} is a folder of images. "
            "Give only files, only volumes or only folders."
        )
    sources = [Source(own_name(path), list_files(path)) for path in paths]
    for path, source in zip(paths, sources, strict=True):
        if not source.files:
            raise InputError(f"There are no images in {path}. Check the path.")
    if found := _pair_up(*sources):
        return found
    first, *others = (
        f"{path} ({listed((file.path.name for file in source.files), 3)})"
        for path, source in zip(paths, sources, strict=True)
    )
    raise InputError(
        f"No name in {first} matches one in {' and in '.join(others)}. Images are paired by name, "
        f"never by position: rename them, or {BY_MANIFEST}."
    )


def pair_named_files(files: list[NamedFile]) -> Found:
    sides: dict[str | None, list[NamedFile]] = defaultdict(list)
    for file in files:
        sides[role_of(file.name.rpartition("/")[2])].append(file)
    if not (sides["a"] and sides["b"]):
        return Found()
    found = _pair_up(*(Source(_role_word(sides[role][0].name), sides[role]) for role in "ab"))
    name_of_a = {file.path: file.name for file in sides["a"]}
    others = by_words(sides[None])
    rows = [
        replace(row, sources=(*row.sources, *further_sources(name_of_a[row.sources[0]], others)))
        for row in found.rows
    ]
    return replace(found, rows=rows)


def stack_numbered_files(files: list[NamedFile]) -> Found:
    stacks: dict[str, list[tuple[int, Path]]] = defaultdict(list)
    for file in files:
        if parts := NUMBERED.fullmatch(file.name):
            stacks[parts[1]].append((int(parts[2]), file.path))
    stacks = {name: sorted(stack) for name, stack in stacks.items() if len(stack) > 1}
    first = min((stack[0][0] for stack in stacks.values()), default=-1)
    if first not in (0, 1) or max(map(len, stacks.values())) > LONGEST_STACK:
        return Found()
    for name, stack in stacks.items():
        if [number for number, _ in stack] != list(range(first, first + len(stack))):
            raise InputError(
                f"The files of {name} are not numbered {first}, {first + 1}, {first + 2} and so "
                f"on: {listed(path.name for _, path in stack)}. If they are the sources of one "
                f"scene, number them without gaps or repeats, or {BY_MANIFEST}."
            )
    rows = [Row(name, "", "", tuple(path for _, path in stack)) for name, stack in stacks.items()]
    return Found(rows).noting("Files that differ only in their last number are taken as one stack.")


def pair_numbered_files(files: list[NamedFile]) -> Found:
    numbered: dict[int, list[NamedFile]] = defaultdict(list)
    for file in files:
        if parts := NUMBERED.fullmatch(file.name):
            numbered[int(parts[2])].append(replace(file, name=parts[1]))
    if sorted(numbered) not in ([0, 1], [1, 2]):
        return Found()
    first, second = sorted(numbered)
    found = _pair_up(Source(str(first), numbered[first]), Source(str(second), numbered[second]))
    return found.noting(f"Source A is taken to be the file ending in {first}, and B in {second}.")


def _pair_up(*sources: Source) -> Found:
    """Pair by name. If no names agree, try again without the ends that a source's names share."""
    if found := _pair_by_name(sources):
        return found
    for whole_words in (True, False):
        if found := _pair_by_name([_shortened(source, whole_words) for source in sources]):
            return found.noting(
                "The sources are paired without the beginning and ending that each one's names "
                "share."
            )
    return Found()


def single_row(*paths: Path) -> Row:
    name = own_name(paths[0])
    return Row(Markers([name]).strip(name), "", "", paths)


def _role_word(name: str) -> str:
    return next(word for word in words(name)[::-1] if word in ROLE_OF_WORD)


def _pair_by_name(sources: Sequence[Source]) -> Found:
    first, *others = sources
    names = tuple(source.name.casefold() for source in sources)
    if all(len(s.files) == 1 and is_only_markers(s.files[0].name) for s in sources):
        return Found([single_row(*(source.files[0].path for source in sources))], names)
    markers = _markers(first)
    matches = [match(first.files, other.files, markers, _markers(other)) for other in others]
    rows = []
    for file in first.files:
        if all(file in each.partners for each in matches):
            partners = [each.partners[file] for each in matches]
            pair_id = file.name if file.name == partners[0].name else markers.strip(file.name)
            # Images in a subfolder are one sequence or one patient.
            group = pair_id.rpartition("/")[0]
            rows.append(Row(pair_id, group, file.split, tuple(f.path for f in (file, *partners))))
    return Found(rows, names, clashes=[clash for each in matches for clash in each.clashes])


def _markers(source: Source) -> Markers:
    return Markers([file.name for file in source.files], [source.name])


def _shortened(source: Source, whole_words: bool) -> Source:
    names = without_shared_ends([file.name for file in source.files], whole_words)
    return replace(source, files=[replace(file, name=names[file.name]) for file in source.files])
