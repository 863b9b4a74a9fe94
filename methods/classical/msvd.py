"""Fusion by multi-resolution singular value decomposition, at one level."""

from typing import Literal

import numpy as np

from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.matlab_svd import right_singular_vectors
from fusionmetrics.methods.transforms.padding import pad_to_multiple
from fusionmetrics.methods.transforms.selection import select

Signs = Literal["aligned", "raw", "matlab"]

_BLOCKS_AT_ONCE = 4096


@declare("msvd", label="MSVD", citation="Naidu, Defence Science Journal 61(5), 2011")
def msvd(
    a: np.ndarray,
    b: np.ndarray,
    *,
    signs: Signs = "aligned",
    odd: Literal["replicate", "enlarge"] = "replicate",
) -> np.ndarray:
    """The larger details in each source's own basis of 2×2 blocks, rebuilt in the mean basis.

    Args:
        signs: The author leaves the signs of the singular vectors open, and a band is lost where
            the two bases disagree. `aligned` makes them agree; `raw` keeps LAPACK's, as the
            author's program does under Octave; `matlab` takes those behind published results.
        odd: An odd side gets its last line repeated, or is enlarged bicubically as in VIFB.
            Either way the result is cropped, so `enlarge` shifts it by up to a pixel.
    """
    height, width = a.shape
    even = height + height % 2, width + width % 2
    blocks_a, blocks_b = (blocks(x if odd == "replicate" else _enlarge(x, even)) for x in (a, b))
    basis_a, basis_b = bases(blocks_a, blocks_b, signs)
    basis = (basis_a + basis_b) / 2
    columns_a, columns_b = blocks_a.reshape(4, -1), blocks_b.reshape(4, -1)
    for start in range(0, columns_a.shape[1], _BLOCKS_AT_ONCE):
        part = np.s_[:, start : start + _BLOCKS_AT_ONCE]
        bands_a, bands_b = basis_a.T @ columns_a[part], basis_b.T @ columns_b[part]
        bands = select(bands_a, bands_b, "max")
        bands[0] = (bands_a[0] + bands_b[0]) / 2
        columns_a[part] = basis @ bands
    fused = np.empty(even)
    for block, corner in zip(blocks_a, _corners(fused), strict=True):
        corner[...] = block
    return fused[:height, :width]


def bases(a: np.ndarray, b: np.ndarray, signs: Signs) -> list[np.ndarray]:
    """Each source's 4×4 left singular vectors, by decreasing singular value."""
    if signs == "aligned" or a[0].size < 4:
        return _aligned_bases(a.reshape(4, -1), b.reshape(4, -1))
    if signs == "raw":
        return [np.linalg.svd(x.reshape(4, -1), full_matrices=False).U for x in (a, b)]
    # The signs depend on the order of the blocks, which MATLAB lists column by column.
    return [right_singular_vectors(x.T.reshape(-1, 4)) for x in (a, b)]


def _aligned_bases(a: np.ndarray, b: np.ndarray) -> list[np.ndarray]:
    energies, vectors = np.linalg.eigh(np.stack([a @ a.T, b @ b.T]))
    basis_a, basis_b = vectors[..., ::-1]
    # A flat source has no basis of its own, and an arbitrary one would scramble the other's.
    flat_a, flat_b = energies[:, 2] <= 1e-12 * energies[:, 3]
    if flat_a or flat_b:
        return [basis_a if flat_b and energies[0, 3] > 0 else basis_b] * 2
    return [basis_a, basis_b * np.where((basis_a * basis_b).sum(axis=0) < 0, -1, 1)]


def _corners(image: np.ndarray) -> list[np.ndarray]:
    return [image[::2, ::2], image[1::2, ::2], image[::2, 1::2], image[1::2, 1::2]]


def blocks(image: np.ndarray) -> np.ndarray:
    """The four corners of every 2×2 block, as 4 images."""
    return np.stack(_corners(pad_to_multiple(image, 2, "replicate")))


def _enlarge(image: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    from PIL import Image

    if image.shape == shape:
        return image
    resized = Image.fromarray(image).resize((shape[1], shape[0]), Image.Resampling.BICUBIC)
    return np.array(resized, np.float64)
