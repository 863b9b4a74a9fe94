from pathlib import Path

import torch
from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import side_by_side

CODES = 256  # the first half is low-rank, the second sparse
STEPS = 4
REACH = 2 * STEPS + 3
TILE = tiling.side_for(channels=CODES)


def _conv(checkpoint: Checkpoint, name: str, inputs: int, outputs: int) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect")
    return checkpoint.fill(conv, f"{name}.conv2d")


class Decomposition(nn.Module):
    """An image's base and salient parts, from codes found by iterative soft thresholding."""

    def __init__(self, checkpoint: Checkpoint, prefix: str, source: str) -> None:
        super().__init__()
        blocks = [f"{prefix}.lrrblock{i}" for i in range(STEPS)]
        self.first = _conv(checkpoint, f"{prefix}.conv_W00", 1, CODES)
        self.decode = nn.ModuleList(_conv(checkpoint, f"{b}.conv_Wdz", CODES, 1) for b in blocks)
        self.encode = nn.ModuleList(_conv(checkpoint, f"{b}.conv_Wdtz", 1, CODES) for b in blocks)
        self.threshold = checkpoint.parameter(f"{prefix}.lamj", 1, CODES)
        self.decay = checkpoint.parameter(f"{prefix}.lamz", 1, 1)
        self.base = _conv(checkpoint, f"decoder.conv_ReZ{source}", CODES // 2, 1)
        self.salient = _conv(checkpoint, f"decoder.conv_ReU{source}", CODES // 2, 1)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        codes = self.first(image)
        signs = torch.empty_like(codes)  # used again, since fresh memory is slow
        self._shrink(codes, signs)
        for decode, encode in zip(self.decode, self.encode, strict=True):
            torch.addcmul(encode(image - decode(codes)), codes, self.decay, out=codes)
            self._shrink(codes, signs)
        low_rank, sparse = codes.chunk(2, dim=1)
        return self.base(low_rank), self.salient(sparse)

    def _shrink(self, codes: Tensor, signs: Tensor) -> None:
        # One of the trained thresholds is negative, which rules out the usual shortcuts.
        torch.sign(codes, out=signs)
        codes.abs_().sub_(self.threshold[..., None, None]).relu_().mul_(signs)


class LRRNet(nn.Module):
    """Infrared and visible on 0..1 in, one image of no fixed scale out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.infrared = Decomposition(checkpoint, "get_ls1", "x")
        self.visible = Decomposition(checkpoint, "get_ls2", "y")
        self.base = _conv(checkpoint, "decoder.conv_ReL", 2, 1)
        self.salient = _conv(checkpoint, "decoder.conv_ReH", 2, 1)

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        sources = _stretch(infrared), _stretch(visible)
        return tiling.tiled(self._fuse, *sources, reach=REACH, side=TILE)

    def _fuse(self, infrared: Tensor, visible: Tensor) -> Tensor:
        bases, salients = zip(self.infrared(infrared), self.visible(visible), strict=True)
        return self.base(side_by_side(*bases)) + self.salient(side_by_side(*salients))


def _stretch(image: Tensor) -> Tensor:
    # The authors add 1e-5 to a spread on 0..255.
    return (image - image.min()) / (image.max() - image.min() + 1e-5 / 255)


def build(weights: Path) -> LRRNet:
    return LRRNet(read_pytorch("LRRNet", weights))
