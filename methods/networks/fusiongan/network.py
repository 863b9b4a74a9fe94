from pathlib import Path
from typing import cast

from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_tensorflow
from fusionmetrics.methods.networks.layers import normalise_, side_by_side, squash

ROWS = 32  # convolved at a time

# The generator's place in the authors' file, from its index: byte offset and kernel shape.
FILE_SIZE = 5_305_616
LAYERS = {
    "layer1": (1_601_416, (5, 5, 2, 256)),
    "layer2": (1_656_712, (5, 5, 256, 128)),
    "layer3": (4_935_560, (3, 3, 128, 64)),
    "layer4": (5_231_496, (3, 3, 64, 32)),
    "layer5": (5_305_480, (1, 1, 32, 1)),
}


class FusionGAN(nn.Module):
    """Infrared and visible on 0..1 in, one image out. Every pixel depends on the whole pair."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        *hidden, self.last = (
            checkpoint.fill(nn.Conv2d(inputs, outputs, size), name)
            for name, (_, (size, _, inputs, outputs)) in LAYERS.items()
        )
        self.hidden = nn.ModuleList(hidden)

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        x = functional.pad(2 * side_by_side(infrared, visible) - 1, (6, 6, 6, 6), "replicate")
        for conv in self.hidden:
            x = functional.leaky_relu_(normalise_(_convolve(cast(nn.Conv2d, conv), x)), 0.2)
        return squash(self.last(x))


def _convolve(conv: nn.Conv2d, x: Tensor) -> Tensor:
    """`conv(x)` in strips: on a whole map, PyTorch holds a second copy of the result."""
    lost = conv.kernel_size[0] - 1
    height, width = x.shape[2] - lost, x.shape[3] - lost
    result = x.new_empty(1, height, width, conv.out_channels).permute(0, 3, 1, 2)
    for top in range(0, height, ROWS):
        result[:, :, top : top + ROWS] = conv(x[:, :, top : top + ROWS + lost])
    return result


def build(weights: Path) -> FusionGAN:
    return FusionGAN(read_tensorflow("FusionGAN", weights, FILE_SIZE, LAYERS))
