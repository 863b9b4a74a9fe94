from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import leaky, side_by_side

REACH = 4  # of one stage
FEATURES = 32
TILE = tiling.side_for(channels=2 * FEATURES)


class Stage(nn.Module):
    """Layers on maps of one size. They can be tiled, which the resizing between stages cannot."""

    def __init__(self, layers: nn.Sequential) -> None:
        super().__init__()
        self.layers = layers

    def forward(self, *maps: Tensor) -> Tensor:
        return tiling.tiled(
            lambda *tiles: self.layers(side_by_side(*tiles)), *maps, reach=REACH, side=TILE
        )


class SAGE(nn.Module):
    """Infrared and visible on 0..1 in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def unit(name: str, index: int, inputs: int, side: int) -> nn.Sequential:
            conv = nn.Conv2d(inputs, FEATURES, side, padding=side // 2)
            folded = checkpoint.fill_normalised(conv, f"{name}.{index}", f"{name}.{index + 1}")
            return leaky([folded], 0.01)

        def module(n: int) -> nn.Sequential:
            inputs = {0: 2 if n == 1 else FEATURES, 3: FEATURES, 6: FEATURES}
            return nn.Sequential(*(unit(f"module{n}", *each, 3) for each in inputs.items()))

        def join(n: int) -> nn.Sequential:
            return unit(f"adjust_channels{n}", 0, 2 * FEATURES, 1)

        last = checkpoint.fill(nn.Conv2d(FEATURES, 1, 3, padding=1), "final_decoder.0")
        self.down1, self.down2, self.bottom = (Stage(module(n)) for n in (1, 2, 3))
        self.up2 = Stage(nn.Sequential(join(4), module(4)))
        self.up1 = Stage(nn.Sequential(join(5), module(5), last))

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        x1 = self.down1(visible, infrared)
        x2 = self.down2(functional.max_pool2d(x1, 2))
        x3 = self.bottom(functional.max_pool2d(x2, 2))
        x4 = self.up2(_resized(x3, x2), x2)
        return self.up1(_resized(x4, x1), x1).tanh()


def _resized(x: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(x, like.shape[2:], mode="bilinear")


def build(weights: Path) -> SAGE:
    return SAGE(read_pytorch("SAGE", weights))
