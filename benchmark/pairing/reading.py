"""A user's dataset: a folder, a manifest, or two paths."""

import os
from collections.abc import Sequence
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.layouts import LAYOUTS, Folder, find_pairs
from fusionmetrics.benchmark.pairing.listing import (
    holds_images,
    is_single,
    list_files,
    own_name,
    subfolders,
)
from fusionmetrics.benchmark.pairing.manifests import manifest_at, source_rows
from fusionmetrics.benchmark.pairing.matching import refuse_clashes
from fusionmetrics.benchmark.pairing.names import RESULT_WORDS, words
from fusionmetrics.benchmark.pairing.pairs import Dataset, ReadOptions
from fusionmetrics.benchmark.pairing.rows import Row, build_dataset, choose_split
from fusionmetrics.benchmark.pairing.sources import (
    BY_MANIFEST,
    Found,
    pair_folders,
    pair_named_files,
    pair_numbered_files,
)
from fusionmetrics.errors import InputError


def read_dataset(
    folder_or_manifest: str | os.PathLike[str], options: ReadOptions, split: str | None = None
) -> Dataset:
    """A user's dataset. Where there is a `test` split it is the default; "all" takes every pair."""
    path = Path(folder_or_manifest).expanduser()
    if not path.exists():
        raise InputError(f"There is no folder or manifest {path}. Check the path.")
    if manifest := manifest_at(path):
        unnamed = manifest.stem.lower() == "manifest"
        name = own_name(manifest.absolute().parent) if unnamed else manifest.stem
        rows, notes = source_rows(manifest)
        return _dataset(name, Found(rows, notes=notes), [], options, split)
    if found := path.is_dir() and find_pairs(Folder(path)):
        return _dataset(own_name(path), found, [path], options, split)
    raise InputError(
        f"Found no pairs in {path}. A pair is two sources, and no more, laid out like one of "
        f"these: {'; '.join(LAYOUTS)}. For anything else, {BY_MANIFEST}."
    )


def pair_sources(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str],
    options: ReadOptions,
    split: str | None = None,
) -> Dataset:
    """The pairs of two files, two volumes or two folders, or of one mixed folder given twice."""
    a, b = Path(a).expanduser(), Path(b).expanduser()
    folders = [path for path in (a, b) if not is_single(path)]
    found = Found()
    if len(folders) == 2 and a.samefile(b):
        files, folders = list_files(a), [a]
        found = pair_named_files(files) or pair_numbered_files(files)
    found = found or pair_folders(a, b)
    return _dataset(own_name(a.absolute().parent), found, folders, options, split)


def _dataset(
    name: str, found: Found, searched: list[Path], options: ReadOptions, split: str | None
) -> Dataset:
    refuse_clashes(found.clashes)
    rows, split_notes = choose_split(found.rows, split, name)
    notes = [*found.notes, *_left_out(searched, found.rows), *split_notes]
    return build_dataset(name, rows, options, notes, (row.id for row in found.rows))


def _left_out(searched: Sequence[Path], rows: Sequence[Row]) -> list[str]:
    """One note for the images that are in no pair, and one for the folders that gave none."""
    used = {path for row in rows for path in (row.a, row.b)}
    parents = {path.parent for path in used}
    on_the_way = parents.union(*(parent.parents for parent in parents))
    files: list[str] = []
    folders: list[str] = []

    def visit(folder: Path, shown: str) -> None:
        unused = (file.path for file in list_files(folder, depth=0) if file.path not in used)
        files.extend(shown + path.name for path in unused)
        for child in subfolders(folder):
            if child in on_the_way:
                visit(child, f"{shown}{child.name}/")
            elif child in used or RESULT_WORDS.issuperset(words(child.name)):
                continue
            elif holds_images(child):
                folders.append(f"{shown}{child.name}/")

    for root in searched:
        visit(root, f"{own_name(root)}/")
    kinds = {
        "as they have no partner": files,
        "as only two sources are read, and no ground truth": folders,
    }
    return [f"Left out, {why}: {listed(paths)}." for why, paths in kinds.items() if paths]
