"""How a pair of sub-bands becomes one. A decision map is 1 where the first band is taken."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from fusionmetrics.methods.networks.siamese import weight_map
from fusionmetrics.methods.transforms.guided import guided_filter
from fusionmetrics.numerics.borders import SCIPY_MODES
from fusionmetrics.numerics.filters import correlate

ENERGY_WINDOW = 16  # the network's patch
VOTE_WINDOW = 8
GUIDED_RADIUS, GUIDED_EPS = 4, 0.1
MATCH_THRESHOLD = 0.5


def fuse_bands(
    x: NDArray,
    y: NDArray,
    weights: Path | None,
    segmentation: bool,
    consistency: bool,
    guided: bool,
) -> NDArray:
    """The high-pass rule (equations 3, 4). Without `weights`, energy stands in for the network."""
    decision = weight_map(x, y, weights) if weights else energy_share(x, y)
    if segmentation:
        decision = (decision > 0.5).astype(np.float64)
    if consistency:
        decision = follow_majority(decision)
    if guided:
        guide = y + decision * (x - y)
        decision = guided_filter(guide, decision, GUIDED_RADIUS, GUIDED_EPS).clip(0, 1)
    return y + decision * (x - y)


def energy_share(x: NDArray, y: NDArray) -> NDArray:
    """The first band's share of the energy in the window round each pixel."""
    first, second = (_window_sum(band * band, ENERGY_WINDOW) for band in (x, y))
    total = first + second
    return np.divide(first, total, out=np.full_like(total, 0.5), where=total > 0)


def follow_majority(decision: NDArray) -> NDArray:
    """Reverse each decision that most of its 8×8 window contradicts. A tie changes nothing."""
    votes = np.where(decision > 0.5, np.int8(1), np.int8(-1))
    return np.where(votes * _window_sum(votes, VOTE_WINDOW) < 0, 1 - decision, decision)


def fuse_by_local_energy(x: NDArray, y: NDArray) -> NDArray:
    """The low-pass rule (equations 5 to 10): select where the two differ, else average."""
    energy_x, energy_y, cross = (
        correlate(product, (1, 1, 1), "replicate") for product in (x * x, y * y, x * y)
    )
    total = energy_x + energy_y
    match = np.divide(2 * cross, total, out=np.ones_like(total), where=total > 0)
    # Burt and Kolczynski's weight for the weaker source: 0 at the threshold, ½ at a full match.
    weaker = np.maximum(match - MATCH_THRESHOLD, 0) / (2 * (1 - MATCH_THRESHOLD))
    return y + np.where(energy_x >= energy_y, 1 - weaker, weaker) * (x - y)


def _window_sum(image: NDArray, size: int) -> NDArray:
    """Over offsets 1 − size/2 to size/2, inside the image."""
    for axis in (0, 1):
        image = ndimage.correlate1d(image, np.ones(size), axis, mode=SCIPY_MODES["zero"], origin=-1)
    return image
