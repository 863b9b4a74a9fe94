"""From rows of paths to a checked dataset."""

import filecmp
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.listing import open_volume, usual_split
from fusionmetrics.benchmark.pairing.pairs import Dataset, Pair, ReadOptions
from fusionmetrics.benchmark.pairing.settling import (
    Settled,
    fit_notes,
    fitted_pair,
    refuse_unequal,
    settle,
    shared_size,
    window_notes,
)
from fusionmetrics.errors import InputError
from fusionmetrics.images.medical.grids import check_grids
from fusionmetrics.images.roles import by_role
from fusionmetrics.images.stored import StoredImage


@dataclass(frozen=True, slots=True)
class Row:
    """The images or volumes of one scene. Without a `group`, the row is a group of its own."""

    id: str
    group: str
    split: str
    sources: tuple[Path, ...]
    truth: Path | None = None

    @property
    def paths(self) -> dict[str, Path]:
        """The sources and the ground truth, by role."""
        return by_role(self.sources) | ({"truth": self.truth} if self.truth else {})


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
    truth = ["truth"] if any(row.truth for row in rows) else []
    roles = (*by_role(max((row.sources for row in rows), key=len)), "fused", *truth)
    settled = {
        role: settle(volumes, role, roles, options) for role, volumes in _opened(rows, options)
    }
    for_results = isinstance(options.window, Mapping) and set(options.window) == {"fused"}
    windowed = any(each.windows for each in settled.values())
    if options.window is not None and not (windowed or for_results):
        raise InputError("A window was given, but it applies to neither source. Leave it out.")
    pairs = [_fitted(pair, options.fit) for row in rows for pair in _pairs(row, settled)]
    _refuse_repeats([pair.id for pair in pairs])

    all_notes = [*notes, *_check_sources_differ(rows), *_unevenness(rows)]
    ranges = {}
    for role, each in settled.items():
        whose = "the ground truth" if role == "truth" else f"source {role.upper()}"
        images = {pair.id: image for pair in pairs if (image := pair.images.get(role))}
        all_notes += window_notes(each.windows, whose) + fit_notes(images, whose)
        ranges[role] = next(filter(None, (image.data_range for image in images.values())), None)
    windows = {role: each.windows for role, each in settled.items()}
    return Dataset(
        name,
        tuple(pairs),
        notes=tuple(all_notes),
        settings={"data_range": ranges, "window": windows, "fit": options.fit},
        known_ids=frozenset((*other_ids, *(row.id for row in rows), *(pair.id for pair in pairs))),
        roles=roles,
    )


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


def _opened(
    rows: Sequence[Row], options: ReadOptions
) -> Iterable[tuple[str, dict[str, list[StoredImage]]]]:
    """Each role with its slices by row, once their grids and sizes are seen to agree."""
    volumes: dict[str, dict[str, list[StoredImage]]] = defaultdict(dict)
    first_slices = []
    for row in rows:
        for role, path in row.paths.items():
            volumes[role][row.id] = open_volume(path, options.max_pixels)
            if role != "a":
                check_grids(row.sources[0], volumes["a"][row.id], path, volumes[role][row.id])
        first_slices.append([volumes[role][row.id][0] for role in row.paths])
    if not options.fit:
        refuse_unequal(first_slices)
    return volumes.items()


def _pairs(row: Row, settled: Mapping[str, Settled]) -> Iterator[Pair]:
    """One pair, or one for each slice of a volume."""
    slices = list(zip(*(settled[role].images[row.id] for role in row.paths), strict=True))
    volume = row.id if len(slices) > 1 else None
    for number, images in enumerate(slices, 1):
        pair_id = slice_id(row.id, number) if volume else row.id
        sources, truth = images[: len(row.sources)], images[-1] if row.truth else None
        yield Pair(pair_id, row.group or row.id, row.split, sources, volume, len(slices), truth)


def _fitted(pair: Pair, fit: str | None) -> Pair:
    if fit is None:
        return pair
    largest = max((source.size for source in pair.sources), key=math.prod)
    return fitted_pair(pair, fit, shared_size(pair.images.values()) if fit == "crop" else largest)


def _check_sources_differ(rows: Sequence[Row]) -> list[str]:
    """A note for a few pairs of equal files. If all are, one folder was given twice."""

    def is_one_image(first: Path, *others: Path) -> bool:
        return all(first.samefile(it) or filecmp.cmp(first, it, shallow=False) for it in others)

    same = [row.id for row in rows if is_one_image(*row.sources)]
    if len(same) == len(rows) > 1:
        raise InputError(
            f"The sources are the same image in every pair, such as {listed(rows[0].sources)}. "
            "Give a different folder for each source."
        )
    note = f"The sources are the same image in {listed(same)}, so nothing is fused there."
    return [note] if same else []


def _unevenness(rows: Sequence[Row]) -> Iterator[str]:
    """Notes on what some rows have and others lack, since a file may have been lost."""
    by_count = defaultdict(list)
    for row in rows:
        by_count[len(row.sources)].append(row.id)
    if len(by_count) > 1:
        counts = "; ".join(f"{n} in {listed(ids, 5)}" for n, ids in sorted(by_count.items()))
        yield f"The number of sources differs: {counts}."
    without = [row.id for row in rows if not row.truth]
    if 0 < len(without) < len(rows):
        yield f"Ground truth is missing for {len(without)} of {len(rows)} pairs: {listed(without)}."
