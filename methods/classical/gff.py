"""Fusion with guided filtering."""

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.methods.levels import to_levels
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.guided import guided_filter
from fusionmetrics.numerics.borders import SCIPY_MODES
from fusionmetrics.numerics.filters import correlate, gaussian

_BASE_WINDOW = (1 / 31,) * 31
_TINY = 1e-12


@declare(
    "gff",
    label="GFF",
    citation=Citation(
        "Li, S. and Kang, X. and Hu, J.",
        2013,
        "Image Fusion with Guided Filtering",
        "IEEE Transactions on Image Processing",
        volume=22,
        number=7,
        pages="2864-2875",
    ),
    scale=255,
)
def gff(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Base and detail layers, each weighted by a guided-filtered map of the more salient source."""
    base_a, base_b = (correlate(image, _BASE_WINDOW, "replicate") for image in (a, b))
    detail_a, detail_b = a - base_a, b - base_b
    saliency_a, saliency_b = thread_map(_saliency, (a, b))
    prefer_a = saliency_a >= saliency_b
    base_weight = _weight_of_a(a, b, prefer_a, radius=45, eps=0.3)
    detail_weight = _weight_of_a(a, b, prefer_a, radius=7, eps=1e-6)
    base = base_b + base_weight * (base_a - base_b)
    detail = detail_b + detail_weight * (detail_a - detail_b)
    return base + detail


def _saliency(image: np.ndarray) -> np.ndarray:
    """The magnitude of the Laplacian, under an 11×11 Gaussian of σ = 5."""
    from scipy import ndimage

    laplacian = ndimage.laplace(image, mode=SCIPY_MODES["replicate"])
    return correlate(np.abs(laplacian), gaussian(11, 5), "replicate")


def _weight_of_a(
    a: np.ndarray, b: np.ndarray, prefer_a: np.ndarray, radius: int, eps: float
) -> np.ndarray:
    """A's share of the two decision maps, each filtered with its own source as the guide."""

    def refine(source_and_map: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        weight = guided_filter(*source_and_map, radius, eps * 255**2)
        # The authors' program, though not their paper, stores each weight in 8 bits.
        return to_levels(weight, 1, "plain") + 255 * _TINY

    weight_a, weight_b = thread_map(refine, [(a, prefer_a), (b, ~prefer_a)])
    return weight_a / (weight_a + weight_b)
