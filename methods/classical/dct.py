"""Fusion of 8×8 blocks in the DCT domain."""

from typing import Literal

import numpy as np

from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.padding import pad_to_multiple

_BLOCK = 8
_K, _N = np.indices((_BLOCK, _BLOCK))
_BASIS = np.sqrt((2 - (_K == 0)) / _BLOCK) * np.cos(np.pi * (2 * _N + 1) * _K / (2 * _BLOCK))
# Keeps rounding noise from deciding ties, between the sources and between two grey levels.
_MARGIN = 1e-9


@declare(
    "dct",
    label="DCT",
    citation="After Haghighat, Aghagolzadeh and Seyedarabi, "
    "Computers & Electrical Engineering 37(5), 2011",
    scale=255,
)
def dct(a: np.ndarray, b: np.ndarray, *, rule: Literal["max", "block"] = "max") -> np.ndarray:
    """The mean of each block's DC terms, with the larger of each AC term.

    Args:
        rule: `block` copies whole blocks, by their AC energy, which suits multi-focus pairs.
    """
    height, width = a.shape
    a, b = (pad_to_multiple(image, _BLOCK, "replicate") for image in (a, b))
    fuse_blocks = _larger_terms if rule == "max" else _busier_blocks
    for top in range(0, len(a), _BLOCK):
        strip_a, strip_b = a[top : top + _BLOCK], b[top : top + _BLOCK]
        strip_a[...] = fuse_blocks(strip_a, strip_b)
    return a[:height, :width]


def _larger_terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    terms_a, terms_b = _transform(a, _BASIS), _transform(b, _BASIS)
    terms = np.where(np.abs(terms_a) >= np.abs(terms_b) - _MARGIN, terms_a, terms_b)
    terms[0, ::_BLOCK] = (terms_a[0, ::_BLOCK] + terms_b[0, ::_BLOCK]) / 2 + _MARGIN
    return _transform(terms, _BASIS.T)


def _busier_blocks(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # The transform is orthonormal, so a block's AC energy is 64 times its variance.
    variance_a, variance_b = (x.reshape(_BLOCK, -1, _BLOCK).var(axis=(0, 2)) for x in (a, b))
    return np.where(np.repeat(variance_a >= variance_b - _MARGIN, _BLOCK), a, b)


def _transform(strip: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Apply `basis` down and across each block of a row of blocks."""
    return ((basis @ strip).reshape(-1, _BLOCK) @ basis.T).reshape(strip.shape)
