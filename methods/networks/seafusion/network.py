from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import leaky, side_by_side, squash

REACH = 9
TILE = tiling.side_for(channels=96)
SLOPE = 0.2


class GradientResidualDenseBlock(nn.Module):
    def __init__(self, checkpoint: Checkpoint, prefix: str, inputs: int, outputs: int) -> None:
        super().__init__()

        def conv(name: str, inputs: int, outputs: int, size: int) -> nn.Module:
            layer = nn.Conv2d(inputs, outputs, size, padding=size // 2)
            return checkpoint.fill(layer, f"{prefix}.{name}.conv")

        def gradient(name: str) -> nn.Module:
            """It began as a Sobel filter, but was trained."""
            layer = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False)
            return checkpoint.fill(layer, f"{prefix}.sobelconv.{name}")

        self.first = leaky([conv("dense.conv1", inputs, inputs, 3)], SLOPE)
        self.second = leaky([conv("dense.conv2", 2 * inputs, inputs, 3)], SLOPE)
        self.main = conv("convdown", 3 * inputs, outputs, 1)
        self.across, self.down = gradient("convx"), gradient("convy")
        self.residual = conv("convup", inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        dense = side_by_side(x, self.first(x))
        dense = side_by_side(dense, self.second(dense))
        gradients = self.across(x).abs_().add_(self.down(x).abs_())
        return functional.leaky_relu_(self.main(dense).add_(self.residual(gradients)), 0.1)


class SeAFusion(nn.Module):
    """Infrared and visible on 0..1 in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def conv(name: str, inputs: int, outputs: int) -> nn.Module:
            return checkpoint.fill(nn.Conv2d(inputs, outputs, 3, padding=1), f"{name}.conv")

        def encoder(source: str) -> nn.Module:
            return nn.Sequential(
                leaky([conv(f"{source}_conv", 1, 16)], SLOPE),
                GradientResidualDenseBlock(checkpoint, f"{source}_rgbd1", 16, 32),
                GradientResidualDenseBlock(checkpoint, f"{source}_rgbd2", 32, 48),
            )

        self.infrared, self.visible = encoder("inf"), encoder("vis")
        # The file also holds a batch normalisation for each, which the authors never apply.
        hidden = conv("decode4", 96, 64), conv("decode3", 64, 32), conv("decode2", 32, 16)
        self.decoder = leaky(hidden, SLOPE).append(conv("decode1", 16, 1))

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        return tiling.tiled(self._fuse, infrared, visible, reach=REACH, side=TILE)

    def _fuse(self, infrared: Tensor, visible: Tensor) -> Tensor:
        return squash(self.decoder(side_by_side(self.visible(visible), self.infrared(infrared))))


def build(weights: Path) -> SeAFusion:
    return SeAFusion(read_pytorch("SeAFusion", weights))
