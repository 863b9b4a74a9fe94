"""The rows of a dataset whose manifest lists each file with its hash."""

import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from natsort import natsorted

from fusionmetrics._support.downloads import fetch
from fusionmetrics._support.progress import progress
from fusionmetrics.benchmark.datasets.built_in import BuiltIn
from fusionmetrics.benchmark.pairing.rows import Row

CONNECTIONS = 8


def listed_rows(declared: BuiltIn) -> list[Row]:
    rows, folder = [], declared.folder
    for row in declared.rows:
        paths = {role: folder / row[role] for role in _roles(row)}
        truth = paths.pop("truth", None)
        rows.append(Row(row["pair"], row["group"], row["split"], tuple(paths.values()), truth))
    return natsorted(rows, key=lambda row: row.id)


def fetch_pairs(declared: BuiltIn, pairs: Collection[str]) -> None:
    """Download the files that are absent, and check them all."""
    folder = declared.folder
    rows = [row for row in declared.rows if row["pair"] in pairs]
    hashes = {row[role]: row[f"{role}_sha256"] for row in rows for role in _roles(row)}

    def get(path: str) -> Path:
        url = f"{declared.url}{quote(path)}"
        return fetch(url, folder / path, sha256=hashes[path], quiet=True)

    if absent := [path for path in hashes if not (folder / path).exists()]:
        # One file first and in silence, so that an unreachable address costs one message.
        get(absent[0])
        message = f"Downloading {len(absent)} files of {declared.name} into {folder}."
        print(message, f"Credit: {declared.credit}.", sep="\n", file=sys.stderr)
    label = f"{'Downloading' if absent else 'Checking'} {declared.name}"
    with progress(label, len(hashes)) as advance, ThreadPoolExecutor(CONNECTIONS) as pool:
        for _ in pool.map(get, hashes):
            advance()


def _roles(row: dict[str, str]) -> list[str]:
    return [role for role in row if row.get(f"{role}_sha256")]
