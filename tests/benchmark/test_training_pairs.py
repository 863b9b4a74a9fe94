from types import SimpleNamespace

import pytest

from fusionmetrics.benchmark.pairing import Dataset, Pair
from fusionmetrics.benchmark.training_pairs import training_data
from fusionmetrics.errors import InputError


def parted(splits, groups=None, **options):
    """The numbers of the training and the validation pairs."""
    pairs = [
        Pair(str(i), str(groups[i] if groups else i), split, (SimpleNamespace(read=i),) * 2)
        for i, split in enumerate(splits)
    ]
    data = training_data(Dataset("mine", tuple(pairs)), **options)
    return [[a for a, _ in part] for part in (data.training, data.validation)]


def test_marked_splits_are_followed():
    assert parted(["train", "test", "validation", "train"]) == [[0, 3], [2]]
    assert parted(["train", "test", "validation", "train"], limit=1) == [[0], [2]]


def test_a_tenth_of_unmarked_pairs_is_held_out_up_to_32():
    training, validation = parted([""] * 20 + ["test"])
    assert (validation, sorted(training + validation)) == ([9, 19], list(range(20)))
    assert [len(part) for part in parted(["train"] * 12_025)] == [11_993, 32]


def test_a_patient_is_on_one_side_only_unless_there_is_no_other():
    assert parted([""] * 4, groups="aabb") == [[0, 1], [2, 3]]
    assert parted([""] * 3, groups="aaa") == [[0, 1], [2]]


def test_test_pairs_are_learned_from_only_on_request():
    with pytest.raises(InputError, match="no train split"):
        parted(["test", "extra", "test"])
    assert parted(["test", "extra", "test"], split="test") == [[0], [2]]


def test_one_pair_is_too_few():
    with pytest.raises(InputError, match="at least two"):
        parted([""])
