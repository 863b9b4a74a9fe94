"""Which training sets may hold the pairs of which test sets."""

import pytest

from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.benchmark.datasets.overlap import has_seen
from fusionmetrics.benchmark.pairing import Dataset, Pair


def without_images(name_and_split):
    """A built-in dataset, or else a user's folder of that name."""
    name, _, split = name_and_split.partition(":")
    if name not in datasets():
        return Dataset(name, (Pair("1", "1", split, ()),))
    declared, split = datasets()[name], split or "test"
    rows = declared.rows or [{"pair": "1", "group": "1", "split": split}]
    return Dataset(
        name,
        tuple(Pair(row["pair"], row["group"], split, ()) for row in rows if row["split"] == split),
        known_ids=frozenset(row["pair"] for row in rows),
        source_names=declared.source_names,
        collections=declared.collections,
    )


@pytest.mark.parametrize(
    ("trained_on", "seen", "unseen"),
    [
        ("roadscene:train", "cddfuse-roadscene roadscene:train RoadScene", "roadscene tno21"),
        ("roadscene", "cddfuse-roadscene roadscene", "vifb"),
        ("tno21", "tno21 cddfuse-tno TNO", "roadscene"),
        ("TNO", "tno21 cddfuse-tno", "demo"),
        ("harvard", "harvard-pet-mri cddfuse-ct-mri", "demo"),
        ("harvard-ct-mri:extra", "harvard-ct-mri cddfuse-ct-mri", "cddfuse-pet-mri"),
        ("msrs:train", "msrs:train MSRS", "msrs msrs:detection MSRS:test m3fd"),
        ("/data/LLVIP:train", "llvip:train", "llvip"),
        (r"D:\data\MSRS", "msrs MSRS", "llvip"),
        (r"D:\data\MSRS:train", "msrs:train", "msrs"),
        ("LLVIP:all", "llvip", "msrs"),
        ("mefb", "mefb exposure-stacks", "lytro"),
        ("imagenet", "", "tno21 mine"),
    ],
)
def test_overlaps(trained_on, seen, unseen):
    names = [*seen.split(), *unseen.split()]
    assert [name for name in names if has_seen([trained_on], without_images(name))] == seen.split()
