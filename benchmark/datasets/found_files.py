"""The rows of a dataset that is known by its layout alone, as they are found in the cache."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from natsort import natsorted

from fusionmetrics._support.downloads import unpacking
from fusionmetrics.benchmark.datasets.built_in import BuiltIn
from fusionmetrics.benchmark.pairing.folders import Folder
from fusionmetrics.benchmark.pairing.layouts import find_pairs
from fusionmetrics.benchmark.pairing.listing import usual_split
from fusionmetrics.benchmark.pairing.matching import refuse_clashes
from fusionmetrics.benchmark.pairing.reading import left_out
from fusionmetrics.benchmark.pairing.rows import Row
from fusionmetrics.benchmark.pairing.sources import Found, joined
from fusionmetrics.errors import InputError


def found_rows(declared: BuiltIn, split: str | None) -> tuple[list[Row], list[str]]:
    """The rows of every split, and notes on the one that is asked for."""
    split = usual_split(split or "test")
    if declared.archive and not declared.is_here:
        _download(declared, split)
    folder = declared.folder
    if not declared.is_here:
        raise InputError(
            f"{declared.name} cannot be downloaded for you. Get it by the link on "
            f"{declared.home}, and unpack it into {folder}, so that this holds files such as "
            f"{declared.layout}. Or give the path of your copy in place of the name."
        )
    parts = {name: part for name in declared.split_folders if (part := declared.part(name))}
    found = _pairs_in(parts) if declared.split_folders else find_pairs(Folder(folder))
    refuse_clashes(found.clashes)
    if not found:
        raise InputError(
            f"Found no pairs of {declared.name} in {folder}. It should hold files such as "
            f"{declared.layout}. Put them there, or move that folder away."
        )
    used = [part for name, part in parts.items() if split in (name, "all")] if parts else [folder]
    notes = [
        f"No hash is known for {declared.name}, so its files are not checked.",
        *_miscounts(declared, found.rows, split),
        *left_out(used, found.rows, folders_too=False),
    ]
    return natsorted(found.rows, key=lambda row: row.id), notes


def _download(declared: BuiltIn, split: str) -> None:
    if declared.split_folders and split not in (*declared.split_folders, "all"):
        choices = ", ".join((*declared.split_folders, "all"))
        raise InputError(f"{declared.name} has no split {split!r}. Choose from: {choices}.")
    print(
        f"{declared.name} is an archive of {declared.archive_size}, to be unpacked into "
        f"{declared.folder}. No hash is known for it, so only its number of pairs is checked.",
        f"Credit: {declared.credit}.",
        sep="\n",
        file=sys.stderr,
    )
    with unpacking(declared.archive, declared.folder) as unpacked:
        parts = {name: unpacked / name for name in declared.split_folders}
        found = _pairs_in({name: part for name, part in parts.items() if part.is_dir()})
        if wrong := _miscounts(declared, found.rows, split if found else "all"):
            raise InputError(
                f"The archive that arrived was discarded. {' '.join(wrong)} Try again, or "
                f"download {declared.archive} yourself and unpack it into {declared.folder}."
            )


def _pairs_in(parts: dict[str, Path]) -> Found:
    return joined(find_pairs(Folder(part)).in_split(split) for split, part in parts.items())


def _miscounts(declared: BuiltIn, rows: Sequence[Row], split: str) -> list[str]:
    counts = Counter(row.split for row in rows)
    return [
        f"The {name} split of {declared.name} should have {count} pairs, but has {counts[name]}."
        for name, count in declared.splits.items()
        if split in (name, "all") and counts[name] != count
    ]
