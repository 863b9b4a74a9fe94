"""Two sources given by path: files, volumes or folders."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.building import Row, build_dataset, choose_split
from fusionmetrics.benchmark.pairing.listing import is_single, list_entries, own_name
from fusionmetrics.benchmark.pairing.naming import (
    Entry,
    Markers,
    is_only_markers,
    match,
    role_of,
)
from fusionmetrics.benchmark.pairing.pairs import Dataset, ReadOptions
from fusionmetrics.errors import InputError


@dataclass(frozen=True)
class Found:
    """Rows, with sentences about what was left out."""

    rows: list[Row]
    notes: list[str] = field(default_factory=list)

    def dataset(self, name: str, options: ReadOptions, split: str | None) -> Dataset:
        rows, split_notes = choose_split(self.rows, split, name)
        every_id = (row.id for row in self.rows)
        return build_dataset(name, rows, options, [*self.notes, *split_notes], every_id)


def pair_sources(
    a: str | os.PathLike[str],
    b: str | os.PathLike[str],
    options: ReadOptions,
    split: str | None = None,
) -> Dataset:
    """The pairs of two files, two volumes or two folders."""
    a, b = Path(a).expanduser(), Path(b).expanduser()
    return pair_paths(a, b).dataset(own_name(a.absolute().parent), options, split)


def pair_paths(a: Path, b: Path) -> Found:
    single_a, single_b = is_single(a), is_single(b)
    if single_a and single_b:
        return Found([single_row(a, b)])
    if single_a or single_b:
        single, folder = (a, b) if single_a else (b, a)
        raise InputError(
            f"{single} is one image or volume, but {folder} is a folder of images. "
            "Give two files, two volumes or two folders."
        )
    entries_a, entries_b = _entries(a), _entries(b)
    if a.samefile(b) and (mixed := pair_mixed(entries_a)):
        return mixed
    found = _pair_entries(entries_a, entries_b, [own_name(a)], [own_name(b)])
    if not found.rows:
        raise InputError(
            f"No name in {a} ({listed((e.path.name for e in entries_a), 3)}) matches one in {b} "
            f"({listed((e.path.name for e in entries_b), 3)}). Images are paired by name, never "
            "by position: rename them, or list the pairs in a manifest.csv (columns pair, a, b)."
        )
    return found


def pair_mixed(entries: Sequence[Entry]) -> Found | None:
    """The pairs of one folder that holds both sources, such as IR1.png and VIS1.png."""
    sides: dict[str | None, list[Entry]] = {"a": [], "b": [], None: []}
    for entry in entries:
        sides[role_of(entry.name.rpartition("/")[2])].append(entry)
    found = _pair_entries(sides["a"], sides["b"])
    if not found.rows:
        return None
    return replace(found, notes=found.notes + _left_out(sides[None], "named as neither source"))


def single_row(a: Path, b: Path) -> Row:
    return Row(Markers([own_name(a)]).strip(own_name(a)), "", "", a, b)


def _entries(folder: Path) -> list[Entry]:
    if entries := list_entries(folder):
        return entries
    raise InputError(f"There are no images in {folder}. Check the path.")


def _pair_entries(
    a: Sequence[Entry], b: Sequence[Entry], names_a: Sequence[str] = (), names_b: Sequence[str] = ()
) -> Found:
    if len(a) == len(b) == 1 and is_only_markers(a[0].name) and is_only_markers(b[0].name):
        return Found([single_row(a[0].path, b[0].path)])
    markers_a = Markers([entry.name for entry in a], names_a)
    partners = match(a, b, markers_a, Markers([entry.name for entry in b], names_b))
    rows = []
    for first, second in partners.items():
        pair_id = first.name if first.name == second.name else markers_a.strip(first.name)
        # Images in a subfolder are one sequence or one patient.
        rows.append(Row(pair_id, pair_id.rpartition("/")[0], first.split, first.path, second.path))
    paired_b = set(partners.values())
    notes = _left_out([entry for entry in a if entry not in partners], "with source B missing")
    notes += _left_out([entry for entry in b if entry not in paired_b], "with source A missing")
    return Found(rows, notes)


def _left_out(entries: Sequence[Entry], why: str) -> list[str]:
    return [f"Left out, {why}: {listed(entry.path for entry in entries)}."] if entries else []
