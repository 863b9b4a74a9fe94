"""GRPAFusion on images of any size, tile by tile."""

from pathlib import Path

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from fusionmetrics.methods.networks import runtime, tiling
from fusionmetrics.methods.networks.grpafusion.network import (
    GRPAFusion,
    offset_means,
    offset_windows,
)
from fusionmetrics.methods.training import weight_file

TILE = 256
REACH = 10  # three chained 3×3 layers in each of two blocks, and four in the decoder
KEPT_BYTES = 2 << 30


def build(weights: Path) -> GRPAFusion:
    tensors, record = weight_file.read(weights, "grpafusion")
    recipe = record["recipe"]
    network = GRPAFusion(recipe["channels"], recipe["gradient_residual"], recipe["psa"])
    weight_file.fill(network, tensors, weights)
    return network


def fuse(infrared: NDArray, visible: NDArray, weights: Path) -> NDArray:
    network = runtime.load(build, weights)
    with runtime.inference():
        sources = runtime.to_tensor(infrared), runtime.to_tensor(visible)
        return runtime.to_array(in_tiles(network, *sources, mend_border=not runtime.is_counting()))


def in_tiles(
    network: GRPAFusion,
    infrared: Tensor,
    visible: Tensor,
    side: int = TILE,
    kept_bytes: int = KEPT_BYTES,
    mend_border: bool = False,
) -> Tensor:
    """`network(infrared, visible)` in bounded memory.

    Attention needs means over the whole image, so a first pass gathers them. Features beyond
    `kept_bytes` are not kept for the second pass, but encoded again.
    """

    def encode(tile: tiling.OverlappingTile) -> Tensor:
        return network.encode(infrared[tile.outer], visible[tile.outer])

    tiles = tiling.overlapping_tiles(infrared.shape, side, REACH)
    kept: dict[int, Tensor] = {}
    gains = infrared.new_ones(1)
    if network.attention is not None:
        rows, columns = map(offset_windows, infrared.shape[2:])
        shares = []
        for index, tile in enumerate(tiles):
            features = encode(tile)
            windows = rows[:, tile.core[1]], columns[:, tile.core[2]]
            shares.append(offset_means(features[tile.inner], *windows))
            if (index + 1) * features.nbytes <= kept_bytes:
                kept[index] = features
        gains = network.attention.gains(torch.stack(shares).sum(dim=0))
    fused = torch.empty_like(infrared)
    for index, tile in enumerate(tiles):
        features = kept.pop(index) if index in kept else encode(tile)
        fused[tile.core] = network.decode(features.mul_(gains))[tile.inner]
    if mend_border:
        _mend_border(network, gains, infrared, visible, fused)
    return fused


def _mend_border(
    network: GRPAFusion, gains: Tensor, infrared: Tensor, visible: Tensor, fused: Tensor
) -> None:
    """Let zero padding move a pixel of `fused` by no more than the sources differ there.

    The loss pads with zeros too, and so asks for the brighter source at the border. Where the
    sources agree there is no such choice, and all that the padding adds is error.
    """
    mode = "reflect" if min(fused.shape[2:]) > REACH else "replicate"
    extended = [functional.pad(x, [REACH] * 4, mode) for x in (infrared, visible)]
    for edge, *sources in zip(
        _edges(fused, REACH), *(_edges(x, 3 * REACH) for x in extended), strict=True
    ):
        clean = network.decode(network.encode(*sources).mul_(gains))
        inside = (..., slice(REACH, -REACH), slice(REACH, -REACH))
        centre, leeway = clean[inside], (sources[0] - sources[1])[inside].abs()
        edge.clamp_(centre - leeway, centre + leeway)


def _edges(x: Tensor, width: int) -> list[Tensor]:
    return [x[..., :width, :], x[..., -width:, :], x[..., :width], x[..., -width:]]
