from itertools import pairwise, product
from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import side_by_side
from fusionmetrics.methods.networks.restormer import Block, conv

# The channels of each level. A level has half the side of the one before.
WIDTHS = {1: 8, 2: 16, 3: 32, 4: 32}
MULTIPLE = 32
TILE = tiling.side_for(channels=64)


class Unit(nn.Module):
    """Global features from a transformer block, merged with local ones from residual layers."""

    def __init__(self, checkpoint: Checkpoint, prefix: str, inputs: int, width: int) -> None:
        super().__init__()

        def layer(name: str, inputs: int, bias: bool = False) -> nn.Conv2d:
            return checkpoint.fill(conv(inputs, width, 3, "reflect", bias=bias), f"{prefix}.{name}")

        self.embed = layer("embed", inputs)
        self.global_features = Block(
            checkpoint, f"{prefix}.GlobalFeature", width, "base", gate_padding="reflect"
        )
        self.residuals = nn.ModuleList(
            nn.Sequential(
                layer(f"LocalFeature.Extraction.{i}.conv.0", width, bias=True),
                nn.ReLU(inplace=True),
                layer(f"LocalFeature.Extraction.{i}.conv.2", width, bias=True),
            )
            for i in range(2)
        )
        self.merge = layer("FFN", 2 * width)

    def forward(self, *maps: Tensor) -> Tensor:
        x = tiling.tiled(lambda *tiles: self.embed(side_by_side(*tiles)), *maps, reach=1, side=TILE)
        return tiling.tiled(self._merge, self.global_features(x), x, reach=5, side=TILE)

    def _merge(self, global_features: Tensor, local: Tensor) -> Tensor:
        for residual in self.residuals:
            local = residual(local).add_(local)
        return self.merge(side_by_side(global_features, local))


class Encoder(nn.Module):
    """One source in, its features at each level out."""

    def __init__(self, checkpoint: Checkpoint, tag: str) -> None:
        super().__init__()
        self.levels = nn.ModuleList([Unit(checkpoint, f"{tag}_en_1", 1, WIDTHS[1])])
        for (n, width), (_, next_width) in pairwise(WIDTHS.items()):
            down = nn.Conv2d(width, width, 3, 2, padding=1, bias=False, padding_mode="reflect")
            unit = Unit(checkpoint, f"{tag}_en_{n + 1}", width, next_width)
            self.levels.append(nn.Sequential(checkpoint.fill(down, f"{tag}_down{n}"), unit))

    def forward(self, x: Tensor) -> list[Tensor]:
        return [x := level(x) for level in self.levels]


class EMMA(nn.Module):
    """Infrared and visible on 0..1 in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.infrared, self.visible = Encoder(checkpoint, "I"), Encoder(checkpoint, "V")
        self.fusers = nn.ModuleList(
            Unit(checkpoint, f"f_{n}", 2 * width, width) for n, width in WIDTHS.items()
        )
        self.bottom = Unit(checkpoint, "de_4", WIDTHS[4], WIDTHS[4])
        self.ups, self.decoders = nn.ModuleList(), nn.ModuleList()
        for n in (3, 2, 1):
            up = nn.ConvTranspose2d(WIDTHS[n + 1], WIDTHS[n], 4, 2, padding=1, bias=False)
            self.ups.append(checkpoint.fill(up, f"up{n + 1}.0"))
            self.decoders.append(Unit(checkpoint, f"de_{n}", 2 * WIDTHS[n], WIDTHS[n]))
        self.last = checkpoint.fill(conv(WIDTHS[1], 1, 3, "reflect", bias=True), "last.0")

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        """The authors' rule for sizes: a window in each corner, the top left one written last."""
        fused = torch.empty_like(a)
        for rows, columns in product(_windows(a.shape[2]), _windows(a.shape[3])):
            fused[..., rows, columns] = self._fuse(a[..., rows, columns], b[..., rows, columns])
        return fused

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        levels = zip(self.fusers, self.infrared(a), self.visible(b), strict=True)
        fused = [fuser(infrared, visible) for fuser, infrared, visible in levels]
        x = self.bottom(fused.pop())
        for up, decoder in zip(self.ups, self.decoders, strict=True):
            x = decoder(up(x).relu_(), fused.pop())
        return self.last(x).sigmoid()


def _windows(length: int) -> list[slice]:
    """The longest multiple of 32 that fits: flush with the end, if need be, then with the start."""
    spare = length % MULTIPLE
    return [slice(spare, length), slice(0, length - spare)] if spare else [slice(0, length)]


def build(weights: Path) -> EMMA:
    return EMMA(read_pytorch("EMMA", weights))
