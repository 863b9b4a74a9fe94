"""From users' images to scores."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.catalogue import Convention
from fusionmetrics.colour_rules import COLOUR_RULES
from fusionmetrics.errors import InputError, UndefinedWarning
from fusionmetrics.images import (
    LUMA,
    DataRange,
    Image,
    ImageLike,
    batch_size,
    check_sizes,
    grey,
    load_image,
    spread_range,
)
from fusionmetrics.images.image import Range
from fusionmetrics.images.ranges import result_range
from fusionmetrics.numerics.triple import Allowance, Plane, Sources, Triple, Undefined
from fusionmetrics.profiles import MetricNames, Profile, select
from fusionmetrics.scores import BatchScores, Scores


def score(
    a: ImageLike,
    b: ImageLike,
    *,
    fused: ImageLike,
    metrics: MetricNames | None = None,
    profile: str | Profile | None = None,
    data_range: DataRange = None,
) -> Any:
    """Score a fused image against its two sources.

    Images are arrays, tensors, PIL images or paths. `metrics` lists names such as "qabf" or
    "ag:central", or is "all"; by default they are the `profile`'s, and that is "standard".
    `data_range` is a maximum or a (low, high), once or for each image; floats need it.

    Returns `Scores`: a mapping from name to value, with a `signature`. For N×C×H×W batches or
    lists of images it returns `BatchScores`, one row for each image.

    >>> a = np.tile(np.arange(64, dtype=np.uint8), (64, 1))
    >>> score(a, a.T, fused=a, metrics=["en"])["en"]
    6.0
    """
    scorer = Scorer(a, b, metrics=metrics, profile=profile, data_range=data_range, memory=0)
    return _warned(scorer.quietly(fused))


class Scorer:
    """Scores many results for the same sources, doing the sources' share of the work once.

    `a` and `b` are one image each, N×C×H×W batches, or lists of images of any sizes. They are
    copied. Up to `memory` bytes of bulky intermediates are kept; the scores do not depend on it.
    """

    def __init__(
        self,
        a: ImageLike,
        b: ImageLike,
        *,
        metrics: MetricNames | None = None,
        profile: str | Profile | None = None,
        data_range: DataRange = None,
        memory: int = 2**30,
    ) -> None:
        self.profile = select(metrics, profile)
        range_a, range_b, self._fused_range = spread_range(data_range, ["a", "b", "fused"])
        self._source_ranges = range_a, range_b
        self._batched = is_batch(a) or is_batch(b)
        self._once = memory == 0
        firsts, seconds = _load(a, range_a, "a"), _load(b, range_b, "b")
        check_counts(a=firsts, b=seconds)
        allowance = Allowance(memory)
        self._pairs = [
            _Pair(x, y, self.profile, allowance, copy=not self._once)
            for x, y in zip(firsts, seconds, strict=True)
        ]

    def __call__(self, fused: ImageLike) -> Any:
        """Score one result for each pair of sources: `Scores`, or `BatchScores` for a batch."""
        return _warned(self.quietly(fused))

    def quietly(self, fused: ImageLike) -> Any:
        """The same, without a warning for undefined values. `undefined` has their reasons."""
        unsigned = getattr(fused, "dtype", None) == np.uint16
        given = result_range(self._fused_range, self._source_ranges, unsigned)
        results = _load(fused, given, "fused")
        check_counts(sources=self._pairs, fused=results)
        for pair, result in zip(self._pairs, results, strict=True):
            check_sizes([*pair.images, result])
        rows = _each(lambda n: self._score(n, results[n]), len(results))
        if not (self._batched or is_batch(fused)):
            return rows[0]
        images = [image for pair in self._pairs for image in pair.images] + results
        return BatchScores(rows, self.profile.signature(image.range for image in images))

    def _score(self, index: int, fused: Image) -> Scores:
        pair = self._pairs[index]
        values, undefined = _evaluate(self.profile, pair.triples(fused))
        if self._once:
            pair.forget()
        ranges = (image.range for image in (*pair.images, fused))
        return Scores(values, self.profile.signature(ranges), undefined)


def evaluate_one(chosen: Convention, images: dict[str, ImageLike], data_range: DataRange) -> Any:
    """The body of each metric's public function."""
    fused = images["fused"]
    if not chosen.metric.needs_sources:
        (given,) = spread_range(data_range, ["fused"])
        loaded = _load(fused, given, "fused")
        fused = loaded if is_batch(fused) else loaded[0]
    a, b = images.get("a", fused), images.get("b", fused)
    scorer = Scorer(a, b, profile=Profile("custom", (chosen,)), data_range=data_range, memory=0)
    return _warned(scorer.quietly(fused), stacklevel=5)[chosen.key]


class _Pair:
    """Two sources, and the grey versions of them that the colour rule has asked for so far."""

    def __init__(self, a: Image, b: Image, profile: Profile, allowance: Allowance, copy: bool):
        check_sizes([a, b])
        self.images = a, b
        self._pixels = [image.pixels.copy() if copy else image.pixels for image in self.images]
        self._rule = COLOUR_RULES[profile.colour]
        self._allowance = allowance
        self._sources: dict[int | None, Sources] = {}

    def triples(self, fused: Image) -> list[Triple]:
        channels = range(3) if self._rule.each_channel and fused.pixels.ndim == 3 else [None]
        triples = []
        for channel in channels:
            if channel not in self._sources:
                a, b = (self._plane(pixels, channel) for pixels in self._pixels)
                self._sources[channel] = Sources(a, b, self._allowance)
            triples.append(Triple(self._sources[channel], self._plane(fused.pixels, channel)))
        return triples

    def forget(self) -> None:
        self._sources.clear()

    def _plane(self, pixels: np.ndarray, channel: int | None) -> Plane:
        if channel is not None and pixels.ndim == 3:
            pixels = np.ascontiguousarray(pixels[..., channel])
        return Plane(grey(pixels, self._rule.weights or LUMA))


def _evaluate(profile: Profile, triples: list[Triple]) -> tuple[dict[str, float], dict[str, str]]:
    values, undefined = {}, {}
    for chosen in profile.conventions:
        seen = triples
        if len(triples) > 1 and chosen.metric.id in COLOUR_RULES[profile.colour].side_by_side:
            wide = Plane(np.hstack([triple.fused.pixels for triple in triples]))
            seen = [Triple(triples[0].sources, wide)]
        try:
            values[chosen.key] = sum(_value(chosen, triple) for triple in seen) / len(seen)
        except Undefined as reason:
            values[chosen.key], undefined[chosen.key] = math.nan, str(reason)
    return values, undefined


def _value(chosen: Convention, triple: Triple) -> float:
    require_size(chosen, triple)
    value = float(chosen.compute(triple if chosen.metric.needs_sources else triple.fused))
    if math.isnan(value):
        raise Undefined("its formula gives NaN on these images")
    return value


def require_size(chosen: Convention, triple: Triple) -> None:
    if min(triple.shape) < chosen.min_size:
        rows, columns = triple.shape
        needed = f"{chosen.min_size} pixels a side"
        raise Undefined(f"the images are too small: {columns}×{rows}, and it needs {needed}")


def _warned(scores: Any, stacklevel: int = 3) -> Any:
    batched = isinstance(scores, BatchScores)
    for number, row in enumerate(scores if batched else [scores]):
        where = f" for image {number} of the batch" if batched else ""
        for key, reason in row.undefined.items():
            warnings.warn(f"{key} is NaN{where}: {reason}.", UndefinedWarning, stacklevel)
    return scores


def is_batch(x: ImageLike) -> bool:
    if isinstance(x, list | tuple):
        return not (x and isinstance(x[0], list | tuple))  # nested lists spell out one image
    return batch_size(x) is not None


def _load(x: ImageLike, given: Range | None, role: str) -> list[Image]:
    if not is_batch(x):
        return [load_image(x, given, name=f"image {role!r}")]
    if not len(x):
        raise InputError(f"The batch {role!r} is empty. Give at least one image.")
    return _each(lambda n: load_image(x[n], given, name=f"image {n} of {role!r}"), len(x))


def _each(work: Callable[[int], Any], count: int) -> list[Any]:
    """Give each thread whole images if there are enough; else they share each image's tiles."""
    indices: Iterable[int] = range(count)
    return thread_map(work, indices) if count >= 2 * thread_count() else list(map(work, indices))


def check_counts(**batches: Sequence[Any]) -> None:
    if len({len(batch) for batch in batches.values()}) > 1:
        counts = " and ".join(f"{len(batch)} in {role}" for role, batch in batches.items())
        raise InputError(
            f"The numbers of images differ: {counts}. Give one of each for every pair."
        )
