"""The ways in which a dataset's folder holds its sources. Each layout is one function here."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.folders import NO_SOURCE_WORDS, Folder, names_a_source
from fusionmetrics.benchmark.pairing.listing import (
    holds_images,
    is_single,
    own_name,
    split_named,
)
from fusionmetrics.benchmark.pairing.names import (
    NamedFile,
    role_of,
    words,
)
from fusionmetrics.benchmark.pairing.rows import Row
from fusionmetrics.benchmark.pairing.sources import (
    BY_MANIFEST,
    Found,
    joined,
    pair_folders,
    pair_named_files,
    pair_numbered_files,
    stack_numbered_files,
)
from fusionmetrics.benchmark.pairing.stacks import (
    EXPOSURES,
    by_words,
    further_sources,
    series,
    show_a_scene_each,
)
from fusionmetrics.benchmark.pairing.truth import (
    with_truth,
)
from fusionmetrics.errors import InputError

# RoadScene ships these registered crops beside crops of another size and the raw frames.
PREFERRED = ("cropinfrared", "crop_lr_visible")
#: Numbered folders with one of these words are the sources of a stack.
STACKED_WORDS = {"source", "src", "exposure", "ev", "focus", *EXPOSURES}
SCENE_NAME = re.compile(r"scene[ _.-]*\d+", re.IGNORECASE)
HOW_TO_NAME = (
    "If each folder is a source, call them A, B, C and so on. If each is a scene, call them "
    "scene1, scene2 and so on. Call a folder of results 'results', and one of ground truth 'GT'."
)


Layout = Callable[[Folder], Found]
#: Each layout under an example of it, in the order in which they are tried.
LAYOUTS: dict[str, Layout] = {}


def layout(example: str) -> Callable[[Layout], Layout]:
    return lambda find: LAYOUTS.setdefault(example, find)


def find_pairs(folder: Folder) -> Found:
    found = next(filter(None, (find(folder) for find in LAYOUTS.values())), Found())
    return with_truth(found, folder.truth) if found else found


@layout("ir/1.png and vi/1.png, or A/1.png, B/1.png and C/1.png")
def named_folders(folder: Folder) -> Found:
    parts = []
    for split, children in folder.by_split.items():
        sides = [[child for child in children if role_of(child.name) == role] for role in "ab"]
        if all(sides):
            a, b = map(_plainest, sides)
            others = by_words(NamedFile(child.name, child) for child in folder.subfolders)
            further = list(further_sources(a.name, others))
            found = pair_folders(a, b, *further).in_split(split)
            doubtful = further or max(map(len, sides)) > 1
            parts.append(found.noting(_taken_as_sources(a, b, *further)) if doubtful else found)
    return joined(parts)


@layout("IR1.png and VIS1.png, or x-A.png, x-B.png and x-C.png")
def named_files(folder: Folder) -> Found:
    return pair_named_files(folder.files)


@layout("test/ir/1.png and test/vi/1.png")
def split_folders(folder: Folder) -> Found:
    parts = _search(folder, [child for child in folder.subfolders if split_named(child.name)])
    return joined(found.in_split(split_named(child.name)) for child, found in parts.items())


@layout("source1/x.png, source2/x.png and source3/x.png")
def numbered_folders(folder: Folder) -> Found:
    for stack in series(NamedFile(child.name, child) for child in folder.image_folders):
        paths = [each.path for each in stack]
        named = len(stack) > 2 and STACKED_WORDS.intersection(words(stack[0].name))
        if named and not named_files(Folder(paths[0])):
            return pair_folders(*paths).noting(_taken_as_sources(*paths))
    return Found()


@layout("scene1/1.png, scene1/2.png and scene1/3.png")
def stack_folders(folder: Folder) -> Found:
    """A folder for each scene, whose files do not say which source they are."""
    scenes = [Folder(child) for child in folder.image_folders] if folder.alone else []
    rows = []
    for scene in scenes:
        stacks = series(f for f in scene.files if NO_SOURCE_WORDS.isdisjoint(words(f.name)))
        if len(stacks) > 1 or scene.image_folders or named_files(scene):
            return Found()
        rows += [Row(scene.path.name, "", "", tuple(f.path for f in each)) for each in stacks]
    if not rows or all(map(numbered_files, scenes)):
        return Found()
    truths = [Folder(folder.path / row.id).truth for row in rows]
    if not all(SCENE_NAME.fullmatch(row.id) for row in rows):
        if len(rows) < 2 or not show_a_scene_each([row.sources for row in rows]):
            return Found()
        if len(rows) == 2 and len(rows[0].sources) == len(rows[1].sources) and not all(truths):
            raise _sources_or_scenes(folder.image_folders)
    found = joined(with_truth(Found([row]), own) for row, own in zip(rows, truths, strict=True))
    return found.noting("Each folder is taken to be one scene, and its files the sources in order.")


@layout("road/ir/1.png and road/vi/1.png")
def scene_folders(folder: Folder) -> Found:
    """A folder for each scene, patient or sequence, or just one that wraps the dataset."""
    parts = _search(folder, folder.subfolders)
    # Results beside the dataset may look like one.
    parts = {c: found for c, found in parts.items() if names_a_source(c, list(parts))} or parts
    numbered = all(map(_is_one_numbered_pair, parts.values()))
    if len(parts) == 2 and numbered and not all(SCENE_NAME.fullmatch(c.name) for c in parts):
        raise _sources_or_scenes(parts)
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
    for split, children in folder.by_split.items():
        pair = [child for child in children if holds_images(child)]
        if len(pair) == 2 and is_single(pair[0]) == is_single(pair[1]):
            a, b = sorted(pair, key=lambda child: {"a": 0, None: 1, "b": 2}[role_of(child.name)])
            note = f"Source A is taken to be {a.name}, and source B {b.name}."
            parts.append(pair_folders(a, b).in_split(split).noting(note))
    return joined(parts)


@layout("road_1.png and road_2.png")
def numbered_files(folder: Folder) -> Found:
    return Found() if _holds_frames(folder) else pair_numbered_files(folder.files)


@layout("road_1.png, road_2.png and road_3.png")
def numbered_stacks(folder: Folder) -> Found:
    stacks = folder.alone and not _holds_frames(folder)
    return stack_numbered_files(folder.files) if stacks else Found()


def _search(folder: Folder, children: list[Path]) -> dict[Path, Found]:
    """The pairs in each of these subfolders that holds any."""
    return {child.path: found for child in folder.below(children) if (found := find_pairs(child))}


def _holds_frames(folder: Folder) -> bool:
    """In ir/ or in fused/, numbered files are not the sources of one scene."""
    name = own_name(folder.path)
    return bool(role_of(name)) or NO_SOURCE_WORDS.issuperset(words(name))


def _taken_as_sources(*folders: Path) -> str:
    *first, last = (folder.name for folder in folders)
    return f"The sources are taken to be {listed(first)} and {last}."


def _sources_or_scenes(folders: Iterable[Path]) -> InputError:
    return InputError(
        f"{listed(folders)} may be two sources, or two scenes whose sources are numbered. "
        f"{HOW_TO_NAME} Or {BY_MANIFEST}."
    )


def _plainest(folders: list[Path]) -> Path:
    """Of vi/ and vi_enhanced/, the first."""
    preferred = [folder for folder in folders if folder.name.lower() in PREFERRED]
    plain = preferred or [folder for folder in folders if len(words(folder.name)) == 1] or folders
    if len(plain) > 1:
        raise InputError(
            f"More than one folder could hold the same source: {listed(plain)}. "
            f"Move the others away, call the sources of a stack A, B and C, or {BY_MANIFEST}."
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
