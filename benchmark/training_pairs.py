"""Which of a dataset's pairs a network learns from, and which are held out to judge it."""

from collections.abc import Sequence

from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.pairing import Dataset, Pair
from fusionmetrics.errors import InputError
from fusionmetrics.methods.training.data import TrainingData

HELD_OUT_EVERY = 10
MOST_HELD_OUT = 32


def training_data(
    dataset: Dataset, split: str | None = None, limit: int | None = None
) -> TrainingData:
    """The first `limit` pairs of `split`, by default the training pairs, and held-out pairs.

    Those are the validation split, or else every tenth group, up to 32 pairs.
    """
    training = _training_pairs(dataset, split)
    groups = {pair.group for pair in training}
    validation = [p for p in dataset.pairs if p.split == "validation" and p.group not in groups]
    if not validation:
        training, validation = _hold_out(training, dataset.name)
    splits = {pair.split for pair in training[:limit]}
    return TrainingData(
        dataset.name,
        [(pair.a.read, pair.b.read) for pair in training[:limit]],
        [(pair.a.read, pair.b.read) for pair in validation[:limit]],
        split=splits.pop() if len(splits) == 1 else "all",
    )


def _training_pairs(dataset: Dataset, split: str | None) -> list[Pair]:
    splits: dict[str, list[Pair]] = {}
    for pair in dataset.pairs:
        splits.setdefault(pair.split, []).append(pair)
    if split is not None:
        named = {name: pairs for name, pairs in splits.items() if name}
        return look_up(split, named | {"all": list(dataset.pairs)}, "split")
    if dataset.name == "demo":  # drawn to try things on, and no one's test
        return list(dataset.pairs)
    if pairs := splits.get("train") or splits.get(""):
        return pairs
    raise InputError(
        f"{dataset.name} has no train split, only {', '.join(splits)}, and a network should not "
        "learn from the scenes that it is scored on. Choose another dataset, or name a --split."
    )


def _hold_out(pairs: Sequence[Pair], name: str) -> tuple[list[Pair], list[Pair]]:
    if len(pairs) < 2:
        raise InputError(f"{name} has one pair to train on. Give at least two: one is held out.")
    # The slices of a lone patient can only be parted one by one.
    keys = [pair.group for pair in pairs]
    if len(set(keys)) == 1:
        keys = [pair.id for pair in pairs]
    distinct = list(dict.fromkeys(keys))
    held = set(distinct[:: -max(HELD_OUT_EVERY, -(-len(distinct) // MOST_HELD_OUT))])
    training = [pair for pair, key in zip(pairs, keys, strict=True) if key not in held]
    validation = [pair for pair, key in zip(pairs, keys, strict=True) if key in held]
    return training, validation[:: -(-len(validation) // MOST_HELD_OUT)]
