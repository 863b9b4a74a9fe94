"""Whether result files were made from the pairs that they are named after."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import median_low

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.pairing.names import RESULT_WORDS, role_of, words
from fusionmetrics.benchmark.pairing.pairs import Dataset, ImageRef, Pair, Results
from fusionmetrics.benchmark.pairing.settling import shared_size
from fusionmetrics.errors import InputError
from fusionmetrics.images import Image
from fusionmetrics.images.image import Size
from fusionmetrics.images.likeness import (
    GO_ON,
    RELATED,
    UNRELATED,
    edge_map,
    fits_better,
    is_from_a_run,
    likeness,
    not_of_its_pair,
    unrelated,
    wrong_way_up,
)
from fusionmetrics.images.resizing import crop, resize

# A sampled pair is decoded once more, so the sample is kept to a small share of a large set.
PAIRS_PER_SAMPLE = 20
MOST_SAMPLES = 32
LARGE_PIXELS = 1_000_000
# Slices of different heads are alike up to here. Such results are compared with more pairs.
DOUBTFUL = 0.65
MOST_SEARCHED = 200
# Cropping and resizing may differ by a few pixels only, which a thumbnail would not show.
FINE_SIDE = 384
# A source may be called f1.png or out-of-focus.png.
PLAIN_RESULT_WORDS = RESULT_WORDS - {"f", "out"}


def check_result_is_last(sources: Sequence[Path], fused: Path) -> None:
    """Other toolboxes take the fused image first. The pictures cannot show that, but names may."""
    paths = [path.expanduser().absolute() for path in (*sources, fused)]
    shared = set.intersection(*(set(path.parts) for path in paths))
    names = ["/".join(part for part in path.parts if part not in shared) for path in paths]
    first, *rest = (not PLAIN_RESULT_WORDS.isdisjoint(words(name)) for name in names)
    roles = list(map(role_of, names))
    if not roles[0] and not any(rest) and (first or roles[1:] == ["a", "b"]):
        raise InputError(
            f"By their names, {sources[0]} is the fused image and {fused} is a source. Give the "
            f"sources first, and the fused image last. {GO_ON}"
        )


def check_results_belong(dataset: Dataset, results: Results | Iterable[Results]) -> None:
    """Raise `InputError` if a sample of a method's files plainly is not of its pairs.

    Call it after `crop_alike`. Results in a run folder are ours, and are not checked.
    """
    sources = _Sources(dataset.pairs)
    for method in [results] if isinstance(results, Results) else results:
        pairs = [
            pair
            for pair in dataset.pairs
            if pair.id in method.images and not is_from_a_run(method.images[pair.id].path)
        ]
        if pairs:
            sample = _sample(pairs, method.images)
            _check_sample([(pair, method.images[pair.id]) for pair in sample], sources)
            _refuse_numbers_from_zero(method, pairs[0], dataset.pairs[-1])


class _Sources:
    """The edge maps of each pair's sources, made when they are first asked for."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._pairs = {pair.id: pair for pair in pairs}
        self.edges = cache(self._edges)

    def _edges(self, pair_id: str) -> dict[str, np.ndarray]:
        pair = self._pairs[pair_id]
        return {source.name: edge_map(source.read()) for source in pair.sources}

    def likeness(self, result: np.ndarray, pair_id: str) -> float:
        return likeness(result, self.edges(pair_id).values())

    def around(self, pair_id: str) -> list[str]:
        ids = list(self._pairs)
        start = max(0, min(ids.index(pair_id) - MOST_SEARCHED // 2, len(ids) - MOST_SEARCHED))
        return ids[start : start + MOST_SEARCHED]


def _refuse_numbers_from_zero(method: Results, first: Pair, last: Pair) -> None:
    """The frames of a video are too alike for their content to show this."""
    name = words(method.images[first.id].path.name)
    zeroth = {(*name[:n], "0", *name[n + 1 :]) for n, word in enumerate(name) if word == "1"}
    for surplus in method.surplus:
        if words(surplus) in zeroth and last.id in method.missing:
            raise InputError(
                f"The results of {method.label} are numbered from 0 and the pairs from 1: "
                f"{surplus} has no pair, and the last pair, {last.id}, has no result. "
                f"Give each result the name of its pair. {GO_ON}"
            )


def _sample(pairs: Sequence[Pair], images: dict[str, ImageRef]) -> list[Pair]:
    """Neighbours two by two, which shows a shifted numbering, and each odd kind of file."""
    fewest = 2 if math.prod(pairs[0].a.size) > LARGE_PIXELS else 4
    count = min(max(len(pairs) // PAIRS_PER_SAMPLE, fewest), MOST_SAMPLES)
    starts = [(2 * n + 1) * len(pairs) // count for n in range(count // 2)]
    spread = [pair for start in starts for pair in pairs[max(start - 1, 0) : start + 1]]

    def kind(pair: Pair) -> object:
        files = *pair.sources, images[pair.id]
        return tuple((file.fit is None, file.stored.turned) for file in files)

    of_each_kind = {kind(pair): pair for pair in (*pairs, *spread)}
    return list({pair.id: pair for pair in (*spread, *of_each_kind.values())}.values())


def _check_sample(sample: Sequence[tuple[Pair, ImageRef]], sources: _Sources) -> None:
    def look(item: tuple[Pair, ImageRef]) -> tuple[np.ndarray, float]:
        edges = edge_map(item[1].read())
        return edges, sources.likeness(edges, item[0].id)

    seen = thread_map(look, sample)
    owns = {image.name: own for (_, image), (_, own) in zip(sample, seen, strict=True)}
    owns = {name: own for name, own in owns.items() if not math.isnan(own)}
    if not owns:
        return
    typical, worst = median_low(owns.values()), sorted(owns, key=owns.__getitem__)[:2]
    for (pair, image), (edges, own) in zip(sample, seen, strict=True):
        if why := _wrong_fit(pair, image) or wrong_way_up(edges, sources.edges(pair.id)):
            raise not_of_its_pair(image.name, why)
        doubtful = image.name in worst and (typical < DOUBTFUL or own < RELATED)
        others = sources.around(pair.id) if doubtful else [other.id for other, _ in sample]
        if why := _other_pair(edges, own, others, sources):
            raise not_of_its_pair(image.name, why)
    # One nearly blank slice may look like nothing at all, so half of the sample must.
    if typical < UNRELATED:
        raise not_of_its_pair(worst[0], unrelated(owns[worst[0]]))


def _other_pair(edges: np.ndarray, own: float, others: list[str], sources: _Sources) -> str | None:
    scores = np.nan_to_num(thread_map(lambda other: sources.likeness(edges, other), others))
    if not fits_better(scores.max(), own):
        return None
    return (
        f"It fits the pair {others[scores.argmax()]} better (the edges correlate by "
        f"{scores.max():.2f}, against {own:.2f}), so the results are numbered or named in another "
        "way than the pairs. Rename them, or list them in a manifest.csv (columns pair, fused)."
    )


def _wrong_fit(pair: Pair, result: ImageRef) -> str | None:
    """Cause and remedy, if the sizes were made equal in one way and another way fits better."""
    files = result, *pair.sources
    fit = next((file.fit for file in files if file.fit), None)
    if fit is None:
        return None
    whole = [replace(file, fit=None).read() for file in files]
    size = shared_size(whole)
    fine = min(size[0], FINE_SIDE), min(size[1], FINE_SIDE)
    scores = {}
    for name, way in {"crop": crop, "resize": resize, "middle": _middle}.items():
        edges = [edge_map(way(image, size), fine) for image in whole]
        # A source of the result's own size fits equally well in every way.
        differing = [e for e, i in zip(edges, whole, strict=True) if i.size != whole[0].size]
        scores[name] = likeness(edges[0], differing)
    best = max(scores, key=scores.__getitem__)
    if not fits_better(scores[best], scores[fit[0]]):
        return None
    cause, remedy = {
        "crop": ("the top-left part is taken", "Use --fit crop."),
        "resize": ("it is resized", "Use --fit resize."),
        "middle": ("the middle part is taken", "Cut the same border off the larger images."),
    }[best]
    return (
        f"--fit {fit[0]} puts it out of line with them: it fits better when {cause} (the edges "
        f"correlate by {scores[best]:.2f}, against {scores[fit[0]]:.2f}). {remedy}"
    )


def _middle(image: Image, size: Size) -> Image:
    top, left = (image.size[0] - size[0]) // 2, (image.size[1] - size[1]) // 2
    return crop(replace(image, pixels=image.pixels[top:, left:]), size)
