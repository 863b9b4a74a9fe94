"""Fusion of 8×8 blocks in the DCT domain."""

from typing import Literal

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.blocks import from_blocks, to_blocks

_BLOCK = 8
# Keeps rounding noise from deciding ties, between the sources and between two grey levels.
_MARGIN = 1e-9


@declare(
    "dct",
    label="DCT",
    citation=Citation(
        "Haghighat, M. B. A. and Aghagolzadeh, A. and Seyedarabi, H.",
        2011,
        "Multi-Focus Image Fusion for Visual Sensor Networks in DCT Domain",
        "Computers & Electrical Engineering",
        volume=37,
        number=5,
        pages="789-797",
    ),
    scale=255,
    note="after the paper cited, with a rule of our choice",
)
def dct(a: np.ndarray, b: np.ndarray, *, rule: Literal["max", "block"] = "max") -> np.ndarray:
    """The mean of each block's DC terms, with the larger of each AC term.

    Args:
        rule: `block` copies whole blocks, by their AC energy, which suits multi-focus pairs.
    """
    fuse_blocks = _larger_terms if rule == "max" else _busier_blocks
    return from_blocks(fuse_blocks(to_blocks(a, _BLOCK), to_blocks(b, _BLOCK)), a.shape)


def _larger_terms(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    from scipy import fft

    terms_a, terms_b = (fft.dctn(blocks, axes=(2, 3), norm="ortho") for blocks in (a, b))
    terms = np.where(np.abs(terms_a) >= np.abs(terms_b) - _MARGIN, terms_a, terms_b)
    dc = np.s_[:, :, 0, 0]
    terms[dc] = (terms_a[dc] + terms_b[dc]) / 2 + _MARGIN
    return fft.idctn(terms, axes=(2, 3), norm="ortho")


def _busier_blocks(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    # The transform is orthonormal, so a block's AC energy is 64 times its variance.
    variance_a, variance_b = (blocks.var(axis=(2, 3), keepdims=True) for blocks in (a, b))
    return np.where(variance_a >= variance_b - _MARGIN, a, b)
