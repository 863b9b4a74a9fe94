from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_tensorflow
from fusionmetrics.methods.networks.layers import normalise_, side_by_side, squash

ROWS = 8  # convolved at a time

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
        for conv in hidden:
            # Normalising cancels a bias, and without one a flat pair gives exact zeros.
            conv.get_parameter("bias").zero_()
        self.hidden = nn.ModuleList(hidden)
        self.lost = [conv.kernel_size[0] - 1 for conv in hidden]

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        x = functional.pad(2 * side_by_side(infrared, visible) - 1, (6, 6, 6, 6), "replicate")
        for conv, lost in zip(self.hidden, self.lost, strict=True):
            x = functional.leaky_relu_(normalise_(_in_strips(conv, x, lost)), 0.2)
        return squash(self.last(x))


def _in_strips(conv: nn.Module, x: Tensor, lost: int) -> Tensor:
    """`conv(x)`, which is smaller by `lost` pixels. At once, PyTorch would hold it twice."""
    height, width = x.shape[2] - lost, x.shape[3] - lost
    result = None
    for top in range(0, height, ROWS):
        strip = conv(x[:, :, top : top + ROWS + lost])
        if result is None:
            result = runtime.new_map(strip, strip.shape[1], (height, width))
        result[:, :, top : top + ROWS] = strip
    assert result is not None
    return result


def build(weights: Path) -> FusionGAN:
    return FusionGAN(read_tensorflow("FusionGAN", weights, FILE_SIZE, LAYERS))
