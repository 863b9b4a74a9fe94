"""Fusion with guided filtering."""

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.methods.levels import to_levels
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.filters import box_mean, correlate
from fusionmetrics.methods.transforms.guided import guided_filter

_GAUSSIAN = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 5**2))
_GAUSSIAN /= _GAUSSIAN.sum()
_TINY = 1e-12


@declare(
    "gff",
    label="GFF",
    citation="Li, Kang and Hu, IEEE Transactions on Image Processing 22(7), 2013",
    scale=255,
)
def gff(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Base and detail layers, each weighted by a guided-filtered map of the more salient source."""
    prefer_a = np.greater_equal(*thread_map(_saliency, (a, b)))
    base_weight = _weight_of_a(a, b, prefer_a, radius=45, eps=0.3)
    detail_weight = _weight_of_a(a, b, prefer_a, radius=7, eps=1e-6)
    # The layers are linear in the sources, so only those of A − B need weighting.
    a -= b
    base_weight -= detail_weight
    base_weight *= box_mean(a, 15, "replicate")
    detail_weight *= a
    b += base_weight
    b += detail_weight
    return b


def _saliency(image: np.ndarray) -> np.ndarray:
    padded = np.pad(image, 1, "edge")
    laplacian = padded[:-2, 1:-1] + padded[2:, 1:-1]
    laplacian += padded[1:-1, :-2] + padded[1:-1, 2:]
    laplacian -= 4 * image
    return correlate(np.abs(laplacian, out=laplacian), _GAUSSIAN, "replicate")


def _weight_of_a(
    a: np.ndarray, b: np.ndarray, prefer_a: np.ndarray, radius: int, eps: float
) -> np.ndarray:
    def refine(guided: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        # The authors' program, though not their paper, stores each weight in 8 bits.
        return to_levels(guided_filter(*guided, radius, eps * 255**2), 1, "plain")

    levels_a, levels_b = thread_map(refine, [(a, prefer_a), (b, ~prefer_a)])
    weight = levels_a + 255 * _TINY
    weight /= weight + (levels_b + 255 * _TINY)
    return weight
