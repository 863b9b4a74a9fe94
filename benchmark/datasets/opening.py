"""From a dataset's name or path to its pairs, downloading those that are needed."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fusionmetrics._support.downloads import fetch
from fusionmetrics._support.names import look_up
from fusionmetrics._support.progress import progress
from fusionmetrics.benchmark.datasets.built_in import BuiltIn, datasets
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import Dataset, ReadOptions

CONNECTIONS = 8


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
    if name_or_path not in datasets() and (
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
    from natsort import natsorted

    from fusionmetrics.benchmark.pairing import Row, build_dataset
    from fusionmetrics.benchmark.pairing.rows import choose_split

    name, folder = declared.name, declared.folder
    rows = [
        Row(row["pair"], row["group"], row["split"], (folder / row["a"], folder / row["b"]))
        for row in declared.rows
    ]
    rows, notes = choose_split(natsorted(rows, key=lambda row: row.id), split, name)
    rows = rows[:limit]
    if Path(name).is_dir() and Path(name).resolve() != folder.resolve():
        notes.append(f"{name} means the built-in dataset. For the folder here, write ./{name}.")
    if declared.url:
        _fetch_pairs(declared, {row.id for row in rows})
    other_ids = (row["pair"] for row in declared.rows)
    dataset = build_dataset(name, rows, options, notes, other_ids=other_ids)
    return replace(dataset, credit=declared.credit)


def _fetch_pairs(declared: BuiltIn, pairs: set[str]) -> None:
    folder = declared.folder
    rows = [row for row in declared.rows if row["pair"] in pairs]
    hashes = {row[source]: row[f"{source}_sha256"] for row in rows for source in "ab"}

    def get(path: str) -> Path:
        return fetch(f"{declared.url}{path}", folder / path, sha256=hashes[path], quiet=True)

    if absent := [path for path in hashes if not (folder / path).exists()]:
        # One file first and in silence, so that an unreachable address costs one message.
        get(absent[0])
        message = f"Downloading {len(absent)} files of {declared.name} into {folder}."
        print(message, f"Credit: {declared.credit}.", sep="\n", file=sys.stderr)
    label = f"{'Downloading' if absent else 'Checking'} {declared.name}"
    with progress(label, len(hashes)) as advance, ThreadPoolExecutor(CONNECTIONS) as pool:
        for _ in pool.map(get, hashes):
            advance()
