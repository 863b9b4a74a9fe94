"""From a dataset's name or path to its pairs, downloading those that are needed."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.datasets.built_in import BuiltIn, datasets
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import Dataset, ReadOptions


def open_dataset(
    name_or_path: str | os.PathLike[str],
    split: str | None = None,
    limit: int | None = None,
    options: "ReadOptions | None" = None,
) -> "Dataset":
    """Open a built-in dataset, a folder or a manifest.

    `split` defaults to `test` where there is one, and may be `all`. `limit` keeps the first pairs
    in natural order. A built-in name means that dataset; `./name` means a folder.
    """
    from fusionmetrics.benchmark.pairing import ReadOptions, read_dataset

    if limit is not None and limit < 1:
        raise InputError(f"The limit is {limit}. Give 1 or more pairs, or leave it out.")
    options = options or ReadOptions()
    if declared := built_in_named(name_or_path):
        return _open_built_in(declared, split, limit, options)
    dataset = read_dataset(Path(name_or_path).expanduser(), options, split)
    return replace(dataset, pairs=dataset.pairs[:limit])


def built_in_named(name_or_path: str | os.PathLike[str]) -> BuiltIn | None:
    """The built-in dataset that is meant, or None if a path is."""
    if not isinstance(name_or_path, str):
        return None
    declared = datasets().get(name_or_path)
    # A user who has a copy of a large dataset at hand should not be sent to download it.
    name_wins = declared and (not declared.layout or declared.is_here)
    if not name_wins and (
        "/" in name_or_path
        or os.sep in name_or_path
        or (name_or_path and Path(name_or_path).exists())
    ):
        return None
    try:
        return look_up(name_or_path, datasets(), "dataset")
    except InputError as error:
        raise InputError(f"{error} No folder or manifest has that name either.") from None


def _open_built_in(
    declared: BuiltIn, split: str | None, limit: int | None, options: "ReadOptions"
) -> "Dataset":
    from fusionmetrics.benchmark.datasets.found_files import found_rows
    from fusionmetrics.benchmark.datasets.listed_files import fetch_pairs, listed_rows
    from fusionmetrics.benchmark.pairing.rows import build_dataset, choose_split

    name = declared.name
    every_row, notes = (
        found_rows(declared, split) if declared.layout else (listed_rows(declared), [])
    )
    rows, split_notes = choose_split(every_row, split, name)
    rows, notes = rows[:limit], split_notes + notes
    if Path(name).is_dir() and Path(name).resolve() != declared.folder.resolve():
        notes.append(f"{name} means the built-in dataset. For the folder here, write ./{name}.")
    if declared.url:
        fetch_pairs(declared, {row.id for row in rows})
    return replace(
        build_dataset(name, rows, options, notes, other_ids=(row.id for row in every_row)),
        credit=declared.credit,
        title=declared.title,
        task=declared.task,
        source_names=declared.source_names[: max(len(row.sources) for row in rows)],
        collections=declared.collections,
    )
