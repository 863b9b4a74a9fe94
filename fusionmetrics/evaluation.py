"""From pixels on 0..255 to the values of a profile's metrics."""

import math
import os

import numpy as np

from fusionmetrics.catalogue import Convention
from fusionmetrics.colour_rules import COLOUR_RULES
from fusionmetrics.images import LUMA, DataRange, Image, ImageLike, grey, load_images
from fusionmetrics.images.likeness import check_result_file
from fusionmetrics.numerics.triple import GreyImage, MemoryBudget, Sources, Triple, Undefined
from fusionmetrics.profiles import Profile


class Evaluator:
    """Scores fused images against two sources, and keeps its work on the sources for the next.

    Images are H×W or H×W×3, of one size. The sources are not copied, and must not change.
    """

    def __init__(
        self, a: np.ndarray, b: np.ndarray, profile: Profile, budget: MemoryBudget
    ) -> None:
        self._pixels = a, b
        self._conventions = profile.conventions
        self._rule = COLOUR_RULES[profile.colour]
        self._budget = budget
        self._sources: dict[int | None, Sources] = {}

    def evaluate(self, fused: np.ndarray) -> tuple[dict[str, float], dict[str, str]]:
        """Each metric's value, and the reason for each value that is NaN."""
        channels = range(3) if self._rule.each_channel and fused.ndim == 3 else [None]
        triples = [self.triple(fused, channel) for channel in channels]
        values, undefined = {}, {}
        for chosen in self._conventions:
            seen = triples
            if len(triples) > 1 and chosen.metric.id in self._rule.side_by_side:
                wide = GreyImage(np.hstack([triple.fused.pixels for triple in triples]))
                seen = [Triple(triples[0].sources, wide)]
            try:
                values[chosen.key] = sum(_value(chosen, triple) for triple in seen) / len(seen)
            except Undefined as reason:
                values[chosen.key], undefined[chosen.key] = math.nan, str(reason)
        return values, undefined

    def triple(self, fused: np.ndarray, channel: int | None = None) -> Triple:
        """What a metric sees: one channel of the three images, or else their luma."""
        if channel not in self._sources:
            a, b = (GreyImage(self._grey(x, channel), self._budget) for x in self._pixels)
            self._sources[channel] = Sources(a, b)
        return Triple(self._sources[channel], GreyImage(self._grey(fused, channel)))

    def forget(self) -> None:
        """Free the work that was kept."""
        self._sources.clear()

    def _grey(self, pixels: np.ndarray, channel: int | None) -> np.ndarray:
        if channel is not None and pixels.ndim == 3:
            pixels = np.ascontiguousarray(pixels[..., channel])
        return grey(pixels, self._rule.weights or LUMA)


def load_triple(
    a: ImageLike, b: ImageLike, fused: ImageLike, data_range: DataRange, trust_results: bool
) -> list[Image]:
    """The three images, checked as `score` checks them."""
    *sources, result = load_images({"a": a, "b": b, "fused": fused}, data_range)
    if isinstance(fused, str | os.PathLike) and not trust_results:
        check_result_file(fused, result, sources)
    return [*sources, result]


def require_size(chosen: Convention, triple: Triple) -> None:
    if min(triple.shape) < chosen.min_size:
        rows, columns = triple.shape
        needed = f"{chosen.min_size} pixels a side"
        raise Undefined(f"the images are too small: {columns}×{rows}, and it needs {needed}")


def _value(chosen: Convention, triple: Triple) -> float:
    require_size(chosen, triple)
    value = float(chosen.compute(triple if chosen.metric.needs_sources else triple.fused))
    if math.isnan(value):
        raise Undefined("its formula gives NaN on these images")
    return value
