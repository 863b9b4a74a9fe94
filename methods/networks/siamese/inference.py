"""The Siamese network slid over whole images, tile by tile."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fusionmetrics.methods.networks import runtime, tiling
from fusionmetrics.methods.networks.siamese.network import FEATURES, WINDOW, Siamese, build

# Both on the pooled grid, where a cell is 2×2 pixels.
TILE = 64
REACH = 2


def weight_map(a: NDArray, b: NDArray, weights: Path, tile: int = TILE) -> NDArray[np.float64]:
    """The mean, at each pixel, of the scores of the 16×16 patches that cover it."""
    network = runtime.load(build, weights)
    with runtime.inference():
        scores = _margins(network, runtime.to_tensor(np.stack([a, b])), tile).sigmoid()
        cells = runtime.to_array(_covering_sum(scores) / _covering_sum(torch.ones_like(scores)))
    return cells.repeat(2, axis=0).repeat(2, axis=1)[: a.shape[0], : a.shape[1]]


def _margins(network: Siamese, pair: Tensor, side: int) -> Tensor:
    """Class 1's output minus class 0's, for each patch.

    An 8×8 convolution to so few channels cannot fill a vector register. A 1×1 convolution
    gives each cell's share in its 64 patches instead, and `fold` adds the shares up.
    """
    difference = network.output.weight[1] - network.output.weight[0]
    kernels = difference.flip(1, 2).reshape(2, FEATURES, WINDOW**2).mT[..., None, None].contiguous()
    grid = [-(-length // 2) for length in pair.shape[2:]]
    margin = WINDOW - 1
    total = pair.new_zeros((1, 1, grid[0] + margin, grid[1] + margin))
    for tile in tiling.overlapping_tiles(tuple(grid), side, REACH):
        rows, columns = (slice(2 * span.start, 2 * span.stop) for span in tile.outer[1:])
        y, x = (slice(span.start, span.stop + margin) for span in tile.core[1:])
        reached = total[..., y, x]
        features = network.branch(pair[..., rows, columns]).split(1)
        # The dilation only makes PyTorch choose oneDNN, as in `rewriting`.
        of_a, of_b = map(partial(functional.conv2d, dilation=2), features, kernels)
        shares = (of_a + of_b)[0][tile.inner]
        reached += functional.fold(shares.flatten(1), reached.shape[2:], WINDOW)
    return total[..., margin:-margin, margin:-margin]


def _covering_sum(scores: Tensor) -> Tensor:
    padded = functional.pad(scores, (WINDOW - 1,) * 4)
    return padded.unfold(2, WINDOW, 1).sum(-1).unfold(3, WINDOW, 1).sum(-1)
