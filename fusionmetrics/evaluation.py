"""From pixels on 0..255 to the values of a profile's metrics."""

import math
import os
from collections.abc import Sequence

import numpy as np

from fusionmetrics.catalogue import Convention
from fusionmetrics.catalogue.entries import ComparesWith
from fusionmetrics.colour_rules import COLOUR_RULES, Channel
from fusionmetrics.images import LUMA, DataRange, Image, ImageLike, grey, load_images
from fusionmetrics.images.likeness import check_result_file
from fusionmetrics.images.roles import by_role
from fusionmetrics.numerics.fusion import Fusion, GreyImage, MemoryBudget, Sources, Undefined
from fusionmetrics.profiles import Profile


class Evaluator:
    """Scores fused images against the same sources, and keeps its work on those for the next.

    Images are H×W or H×W×3, of one size. They are not copied, and must not change.
    """

    def __init__(
        self,
        sources: Sequence[np.ndarray],
        truth: np.ndarray | None,
        profile: Profile,
        budget: MemoryBudget,
    ) -> None:
        self._pixels = {
            "sources": sources,
            "truth": [] if truth is None else [truth],
            "nothing": [],
        }
        self._conventions = profile.conventions
        self._rule = COLOUR_RULES[profile.colour]
        self._budget = budget
        self._kept: dict[tuple[ComparesWith, Channel], Sources] = {}

    def evaluate(self, fused: np.ndarray) -> tuple[dict[str, float], dict[str, str]]:
        """Each metric's value, and the reason for each value that is NaN."""
        values, undefined = {}, {}
        fusions: dict[tuple[ComparesWith, Channel], Fusion] = {}
        results: dict[Channel, GreyImage] = {}

        def seen(compared: ComparesWith, channel: Channel) -> Fusion:
            if channel not in results:
                results[channel] = GreyImage(self._grey(fused, channel))
            sources = self._sources(compared, channel)
            return fusions.setdefault((compared, channel), Fusion(sources, results[channel]))

        for chosen in self._conventions:
            channels = self._rule.channels(chosen.metric.id, in_colour=fused.ndim == 3)
            try:
                each = [_value(chosen, seen(chosen.compares_with, c)) for c in channels]
                values[chosen.key] = sum(each) / len(each)
            except Undefined as reason:
                values[chosen.key], undefined[chosen.key] = math.nan, str(reason)
        return values, undefined

    def forget(self) -> None:
        """Free the work that was kept."""
        self._kept.clear()

    def _sources(self, compared: ComparesWith, channel: Channel) -> Sources:
        if (compared, channel) not in self._kept:
            images = (
                GreyImage(self._grey(x, channel), self._budget) for x in self._pixels[compared]
            )
            self._kept[compared, channel] = Sources(tuple(images))
        return self._kept[compared, channel]

    def _grey(self, pixels: np.ndarray, channel: Channel) -> np.ndarray:
        if channel == "luma" or pixels.ndim == 2:
            return grey(pixels, self._rule.weights or LUMA)
        if channel == "side by side":
            return pixels.transpose(0, 2, 1).reshape(len(pixels), -1)
        return np.ascontiguousarray(pixels[..., channel])


def load_fusion(
    sources: Sequence[ImageLike], fused: ImageLike, data_range: DataRange, trust_results: bool
) -> list[Image]:
    """The sources and then the fused image, checked as `score` checks them."""
    *loaded, result = load_images(by_role(sources) | {"fused": fused}, data_range)
    if isinstance(fused, str | os.PathLike) and not trust_results:
        check_result_file(fused, result, loaded)
    return [*loaded, result]


def require_defined(chosen: Convention, fusion: Fusion) -> None:
    """Raise `Undefined` if the images are too many or too small for this metric."""
    if not chosen.takes(len(fusion.sources)):
        raise Undefined("it has no form for more than two sources")
    if min(fusion.shape) < chosen.min_size:
        rows, columns = fusion.shape
        needed = f"{chosen.min_size} pixels a side"
        raise Undefined(f"the images are too small: {columns}×{rows}, and it needs {needed}")


def _value(chosen: Convention, fusion: Fusion) -> float:
    require_defined(chosen, fusion)
    value = float(chosen.compute(fusion.fused if chosen.compares_with == "nothing" else fusion))
    if math.isnan(value):
        raise Undefined("its formula gives NaN on these images")
    return value
