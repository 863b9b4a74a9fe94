"""How closely the fused image copies the sources' Haar wavelet details."""

from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import LIU
from fusionmetrics.numerics.elementary import HALF, exp
from fusionmetrics.numerics.filters import halve
from fusionmetrics.numerics.fusion import Fusion, GreyImage, Undefined, cached, transformed
from fusionmetrics.numerics.tiles import Tile, flat, read, sum_layers

WANG_LIU = Citation(
    "Wang, P. and Liu, B.",
    2008,
    "A novel image fusion metric based on multi-scale analysis",
    "Proc. International Conference on Signal Processing",
)
FINE_EXPONENT, COARSE_EXPONENT = 2 / 3, 1 / 3

_DETAILS = _HORIZONTAL, _VERTICAL, _DIAGONAL = range(3)
_WEIGHT, _KEPT = range(2)  # layers


@metric(
    "Qm",
    "Multi-scale edge preservation",
    citations=[WANG_LIU, LIU],
    stacks="extension",
    range=(0, 3),
    min_size=4,
)
def qm(fusion: Fusion) -> float:
    """Multi-scale edge preservation: how exactly F copies the sources' Haar wavelet details.

        Qm = Q₁^(2/3) · Q₂^(1/3)
        Q = Σ (EA wA + EB wB) / Σ (wA + wB)
        ES = e^(−|HS − HF|) + e^(−|VS − VF|) + e^(−|DS − DF|)
        wS = HS² + VS² + DS²

    H, V and D are the details of one level of the orthonormal Haar transform, and Q₁ is of the
    finer level. An odd last row or column is dropped. As in Liu's toolbox, E is not divided by 3.
    The exponents are in grey levels, so only details that are copied almost exactly count.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qm(a, b, fused=a // 2 + b // 2), 4)
    0.2177
    """
    coarse = transformed(fusion, _approximation)
    return _preserved(fusion) ** FINE_EXPONENT * _preserved(coarse) ** COARSE_EXPONENT


def _approximation(pixels: np.ndarray) -> np.ndarray:
    rows, columns = pixels.shape
    return 2 * halve(pixels)[: rows // 2, : columns // 2]


def _preserved(fusion: Fusion) -> float:
    weight, kept = sum_layers(tuple(n // 2 for n in fusion.shape), partial(_layers, fusion))
    if weight == 0:
        raise Undefined("no source has any detail at one of the two scales")
    return kept / weight


def _layers(fusion: Fusion, blocks: Tile) -> np.ndarray:
    fused, out = _details(fusion.fused, blocks), np.zeros((2, *blocks.shape), float32)
    for source in fusion.sources:
        _add_preserved(_details(source, blocks), fused, flat(out))
    return out


@cached(bulky=True)
def _details(image: GreyImage, blocks: Tile) -> np.ndarray:
    out = np.empty((len(_DETAILS), *blocks.shape), float32)
    _haar_details(read(image.pixels, Tile(*(2 * n for n in blocks))), out)
    return flat(out)


@kernel
def _haar_details(patch: np.ndarray, out: np.ndarray) -> None:
    for i in range(out.shape[1]):
        upper, lower = patch[2 * i], patch[2 * i + 1]
        for j in range(out.shape[2]):
            falling, rising = upper[2 * j] - lower[2 * j + 1], upper[2 * j + 1] - lower[2 * j]
            above, below = upper[2 * j] - upper[2 * j + 1], lower[2 * j] - lower[2 * j + 1]
            out[_HORIZONTAL, i, j] = (falling + rising) * HALF
            out[_VERTICAL, i, j] = (above + below) * HALF
            out[_DIAGONAL, i, j] = (above - below) * HALF


@kernel
def _add_preserved(source: np.ndarray, fused: np.ndarray, out: np.ndarray) -> None:
    for j in range(out.shape[1]):
        h, v, d = source[_HORIZONTAL, j], source[_VERTICAL, j], source[_DIAGONAL, j]
        weight = h * h + v * v + d * d
        straight = exp(-abs(h - fused[_HORIZONTAL, j])) + exp(-abs(v - fused[_VERTICAL, j]))
        out[_WEIGHT, j] += weight
        out[_KEPT, j] += weight * (straight + exp(-abs(d - fused[_DIAGONAL, j])))
