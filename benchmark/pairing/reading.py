"""A user's dataset: a folder, a manifest, or a path for each source."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.folders import Folder
from fusionmetrics.benchmark.pairing.layouts import HOW_TO_NAME, LAYOUTS, find_pairs
from fusionmetrics.benchmark.pairing.listing import (
    holds_images,
    is_single,
    list_files,
    own_name,
    subfolders,
)
from fusionmetrics.benchmark.pairing.manifests import manifest_at, source_rows
from fusionmetrics.benchmark.pairing.matching import refuse_clashes
from fusionmetrics.benchmark.pairing.modalities import task_and_source_names
from fusionmetrics.benchmark.pairing.names import RESULT_WORDS, words
from fusionmetrics.benchmark.pairing.pairs import Dataset, ReadOptions
from fusionmetrics.benchmark.pairing.rows import Row, build_dataset, choose_split
from fusionmetrics.benchmark.pairing.sources import (
    BY_MANIFEST,
    Found,
    pair_folders,
    pair_named_files,
    pair_numbered_files,
    stack_numbered_files,
)
from fusionmetrics.benchmark.pairing.truth import (
    is_truth_file,
    is_truth_folder,
    truth_files,
    with_truth,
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
    if path.is_dir() and len(folders := Folder(path).image_folders) > 2:
        raise InputError(
            f"Found no pairs in {path}, since the names of its folders do not say what they hold: "
            f"{listed((folder.name for folder in folders), 6)}. {HOW_TO_NAME} Or {BY_MANIFEST}."
        )
    raise InputError(
        f"Found no pairs in {path}. Lay the sources out like one of these: "
        f"{'; '.join(LAYOUTS)}. For anything else, {BY_MANIFEST}."
    )


def pair_sources(
    sources: Sequence[str | os.PathLike[str]],
    options: ReadOptions,
    split: str | None = None,
    truth: str | os.PathLike[str] | None = None,
) -> Dataset:
    """The pairs of a file, volume or folder for each source, or of one mixed folder given twice."""
    paths = [Path(source).expanduser() for source in sources]
    if len(paths) < 2:
        raise InputError(f"Fusion needs two sources or more, but got {len(paths)}. Add the others.")
    folders = [path for path in paths if not is_single(path)]
    found = Found()
    if folders == paths and all(map(paths[0].samefile, paths)):
        folders = paths[:1]
        files = [file for file in list_files(paths[0]) if not is_truth_file(file.name)]
        found = pair_named_files(files) or pair_numbered_files(files) or stack_numbered_files(files)
    found = found or pair_folders(*paths)
    if truth is not None:
        truth = Path(truth).expanduser()
        found = _with_given_truth(found, truth, mixed=truth in folders and len(folders) == 1)
        folders += [] if is_single(truth) or truth in folders else [truth]
    return _dataset(own_name(paths[0].absolute().parent), found, folders, options, split)


def _with_given_truth(found: Found, truth: Path, mixed: bool) -> Found:
    refuse_clashes(found.clashes)
    if is_single(truth):
        if len(found.rows) > 1:
            raise InputError(
                f"The ground truth {truth} is one image or volume, but there are "
                f"{len(found.rows)} pairs. Give a folder with one for each."
            )
        return replace(found, rows=[replace(found.rows[0], truth=truth)])
    files = [file for file in truth_files(truth) if not mixed or is_truth_file(file.name)]
    found = with_truth(found, files, own_name(truth))
    if not (found.clashes or any(row.truth for row in found.rows)):
        raise InputError(
            f"No ground truth in {truth} is named after a pair "
            f"({listed((row.id for row in found.rows), 3)}). Give each file the name of its pair."
        )
    return found


def _dataset(
    name: str, found: Found, searched: list[Path], options: ReadOptions, split: str | None
) -> Dataset:
    refuse_clashes(found.clashes)
    rows, split_notes = choose_split(found.rows, split, name)
    notes = [*found.notes, *left_out(searched, found.rows), *split_notes]
    dataset = build_dataset(name, rows, options, notes, (row.id for row in found.rows))
    task, source_names = task_and_source_names(rows)
    return replace(dataset, task=task, source_names=source_names)


def left_out(searched: Sequence[Path], rows: Sequence[Row], folders_too: bool = True) -> list[str]:
    """One note for the images that are in no pair, and one for the folders that gave none."""
    used = {path for row in rows for path in row.paths.values()}
    parents = {path.parent for path in used}
    on_the_way = parents.union(*(parent.parents for parent in parents))
    files: list[str] = []
    folders: list[str] = []

    def visit(folder: Path, shown: str) -> None:
        unused = (file.path for file in list_files(folder, depth=0) if file.path not in used)
        files.extend(shown + path.name for path in unused)
        for child in subfolders(folder):
            if child in on_the_way or (is_truth_folder(child.name) and child not in used):
                visit(child, f"{shown}{child.name}/")
            elif child in used or RESULT_WORDS.issuperset(words(child.name)):
                continue
            elif folders_too and holds_images(child):
                folders.append(f"{shown}{child.name}/")

    for root in searched:
        visit(root, f"{own_name(root)}/")
    kinds = {
        "as they have no partner": files,
        "as they are not named as a source (A, B, C) or as ground truth (GT)": folders,
    }
    return [f"Left out, {why}: {listed(paths)}." for why, paths in kinds.items() if paths]
