"""From rows of paths to a checked dataset."""

import filecmp
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.listing import open_volume, usual_split
from fusionmetrics.benchmark.pairing.pairs import Dataset, Pair, ReadOptions
from fusionmetrics.benchmark.pairing.settling import (
    fit_notes,
    fitted,
    refuse_unequal,
    settle,
    window_notes,
)
from fusionmetrics.errors import InputError
from fusionmetrics.images.medical.grids import check_grids


@dataclass(frozen=True, slots=True)
class Row:
    """Two images or volumes. Without a `group`, the row is a group of its own."""

    id: str
    group: str
    split: str
    a: Path
    b: Path


def build_dataset(
    name: str,
    rows: Sequence[Row],
    options: ReadOptions,
    notes: Sequence[str] = (),
    other_ids: Iterable[str] = (),
) -> Dataset:
    """Read the headers, settle ranges and windows, check sizes, and cut volumes into slices.

    `other_ids` are pairs that a split or limit left out. Results for them are no surplus.
    """
    rows = natsorted(_with_unique_ids(rows), key=lambda row: row.id)
    volumes_a = {row.id: open_volume(row.a, options.max_pixels) for row in rows}
    volumes_b = {row.id: open_volume(row.b, options.max_pixels) for row in rows}
    for row in rows:
        check_grids(row.a, volumes_a[row.id], row.b, volumes_b[row.id])
    if not options.fit:
        refuse_unequal([(volumes_a[row.id][0], volumes_b[row.id][0]) for row in rows])
    a, b = settle(volumes_a, "a", options), settle(volumes_b, "b", options)
    for_results = isinstance(options.window, Mapping) and set(options.window) == {"fused"}
    if options.window is not None and not (a.windows or b.windows or for_results):
        raise InputError("A window was given, but it applies to neither source. Leave it out.")

    pairs = []
    for row in rows:
        slices = list(zip(a.images[row.id], b.images[row.id], strict=True))
        volume = row.id if len(slices) > 1 else None
        for number, sources in enumerate(slices, 1):
            pair_id = slice_id(row.id, number) if volume else row.id
            pair = Pair(
                pair_id, row.group or row.id, row.split, tuple(sources), volume, len(slices)
            )
            pairs.append(_fit_sources(pair, options.fit))
    _refuse_repeats([pair.id for pair in pairs])

    all_notes = (
        *notes,
        *_check_sources_differ(rows),
        *window_notes(a.windows, "source A"),
        *window_notes(b.windows, "source B"),
        *fit_notes({pair.id: pair.a for pair in pairs}, "source A"),
        *fit_notes({pair.id: pair.b for pair in pairs}, "source B"),
    )
    settings = {
        "data_range": {
            "a": next((pair.a.data_range for pair in pairs if pair.a.data_range), None),
            "b": next((pair.b.data_range for pair in pairs if pair.b.data_range), None),
        },
        "window": {"a": a.windows, "b": b.windows},
        "fit": options.fit,
    }
    known_ids = frozenset((*other_ids, *volumes_a, *(pair.id for pair in pairs)))
    return Dataset(name, tuple(pairs), notes=all_notes, settings=settings, known_ids=known_ids)


def choose_split(rows: Sequence[Row], split: str | None, name: str) -> tuple[list[Row], list[str]]:
    """The rows of a split, by default `test` if there is one, and a note if that left any out."""
    counts = Counter(row.split for row in rows)
    if split is None and "test" in counts and len(counts) > 1:
        others = listed(f"{s or 'unmarked'} ({n})" for s, n in counts.items() if s != "test")
        note = f"Only the test split of {name} is used; --split all adds {others}."
        return [row for row in rows if row.split == "test"], [note]
    wanted = "all" if split is None else usual_split(split)
    if wanted != "all" and wanted not in counts:
        choices = listed([*filter(None, counts), "all"])
        raise InputError(f"{name} has no split {split!r}. Choose from: {choices}.")
    return [row for row in rows if wanted in ("all", row.split)], []


def slice_id(volume: str, number: int) -> str:
    return f"{volume}_{number:03}"


def _with_unique_ids(rows: Sequence[Row]) -> Sequence[Row]:
    """Splits often number their images alike; such ids are told apart by the split."""
    if len({row.id for row in rows}) < len(rows):
        rows = [replace(row, id=f"{row.split}/{row.id}") if row.split else row for row in rows]
    _refuse_repeats([row.id for row in rows])
    return rows


def _refuse_repeats(ids: list[str]) -> None:
    if repeated := [pair_id for pair_id, count in Counter(ids).items() if count > 1]:
        raise InputError(
            f"More than one pair is called {listed(repeated)}. "
            "Rename the files, or give each pair its own name in a manifest.csv."
        )


def _fit_sources(pair: Pair, fit: str | None) -> Pair:
    if fit is None:
        return pair
    (rows_a, columns_a), (rows_b, columns_b) = pair.a.size, pair.b.size
    if fit == "crop":
        size = min(rows_a, rows_b), min(columns_a, columns_b)
    else:
        size = max(pair.a.size, pair.b.size, key=lambda size: size[0] * size[1])
    return replace(pair, sources=tuple(fitted(it, fit, size) for it in pair.sources))


def _check_sources_differ(rows: Sequence[Row]) -> list[str]:
    """A note for a few pairs of equal files. If all are, one folder was given twice."""
    same = [
        row.id for row in rows if row.a.samefile(row.b) or filecmp.cmp(row.a, row.b, shallow=False)
    ]
    if len(same) == len(rows) > 1:
        raise InputError(
            f"Both sources are the same image in every pair, such as {rows[0].a} and {rows[0].b}. "
            "Give a different folder for each source."
        )
    note = f"Both sources are the same image in {listed(same)}, so nothing is fused there."
    return [note] if same else []
