"""The transformer block of Restormer (Zamir et al., CVPR 2022), which CDDFuse and EMMA build on.

Its attention compares channels over the whole image. The block still runs in tiles, in two passes:
the first adds up those comparisons, and the second applies them.
"""

from typing import Literal, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks import runtime, tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint

HEADS = 8

Padding = Literal["zeros", "reflect"]


def conv(
    inputs: int,
    outputs: int,
    side: int,
    padding: Padding = "zeros",
    groups: int = 1,
    bias: bool = False,
) -> nn.Conv2d:
    """A convolution that keeps the size. Few in these networks have a bias."""
    return nn.Conv2d(
        inputs, outputs, side, padding=side // 2, groups=groups, bias=bias, padding_mode=padding
    )


class ChannelNorm(nn.LayerNorm):
    """Layer normalisation of each pixel of an N×C×H×W map, over its channels."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class Gate(nn.Module):
    """The feed-forward layer: half of its maps, through a GELU, multiply the other half."""

    def __init__(
        self, checkpoint: Checkpoint, prefix: str, channels: int, spatial: nn.Conv2d
    ) -> None:
        super().__init__()
        width = spatial.out_channels // 2
        point = checkpoint.fill(conv(channels, 2 * width, 1), f"{prefix}.project_in")
        checkpoint.fill(spatial, f"{prefix}.dwconv")
        # No group spans the halves, and a GELU on half of a map's channels is ten times slower.
        self.gate, self.passed = (nn.Sequential(_half(point, i), _half(spatial, i)) for i in (0, 1))
        self.out = checkpoint.fill(conv(width, channels, 1), f"{prefix}.project_out")

    def forward(self, x: Tensor) -> Tensor:
        return self.out(functional.gelu(self.gate(x)).mul_(self.passed(x)))


def _half(whole: nn.Conv2d, index: int) -> nn.Conv2d:
    """The layer that makes the first or the second half of the outputs."""
    kernel, groups = whole.weight.chunk(2)[index], max(whole.groups // 2, 1)
    outputs, inputs, side, _ = kernel.shape
    half = conv(inputs * groups, outputs, side, cast(Padding, whole.padding_mode), groups)
    half.weight = nn.Parameter(kernel, requires_grad=False)
    return half


class Block(nn.Module):
    """Attention among channels, then a gated feed-forward layer, each added to its input."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        prefix: str,
        channels: int,
        kind: Literal["restormer", "base"],
        gate_padding: Padding = "zeros",
    ) -> None:
        super().__init__()
        if kind == "restormer":
            names = "qkv", "qkv_dwconv", "project_out", "temperature", "ffn"
            qkv_groups, width, gate_groups = 3 * channels, 2 * channels, 4 * channels
        else:
            names = "qkv1", "qkv2", "proj", "scale", "mlp"
            qkv_groups, width, gate_groups = 1, channels, channels
        *attention, gate = names
        point, spatial, project, temperature = (f"{prefix}.attn.{name}" for name in attention)
        fill = checkpoint.fill

        self.queries_keys_values = nn.Sequential(
            fill(ChannelNorm(channels), f"{prefix}.norm1.body"),
            fill(conv(channels, 3 * channels, 1), point),
            fill(conv(3 * channels, 3 * channels, 3, groups=qkv_groups), spatial),
        )
        self.temperature = checkpoint.parameter(temperature, HEADS, 1, 1)
        self.projection = checkpoint.parameter(f"{project}.weight", channels, channels, 1, 1)
        gate_spatial = conv(2 * width, 2 * width, 3, gate_padding, gate_groups)
        self.feed_forward = nn.Sequential(
            fill(ChannelNorm(channels), f"{prefix}.norm2.body"),
            Gate(checkpoint, f"{prefix}.{gate}", channels, gate_spatial),
        )
        self.tile = tiling.side_for(channels=3 * channels)

    def forward(self, x: Tensor) -> Tensor:
        values, attention = self._attend(x)
        mixing = (self.projection.flatten(1) @ attention)[..., None, None]

        def finish(x: Tensor, values: Tensor) -> Tensor:
            x = functional.conv2d(values, mixing).add_(x)
            return self.feed_forward(x).add_(x)

        return tiling.tiled(finish, x, values, reach=1, side=self.tile)

    def _attend(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The values, and the C×C matrix by which attention mixes their channels."""
        channels = x.shape[1]
        values = runtime.new_map(x, channels, x.shape[2:])
        products, squares = x.new_zeros(channels, channels), x.new_zeros(2 * channels)
        for tile in tiling.overlapping_tiles(x.shape, self.tile, reach=1):
            maps = self.queries_keys_values(x[tile.outer])[tile.inner]
            values[tile.core] = maps[:, 2 * channels :]
            pixels = maps[0, : 2 * channels].permute(1, 2, 0).flatten(0, 1)
            queries, keys = pixels.chunk(2, dim=1)
            products += queries.T @ keys
            squares += pixels.square().sum(0)
        query_lengths, key_lengths = squares.sqrt().clamp_min(1e-12).chunk(2)
        cosines = products / query_lengths[:, None] / key_lengths
        heads = cosines.view(HEADS, -1, HEADS, channels // HEADS).diagonal(0, 0, 2).movedim(-1, 0)
        return values, torch.block_diag(*(self.temperature * heads).softmax(-1))
