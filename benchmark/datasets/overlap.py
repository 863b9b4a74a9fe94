"""Whether a method's weights may have seen the pairs that it is scored on."""

from collections.abc import Iterable
from pathlib import PureWindowsPath

from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.datasets.built_in import BuiltIn, datasets
from fusionmetrics.benchmark.pairing import Dataset

# Selections from this collection keep its names of pairs. The others number their pairs anew.
KEEPS_NAMES = "roadscene"


def has_seen(trained_on: Iterable[str], dataset: Dataset) -> bool:
    """Each entry is a dataset, a folder or a collection, as "name" or "name:split".

    Where two sets are drawn from one collection and their pairs cannot be compared, it may have.
    """
    # A path may hold a colon, so an entry is read in both ways.
    readings = (r for entry in trained_on for r in ((entry, ":", "all"), entry.rpartition(":")))
    return any(_covers(_last_part(name), fold(split), dataset) for name, _, split in readings)


def _covers(name: str, split: str, dataset: Dataset) -> bool:
    seen = next((each for each in datasets().values() if fold(each.name) == name), None)
    theirs = {name, *map(fold, seen.collections if seen else ())}
    ours = {fold(dataset.name), *map(fold, dataset.collections)}
    if not (name and theirs & ours):
        return False
    if seen and _names_pairs_alike(seen, dataset):
        # By group, since other slices of a patient are nearly the same images.
        groups = {row["group"] for row in seen.rows if split in ("all", row["split"])}
        return any(pair.group in groups for pair in dataset.pairs)
    if name == fold(dataset.name):
        # A pair of no known split may be in any.
        return split == "all" or any(fold(pair.split) in (split, "") for pair in dataset.pairs)
    return not (seen and seen.task == "medical" and _are_other_modalities(seen, dataset))


def _names_pairs_alike(seen: BuiltIn, dataset: Dataset) -> bool:
    ids = {row["pair"] for row in seen.rows}
    is_the_same = seen.name == dataset.name and bool(dataset.collections)
    return (is_the_same or KEEPS_NAMES in seen.collections) and not ids.isdisjoint(
        dataset.known_ids
    )


def _are_other_modalities(seen: BuiltIn, dataset: Dataset) -> bool:
    return bool(dataset.source_names) and set(dataset.source_names) != set(seen.source_names)


def _last_part(name_or_path: str) -> str:
    return fold(PureWindowsPath(name_or_path).name)  # which knows both separators
