"""Transformer blocks over 8×8 windows.

A map is a tensor of H·W tokens. Windows do not overlap, so a block updates the map in place, a
few windows at a time, and its intermediates stay in the processor's cache.
"""

from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics._support.threads import thread_map
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.checkpoints import Checkpoint

FEATURES = 60
HEADS = 6
WINDOW = 8
TOKENS = WINDOW * WINDOW


class Windows(NamedTuple):
    """A batch of windows: where their tokens lie, and what to add to their scores."""

    tokens: Tensor
    mask: Tensor | None


def cut_windows(height: int, width: int, shift: int, device: torch.device) -> list[Windows]:
    def cut(grid: Tensor) -> Tensor:
        blocks = grid.roll((-shift, -shift), (0, 1)).view(-1, WINDOW, width // WINDOW, WINDOW)
        return blocks.transpose(1, 2).reshape(-1, TOKENS)

    rows = torch.arange(height)[:, None]
    columns = torch.arange(width)
    tokens = cut(rows * width + columns)
    # The shift wraps the first rows and columns round to the far side, where they are strangers.
    bands = cut(2 * (rows < shift) + (columns < shift))
    mixed = (bands != bands[:, :1]).any(dim=1)

    batch = 32 if device.type == "cpu" else 4096
    windows = [Windows(part.flatten().to(device), None) for part in tokens[~mixed].split(batch)]
    for part, band in zip(tokens[mixed].split(batch), bands[mixed].split(batch), strict=True):
        strangers = band[:, None, :, None] != band[:, None, None, :]
        windows.append(Windows(part.flatten().to(device), -100.0 * strangers.to(device)))
    return [batch for batch in windows if len(batch.tokens)]


class TokenLinear(nn.Conv2d):
    """A linear map of N×C tokens as a 1×1 convolution, which the runtime makes quicker."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__(linear.in_features, linear.out_features, 1)
        self.weight, self.bias = nn.Parameter(linear.weight[..., None, None]), linear.bias

    def forward(self, tokens: Tensor) -> Tensor:
        row = super().forward(tokens[None, None].permute(0, 3, 1, 2))
        return row.permute(0, 2, 3, 1)[0, 0]


class Stream(nn.Module):
    """One stream's half of a block: attention, then a two-layer perceptron."""

    def __init__(self, checkpoint: Checkpoint, block: str, suffix: str) -> None:
        super().__init__()

        def linear(name: str, inputs: int, outputs: int) -> nn.Module:
            return TokenLinear(checkpoint.fill(nn.Linear(inputs, outputs), f"{block}.{name}"))

        attention = f"attn{suffix}"
        self.norm = checkpoint.fill(nn.LayerNorm(FEATURES), f"{block}.norm1{suffix}")
        projections = {"q": 1, "kv": 2} if suffix else {"qkv": 3}
        self.projections = nn.ModuleList(
            linear(f"{attention}.{name}", FEATURES, count * FEATURES)
            for name, count in projections.items()
        )
        self.join = linear(f"{attention}.proj", FEATURES, FEATURES)
        self.perceptron = nn.Sequential(
            checkpoint.fill(nn.LayerNorm(FEATURES), f"{block}.norm2{suffix}"),
            linear(f"mlp{suffix}.fc1", FEATURES, 2 * FEATURES),
            nn.GELU(),
            linear(f"mlp{suffix}.fc2", 2 * FEATURES, FEATURES),
        )
        offsets = 2 * WINDOW - 1
        table = checkpoint.parameter(
            f"{block}.{attention}.relative_position_bias_table", offsets**2, HEADS
        )
        place = offsets * (torch.arange(TOKENS) // WINDOW) + torch.arange(TOKENS) % WINDOW
        bias = table[place[:, None] - place + offsets**2 // 2]
        self.position_bias = nn.Parameter(bias.permute(2, 0, 1).contiguous())

    def forward(self, x: Tensor, normed: list[Tensor], mask: Tensor | None) -> Tensor:
        """`normed` holds this stream's normalised tokens and, in a cross block, the other's."""
        q, k, v = (
            part.view(-1, TOKENS, HEADS, FEATURES // HEADS).transpose(1, 2)
            for project, tokens in zip(self.projections, normed, strict=True)
            for part in project(tokens).split(FEATURES, dim=1)
        )
        bias = self.position_bias[None] if mask is None else self.position_bias + mask
        heads = functional.scaled_dot_product_attention(q, k, v, bias)
        x = self.join(heads.transpose(1, 2).reshape(-1, FEATURES)).add_(x)
        return self.perceptron(x).add_(x)


class Blocks(nn.Module):
    """Self-attention blocks on one map or, with `cross`, cross-attention blocks on two."""

    def __init__(self, checkpoint: Checkpoint, group: str, count: int, cross: bool = False) -> None:
        super().__init__()
        suffixes = ("_A", "_B") if cross else ("",)
        self.blocks = [
            [Stream(checkpoint, f"{group}.blocks.{i}", suffix) for suffix in suffixes]
            for i in range(count)
        ]
        self.streams = nn.ModuleList(stream for block in self.blocks for stream in block)

    def forward(self, layouts: list[list[Windows]], *maps: Tensor) -> None:
        """`layouts` holds the plain and the shifted windows, which the blocks use in turn."""
        # Each step is too small for PyTorch's threads to gain from, so ours share out the batches.
        shares = torch.get_num_threads() if maps[0].is_cpu else 1
        for index, streams in enumerate(self.blocks):
            batches = layouts[index % 2]
            thread_map(partial(_update, streams, maps), (batches[i::shares] for i in range(shares)))


def _update(streams: list[Stream], maps: tuple[Tensor, ...], batches: list[Windows]) -> None:
    with runtime.inference(maps[0].device):  # PyTorch's modes belong to a thread
        for tokens, mask in batches:
            inputs = [tokens_map.index_select(0, tokens) for tokens_map in maps]
            normed = [stream.norm(x) for stream, x in zip(streams, inputs, strict=True)]
            for stream, x, target in zip(streams, inputs, maps, strict=True):
                target.index_copy_(0, tokens, stream(x, normed, mask))
                normed.reverse()
