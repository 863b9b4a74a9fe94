"""Quality maps: where in the image a metric finds the fusion good or bad."""

from dataclasses import dataclass

import numpy as np

from fusionmetrics import catalogue
from fusionmetrics.errors import InputError
from fusionmetrics.evaluation import load_fusion, require_defined
from fusionmetrics.images import DataRange, ImageLike, grey, load_image
from fusionmetrics.numerics.fusion import Fusion, GreyImage, Sources, Undefined

_OPACITY = 0.65


@dataclass(frozen=True)
class QualityMap:
    """Two H×W arrays. The score is the mean of `values` under `weights`.

    Where a window does not fit, or nothing is at stake, the weight is 0 and the value NaN.
    """

    metric: str
    values: np.ndarray
    weights: np.ndarray

    def mean(self) -> float:
        """The metric's value; for `ms_ssim`, whose scales are averaged apart, only near it."""
        weighted = np.nansum(self.values * self.weights, dtype=np.float64)
        return float(weighted / self.weights.sum(dtype=np.float64))

    def draw(self, fused: ImageLike, data_range: DataRange = None) -> np.ndarray:
        """An RGB picture of the map over the fused image, from purple (worst) to yellow (best).

        The scale is always 0..1, and the colour fades where the weight is small.
        """
        from matplotlib import colormaps

        backdrop = grey(load_image(fused, data_range).pixels)
        if backdrop.shape != self.values.shape:
            raise InputError("The picture's size is not the map's. Give the image that was scored.")
        quality = np.nan_to_num(self.values).clip(0, 1)
        if catalogue.metric(self.metric).direction == "lower":
            quality = 1 - quality
        colours = colormaps["viridis"](quality, bytes=True)[..., :3]
        typical = self.weights[self.weights > 0].mean()
        opacity = _OPACITY * np.minimum(self.weights / typical, 1)[..., None]
        return np.rint(opacity * colours + (1 - opacity) * backdrop[..., None]).astype(np.uint8)


def mapped() -> list[str]:
    """The metrics that have a map."""
    return [metric.id for metric in catalogue.metrics().values() if metric.quality_map]


def quality_map(
    metric: str,
    a: ImageLike,
    b: ImageLike,
    *more: ImageLike,
    fused: ImageLike,
    data_range: DataRange = None,
    trust_results: bool = False,
) -> QualityMap:
    """The per-pixel values behind a metric, on luma, from the kernel that gives its number."""
    chosen = catalogue.convention(metric)
    if chosen.variant or not chosen.metric.quality_map:
        raise InputError(f"{chosen.key} has no map. These have one: {', '.join(mapped())}.")
    images = load_fusion((a, b, *more), fused, data_range, trust_results)
    *sources, result = (GreyImage(grey(image.pixels)) for image in images)
    fusion = Fusion(Sources(tuple(sources)), result)
    try:
        require_defined(chosen, fusion)
        values, weights = chosen.metric.quality_map(fusion)
    except Undefined as reason:
        raise InputError(f"There is no {chosen.key} map: {reason}.") from None
    margin = (fusion.shape[0] - len(values)) // 2
    weights = np.ones_like(values) if weights is None else weights
    return QualityMap(
        chosen.key, np.pad(values, margin, constant_values=np.nan), np.pad(weights, margin)
    )
