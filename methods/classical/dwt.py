"""Fusion in the Haar wavelet domain."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.methods.options import Levels
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.padding import pad_to_multiple
from fusionmetrics.methods.transforms.selection import Selection, select


@declare(
    "dwt",
    label="DWT",
    citation="Li, Manjunath and Mitra, Graphical Models and Image Processing 57(3), 1995",
    scale=255,
)
def dwt(
    a: np.ndarray, b: np.ndarray, *, levels: Levels = 4, rule: Selection = "consistency"
) -> np.ndarray:
    """The mean of the Haar approximations, with details selected by `rule`."""
    if levels == 0:
        return (a + b) / 2
    bands, others = _analyse(a), _analyse(b)
    for band, other in zip(bands[1:], others[1:], strict=True):
        band[...] = select(band, other, rule)
    bands[0] = dwt(bands[0], others[0], levels=levels - 1, rule=rule)
    fused = np.empty((2 * bands.shape[1], 2 * bands.shape[2]))
    _to_pixels(bands, fused)
    return fused[: a.shape[0], : a.shape[1]]


def _analyse(image: np.ndarray) -> np.ndarray:
    image = np.ascontiguousarray(pad_to_multiple(image, 2, "replicate"))
    bands = np.empty((4, image.shape[0] // 2, image.shape[1] // 2))
    _to_bands(image, bands)
    return bands


@kernel(inline=True)
def _haar(p: float, q: float, r: float, s: float) -> tuple[float, float, float, float]:
    """Its own inverse, and exact: with factors of 1/√2, rounding would decide the ties."""
    return (p + q + r + s) / 2, (p + q - r - s) / 2, (p - q + r - s) / 2, (p - q - r + s) / 2


@kernel
def _to_bands(image: np.ndarray, bands: np.ndarray) -> None:
    for y in range(bands.shape[1]):
        top, bottom = image[2 * y], image[2 * y + 1]
        for x in range(bands.shape[2]):
            block = _haar(top[2 * x], top[2 * x + 1], bottom[2 * x], bottom[2 * x + 1])
            bands[0, y, x], bands[1, y, x], bands[2, y, x], bands[3, y, x] = block


@kernel
def _to_pixels(bands: np.ndarray, image: np.ndarray) -> None:
    for y in range(bands.shape[1]):
        top, bottom = image[2 * y], image[2 * y + 1]
        for x in range(bands.shape[2]):
            block = _haar(bands[0, y, x], bands[1, y, x], bands[2, y, x], bands[3, y, x])
            top[2 * x], top[2 * x + 1], bottom[2 * x], bottom[2 * x + 1] = block
