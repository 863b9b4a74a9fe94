"""The ways in which a dataset's folder holds its sources. Each layout is one function here."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.listing import (
    holds_images,
    is_single,
    list_files,
    own_name,
    split_named,
    stem,
    subfolders,
)
from fusionmetrics.benchmark.pairing.names import (
    RESULT_WORDS,
    ROLE_OF_WORD,
    TRUTH_WORDS,
    NamedFile,
    role_of,
    words,
)
from fusionmetrics.benchmark.pairing.sources import (
    BY_MANIFEST,
    Found,
    joined,
    pair_folders,
    pair_named_files,
    pair_numbered_files,
    refuse_third,
    third_after,
)
from fusionmetrics.errors import InputError

# RoadScene ships these registered crops beside crops of another size and the raw frames.
PREFERRED = ("cropinfrared", "crop_lr_visible")
NO_SOURCE_WORDS = RESULT_WORDS | TRUTH_WORDS


@dataclass(frozen=True)
class Folder:
    """A folder that is searched, and how many levels the search may still go down."""

    path: Path
    depth: int = 3

    @cached_property
    def files(self) -> list[NamedFile]:
        return list_files(self.path, depth=0)

    @cached_property
    def subfolders(self) -> list[Path]:
        return subfolders(self.path)

    def search(self, children: list[Path]) -> dict[Path, Found]:
        """The pairs in each of these subfolders that holds any."""
        found = {c: find_pairs(Folder(c, self.depth - 1)) for c in children if self.depth}
        return {child: pairs for child, pairs in found.items() if pairs}


Layout = Callable[[Folder], Found]
#: Each layout under an example of it, in the order in which they are tried.
LAYOUTS: dict[str, Layout] = {}


def layout(example: str) -> Callable[[Layout], Layout]:
    return lambda find: LAYOUTS.setdefault(example, find)


def find_pairs(folder: Folder) -> Found:
    return next(filter(None, (find(folder) for find in LAYOUTS.values())), Found())


@layout("ir/1.png and vi/1.png")
def named_folders(folder: Folder) -> Found:
    parts = []
    for split, children in _source_folders(folder).items():
        sides = [[child for child in children if role_of(child.name) == role] for role in "ab"]
        if all(sides):
            a, b = map(_plainest, sides)
            refuse_third([c for c in children if words(c.name) == third_after(a.name)])
            found = pair_folders(a, b).in_split(split)
            note = f"The sources are taken to be {a.name} and {b.name}."
            parts.append(found.noting(note) if max(map(len, sides)) > 1 else found)
    return joined(parts)


@layout("IR1.png and VIS1.png")
def named_files(folder: Folder) -> Found:
    return pair_named_files(folder.files)


@layout("test/ir/1.png and test/vi/1.png")
def split_folders(folder: Folder) -> Found:
    parts = folder.search([child for child in folder.subfolders if split_named(child.name)])
    return joined(found.in_split(split_named(child.name)) for child, found in parts.items())


@layout("road/ir/1.png and road/vi/1.png")
def scene_folders(folder: Folder) -> Found:
    """A folder for each scene, patient or sequence, or just one that wraps the dataset."""
    parts = folder.search(folder.subfolders)
    # Results beside the dataset may look like one.
    parts = {c: found for c, found in parts.items() if _names_a_source(c, list(parts))} or parts
    if len(parts) == 2 and all(_is_one_numbered_pair(found) for found in parts.values()):
        raise InputError(
            f"{listed(parts)} may be two sources, or two scenes whose sources are numbered. "
            f"Call the folders a and b if they are sources, or {BY_MANIFEST}."
        )
    one_pair_each = all(len(found.rows) == 1 for found in parts.values())
    if len(parts) == 1 and (len(folder.subfolders) == 1 or not one_pair_each):
        return joined(parts.values())
    if one_pair_each:
        return joined(replace(f, rows=[replace(f.rows[0], id=c.name)]) for c, f in parts.items())
    if len({f.source_names for f in parts.values()}) > 1 or any(map(_has_splits, parts.values())):
        raise InputError(f"{folder.path} holds several datasets. Give one of: {listed(parts)}.")
    return joined(_as_sequence(child.name, found) for child, found in parts.items()).noting(
        "Each folder of pairs is taken to be one sequence, and counts once in the statistics. "
        "If they are separate datasets, give them one by one."
    )


@layout("left/1.png and right/1.png")
def two_folders(folder: Folder) -> Found:
    """Just two folders of images, whatever they are called."""
    parts = []
    for split, children in _source_folders(folder).items():
        pair = [child for child in children if holds_images(child)]
        if len(pair) == 2 and is_single(pair[0]) == is_single(pair[1]):
            a, b = sorted(pair, key=lambda child: {"a": 0, None: 1, "b": 2}[role_of(child.name)])
            note = f"Source A is taken to be {a.name}, and source B {b.name}."
            parts.append(pair_folders(a, b).in_split(split).noting(note))
    return joined(parts)


@layout("road_1.png and road_2.png")
def numbered_files(folder: Folder) -> Found:
    # In ir/ or in fused/, these would be two frames.
    name = own_name(folder.path)
    frames = role_of(name) or NO_SOURCE_WORDS.issuperset(words(name))
    return Found() if frames else pair_numbered_files(folder.files)


def _source_folders(folder: Folder) -> dict[str, list[Path]]:
    """By split, the subfolders that are not labels, results, or patients with both sources."""
    by_split = defaultdict(list)
    for child in folder.subfolders:
        inside = {stem(path.name).lower() for path in child.iterdir()} - {"a", "b"}
        holds_both = {"a", "b"} <= set(map(ROLE_OF_WORD.get, inside))
        if _names_a_source(child, folder.subfolders) and not holds_both:
            by_split[split_named(child.name)].append(child)
    return by_split


def _names_a_source(child: Path, siblings: list[Path]) -> bool:
    """Not so for fused/ beside ir/, but for fusion_ir/ beside fusion_vi/."""
    telling = NO_SOURCE_WORDS.intersection(words(child.name))
    if not telling:
        return True
    named = [folder for folder in siblings if not NO_SOURCE_WORDS.issuperset(words(folder.name))]
    return child in named and all(telling.issubset(words(folder.name)) for folder in named)


def _plainest(folders: list[Path]) -> Path:
    """Of vi/ and vi_enhanced/, the first."""
    preferred = [folder for folder in folders if folder.name.lower() in PREFERRED]
    plain = preferred or [folder for folder in folders if len(words(folder.name)) == 1] or folders
    if len(plain) > 1:
        raise InputError(
            f"More than one folder could hold the same source: {listed(plain)}. "
            f"Move the others away, or {BY_MANIFEST}."
        )
    return plain[0]


def _is_one_numbered_pair(found: Found) -> bool:
    return len(found.rows) == 1 and found.source_names in (("0", "1"), ("1", "2"))


def _has_splits(found: Found) -> bool:
    return any(row.split for row in found.rows)


def _as_sequence(name: str, found: Found) -> Found:
    rows = [
        replace(row, id=f"{name}/{row.id}", group=f"{name}/{row.group}".rstrip("/"))
        for row in found.rows
    ]
    return replace(found, rows=rows)
