"""Finding the two sources in a dataset folder, however its authors laid it out."""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.listing import (
    is_single,
    list_entries,
    own_name,
    split_named,
    stem,
    subfolders,
)
from fusionmetrics.benchmark.pairing.manifests import manifest_at, source_rows
from fusionmetrics.benchmark.pairing.naming import (
    RESULT_WORDS,
    ROLE_OF_WORD,
    role_of,
    words,
)
from fusionmetrics.benchmark.pairing.pairs import Dataset, ReadOptions
from fusionmetrics.benchmark.pairing.sources import Found, pair_mixed, pair_paths
from fusionmetrics.errors import InputError

# RoadScene ships these registered crops beside crops of another size and the raw frames.
PREFERRED = ("cropinfrared", "crop_lr_visible")
NO_SOURCE_WORDS = RESULT_WORDS | {"gt", "label", "labels", "mask", "masks", "annotations"}
MAX_DEPTH = 3


def read_dataset(
    folder_or_manifest: str | os.PathLike[str], options: ReadOptions, split: str | None = None
) -> Dataset:
    """A user's dataset. Where there is a `test` split it is the default; "all" takes every pair."""
    path = Path(folder_or_manifest).expanduser()
    if not path.exists():
        raise InputError(f"There is no folder or manifest {path}. Check the path.")
    if manifest := manifest_at(path):
        found: Found | None = Found(source_rows(manifest))
        unnamed = manifest.stem.lower() == "manifest"
        name = own_name(manifest.absolute().parent) if unnamed else manifest.stem
    else:
        found = _search(path, MAX_DEPTH) if path.is_dir() else None
        name = own_name(path)
    if found is None:
        raise InputError(
            f"Found no pairs in {path}. A dataset is a folder with one subfolder for each source, "
            "such as ir/ and vi/, or with files such as IR1.png and VIS1.png. List anything else "
            "in a manifest.csv with the columns pair, a, b."
        )
    return found.dataset(name, options, split)


def _search(folder: Path, depth: int) -> Found | None:
    children = subfolders(folder)
    return (
        _named_folders(folder, children)
        or pair_mixed(list_entries(folder, depth=0))
        or _further_down(folder, children, depth)
        or _two_folders(children)
    )


def _named_folders(folder: Path, children: list[Path]) -> Found | None:
    """Subfolders such as ir/ and vi/, or Test_ir/, Test_vi/, Train_ir/ and Train_vi/."""
    by_split: dict[str, dict[str, list[Path]]] = defaultdict(lambda: {"a": [], "b": []})
    for child in children:
        if (role := role_of(child.name)) and _can_be_a_source(child):
            by_split[split_named(child.name)][role].append(child)
    parts = []
    for split, sides in by_split.items():
        if sides["a"] and sides["b"]:
            a, b = _plainest(sides["a"]), _plainest(sides["b"])
            found = pair_paths(a, b)
            if len(sides["a"] + sides["b"]) > 2:
                found.notes.append(f"The sources in {folder} are taken to be {a.name}, {b.name}.")
            parts.append(_in_split(found, split))
    return _joined(parts)


def _can_be_a_source(folder: Path) -> bool:
    """Not so for labels or results, nor for a patient_A/ that holds both CT/ and MRI/."""
    if NO_SOURCE_WORDS & set(words(folder.name)):
        return False
    inside = {stem(child.name).lower() for child in folder.iterdir()} - {"a", "b"}
    return not {"a", "b"} <= set(map(ROLE_OF_WORD.get, inside))


def _plainest(folders: list[Path]) -> Path:
    """Of vi/ and vi_enhanced/, the first."""
    preferred = [folder for folder in folders if folder.name.lower() in PREFERRED]
    plain = preferred or [folder for folder in folders if len(words(folder.name)) == 1] or folders
    if len(plain) > 1:
        raise InputError(
            f"More than one folder could hold the same source: {listed(plain)}. "
            "Move the others away, or list the pairs in a manifest.csv (columns pair, a, b)."
        )
    return plain[0]


def _further_down(folder: Path, children: list[Path], depth: int) -> Found | None:
    """A wrapping folder, a folder for each split, or a folder for each scene or patient."""
    splits = [child for child in children if split_named(child.name)]
    if depth and (found := _joined(_search_splits(splits, depth))):
        others = [child.name for child in children if child not in splits]
        notes = [f"Left out, as no split of {folder}: {listed(others)}."] if others else []
        return replace(found, notes=found.notes + notes)
    searched = {child: _search(child, depth - 1) for child in children} if depth else {}
    parts = {child: part for child, part in searched.items() if part}
    if not all(len(part.rows) == 1 for part in parts.values()):
        if len(parts) > 1:
            raise InputError(f"{folder} holds several datasets. Give one of: {listed(parts)}.")
        return _joined(list(parts.values()))
    if len(parts) == 1 and len(children) == 1:
        return next(iter(parts.values()))
    found = _joined(
        [replace(part, rows=[replace(part.rows[0], id=c.name)]) for c, part in parts.items()]
    )
    if found and (others := [child.name for child in children if child not in parts]):
        found.notes.append(f"Left out, as no pair was found in them: {listed(others)}.")
    return found


def _search_splits(splits: list[Path], depth: int) -> list[Found]:
    searched = {child: _search(child, depth - 1) for child in splits}
    return [_in_split(part, split_named(child.name)) for child, part in searched.items() if part]


def _two_folders(children: list[Path]) -> Found | None:
    """Just two folders of images, whatever they are called."""
    folders = [
        child
        for child in children
        if _can_be_a_source(child) and not split_named(child.name) and list_entries(child, depth=1)
    ]
    if len(folders) != 2 or is_single(folders[0]) != is_single(folders[1]):
        return None
    a, b = sorted(folders, key=lambda folder: {"a": 0, None: 1, "b": 2}[role_of(folder.name)])
    found = pair_paths(a, b)
    found.notes.append(f"Source A is taken to be {a}, and source B {b}.")
    return found


def _in_split(found: Found, split: str) -> Found:
    return replace(found, rows=[replace(row, split=row.split or split) for row in found.rows])


def _joined(parts: list[Found]) -> Found | None:
    rows = [row for part in parts for row in part.rows]
    return Found(rows, [note for part in parts for note in part.notes]) if rows else None
