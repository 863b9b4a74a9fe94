"""Exposure fusion."""

from typing import Annotated

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.images import LUMA
from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.pyramids import expand, reduce
from fusionmetrics.numerics.borders import SCIPY_MODES

Exponent = Annotated[float, Between(0, 10)]

_EXPOSURE_SIGMA = 0.2
_TINY = 1e-12


@declare(
    "mertens",
    label="Mertens",
    citation=Citation(
        "Mertens, T. and Kautz, J. and Van Reeth, F.",
        2007,
        "Exposure Fusion",
        "Proc. Pacific Conference on Computer Graphics and Applications",
    ),
    tasks=("multi-exposure",),
    stacks=True,
    colour="as-given",
)
def mertens(
    *sources: np.ndarray, contrast: Exponent = 1, saturation: Exponent = 1, exposure: Exponent = 1
) -> np.ndarray:
    """Laplacian pyramids, blended by how sharp, colourful and well exposed each pixel is.

    The options are the exponents of those three measures. Grey sources have no saturation.
    """
    in_colour = any(source.ndim == 3 for source in sources)
    shape = (3 if in_colour else 1, *sources[0].shape[:2])
    stack = [np.broadcast_to(np.moveaxis(np.atleast_3d(it), 2, 0), shape) for it in sources]
    exponents = contrast, saturation if in_colour else 0, exposure
    weights = thread_map(lambda channels: _weight(channels, *exponents), stack)
    total, levels = sum(weights), max(1, min(shape[1:]).bit_length() - 1)
    pyramids = [_gaussian_pyramid(weight / total, levels) for weight in weights]
    fused = thread_map(lambda c: _blend([it[c] for it in stack], pyramids), range(shape[0]))
    return np.dstack(fused)


def _weight(
    channels: np.ndarray, contrast: float, saturation: float, exposure: float
) -> np.ndarray:
    from scipy import ndimage

    channels = np.ascontiguousarray(channels)
    luma = np.tensordot(LUMA, channels, 1) if len(channels) == 3 else channels[0]
    sharpness = np.abs(ndimage.laplace(luma, mode=SCIPY_MODES["replicate"]))
    exposedness = np.exp(-((channels - 0.5) ** 2).sum(axis=0) / (2 * _EXPOSURE_SIGMA**2))
    return sharpness**contrast * channels.std(axis=0) ** saturation * exposedness**exposure + _TINY


def _gaussian_pyramid(image: np.ndarray, levels: int) -> list[np.ndarray]:
    pyramid = [np.ascontiguousarray(image)]
    while len(pyramid) < levels:
        pyramid.append(reduce(pyramid[-1]))
    return pyramid


def _blend(images: list[np.ndarray], weight_pyramids: list[list[np.ndarray]]) -> np.ndarray:
    """Sum the images' weighted Laplacian pyramids, and collapse the sum."""
    bands = [np.zeros(level.shape) for level in weight_pyramids[0]]
    for image, weights in zip(images, weight_pyramids, strict=True):
        pyramid = _gaussian_pyramid(image, len(bands))
        for level, (band, coarser) in enumerate(zip(pyramid, [*pyramid[1:], None], strict=True)):
            detail = band if coarser is None else band - expand(coarser, band.shape)
            bands[level] += weights[level] * detail
    fused = bands.pop()
    for band in reversed(bands):
        fused = band + expand(fused, band.shape)
    return fused
