"""Fusion by multi-resolution singular value decomposition, at one level."""

from typing import Literal

import numpy as np

from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.blocks import from_blocks, to_blocks
from fusionmetrics.methods.transforms.matlab_svd import right_singular_vectors
from fusionmetrics.methods.transforms.selection import select

Signs = Literal["aligned", "raw", "matlab"]


@declare(
    "msvd",
    label="MSVD",
    citation=Citation(
        "Naidu, V. P. S.",
        2011,
        "Image Fusion Technique Using Multi-Resolution Singular Value Decomposition",
        "Defence Science Journal",
        volume=61,
        number=5,
        pages="479-484",
    ),
)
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
    blocks_a, blocks_b = (block_vectors(_enlarge(x) if odd == "enlarge" else x) for x in (a, b))
    basis_a, basis_b = bases(blocks_a, blocks_b, signs)
    bands_a, bands_b = basis_a.T @ blocks_a.reshape(4, -1), basis_b.T @ blocks_b.reshape(4, -1)
    bands = select(bands_a, bands_b, "max")
    bands[0] = (bands_a[0] + bands_b[0]) / 2
    fused = (basis_a + basis_b) / 2 @ bands
    return from_blocks(fused.reshape(2, 2, *blocks_a.shape[1:]).transpose(2, 3, 1, 0), a.shape)


def block_vectors(image: np.ndarray) -> np.ndarray:
    """4 × rows × columns: each 2×2 block's top left, bottom left, top right and bottom right."""
    blocks = to_blocks(image, 2)
    return blocks.transpose(3, 2, 0, 1).reshape(4, *blocks.shape[:2])


def bases(a: np.ndarray, b: np.ndarray, signs: Signs) -> list[np.ndarray]:
    """The 4×4 left singular vectors of each source's blocks, by decreasing singular value."""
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


def _enlarge(image: np.ndarray) -> np.ndarray:
    """To even sides."""
    from PIL import Image

    height, width = (side + side % 2 for side in image.shape)
    if image.shape == (height, width):
        return image
    resized = Image.fromarray(image).resize((width, height), Image.Resampling.BICUBIC)
    return np.array(resized, np.float64)
