"""Fusion with guided filtering."""

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.images import grey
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
    options_by_task={"multi-focus": {"rgb": True}, "multi-exposure": {"rgb": True}},
    stacks=True,
    colour="as-given",
    scale=255,
)
def gff(*sources: np.ndarray, rgb: bool = False) -> np.ndarray:
    """Base and detail layers, each weighted by a guided-filtered map of the most salient source.

    Of two sources it fuses the luma. With `rgb`, and for a stack, it fuses each colour channel.
    """
    lumas = [_luma(source) for source in sources]
    most_salient = np.argmax(thread_map(_saliency, lumas), axis=0)
    base_weights = _weights(lumas, most_salient, radius=45, eps=0.3)
    detail_weights = _weights(lumas, most_salient, radius=7, eps=1e-6)

    def blend(images: list[np.ndarray]) -> np.ndarray:
        fused = np.zeros(most_salient.shape)
        for index, image in enumerate(images):
            base = correlate(image, _BASE_WINDOW, "replicate")
            fused += base_weights[index] * base + detail_weights[index] * (image - base)
        return fused

    if (rgb or len(sources) > 2) and any(source.ndim == 3 for source in sources):
        channels = [[it if it.ndim == 2 else it[..., c] for it in sources] for c in range(3)]
        return np.dstack(thread_map(blend, channels))
    return blend(lumas)


def _luma(source: np.ndarray) -> np.ndarray:
    """That of 8-bit colour is rounded, as in the authors' program."""
    if source.ndim == 2:
        return source
    levels = source.astype(np.uint8)
    return grey(levels if np.array_equal(levels, source) else source).astype(np.float64)


def _saliency(image: np.ndarray) -> np.ndarray:
    """The magnitude of the Laplacian, under an 11×11 Gaussian of σ = 5."""
    from scipy import ndimage

    laplacian = ndimage.laplace(image, mode=SCIPY_MODES["replicate"])
    return correlate(np.abs(laplacian), gaussian(11, 5), "replicate")


def _weights(
    guides: list[np.ndarray], chosen: np.ndarray, radius: int, eps: float
) -> list[np.ndarray]:
    """Each source's share of the decision maps, which are filtered with their own sources."""

    def refine(index: int) -> np.ndarray:
        weight = guided_filter(guides[index], chosen == index, radius, eps * 255**2)
        # The authors' program, though not their paper, stores each weight in 8 bits.
        return to_levels(weight, 1, "plain") + 255 * _TINY

    weights = thread_map(refine, range(len(guides)))
    total = sum(weights)
    return [weight / total for weight in weights]
