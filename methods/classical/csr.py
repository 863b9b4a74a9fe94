"""Fusion by convolutional sparse representation."""

from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.weights import WeightFile
from fusionmetrics.numerics.filters import correlate


@declare(
    "csr",
    label="CSR",
    citation=Citation(
        "Liu, Y. and Chen, X. and Ward, R. K. and Wang, Z. J.",
        2016,
        "Image Fusion with Convolutional Sparse Representation",
        "IEEE Signal Processing Letters",
        volume=23,
        number=12,
        pages="1882-1886",
    ),
    min_size=8,
    bytes_per_pixel=390,
    licence="research only",
    training_data="Not stated; its dictionary comes with the authors' program",
    parameters=2048,
    weights=WeightFile(
        folder="CSR",
        name="dict.mat",
        url="https://raw.githubusercontent.com/yuliu316316/CSR-Fusion/"
        "48aff426b684d50178ce75eec150f02b1b13bb68/dict.mat",
        sha256="2cf35f24bc7270995db519f28a2ffdd310f9188e5efe7c7dc2f9f7107c3cdba7",
        terms="By Yu Liu: free for research only; cite the paper.",
    ),
)
def csr(
    a: np.ndarray,
    b: np.ndarray,
    *,
    weights: Path,
    mode: Literal["multimodal", "multifocus"] = "multimodal",
) -> np.ndarray:
    """The mean of the base layers, plus details rebuilt from the more active sparse code.

    Args:
        mode: `multifocus`, the setting of the authors' demonstration, judges activity over a
            wider window and selects the base layer too.
    """
    from fusionmetrics.methods.transforms.sparse_coding import encode, synthesise
    from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

    atoms = read_dictionary(weights)
    (base_a, detail_a), (base_b, detail_b) = thread_map(tikhonov_split, (a, b))
    (maps_a, _), (maps_b, _) = thread_map(partial(encode, atoms), (detail_a, detail_b))
    window = 7 if mode == "multimodal" else 19
    prefer_a = _activity(maps_a, window) > _activity(maps_b, window)
    # In place, since the maps are most of the memory that the method needs.
    fused_maps = maps_b
    np.copyto(fused_maps, maps_a, where=prefer_a[:, None])
    base = (base_a + base_b) / 2 if mode == "multimodal" else np.where(prefer_a, base_a, base_b)
    return base + synthesise(atoms, fused_maps)


def _activity(maps: np.ndarray, window: int) -> np.ndarray:
    """The L1 norm of each pixel's coefficients, summed over a square window."""
    norms = np.array([np.abs(row).sum(axis=0) for row in maps], np.float64)
    return correlate(norms, (1,) * window, "zero")


def read_dictionary(file: Path) -> np.ndarray:
    """The atoms as 32×8×8."""
    from scipy.io import loadmat

    remedy = "Give the authors' dict.mat, or a MATLAB file with an 8×8×32 array D."
    try:
        atoms = np.asarray(loadmat(file)["D"], np.float32)
    except Exception as error:
        raise InputError(f"{file} is not a CSR dictionary ({error!r}). {remedy}") from error
    if atoms.shape != (8, 8, 32) or not np.isfinite(atoms).all() or not atoms.any():
        raise InputError(f"{file} holds no usable atoms: D has shape {atoms.shape}. {remedy}")
    return np.ascontiguousarray(atoms.transpose(2, 0, 1))
