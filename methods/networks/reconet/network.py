from pathlib import Path

from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import side_by_side

ROUNDS = 3
REACH = 5  # of one round
TILE = tiling.side_for(channels=192)


class ReCoNet(nn.Module):
    """Infrared and visible on 0..1 in, one image out."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()

        def conv(name: str, inputs: int, outputs: int, dilation: int = 1) -> nn.Module:
            layer = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)
            return checkpoint.fill_normalised(layer, f"{name}.0", f"{name}.1")

        self.attention = nn.ModuleList(
            checkpoint.fill(nn.Conv2d(2, 1, 3, padding=1, bias=False), f"att_{source}_conv")
            for source in "ab"
        )
        self.dilated = nn.ModuleList(conv(f"dil_conv_{d}", 3, 64, d) for d in (1, 2, 3))
        self.merge = conv("fus_conv", 192, 1)

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        fused = infrared.maximum(visible)
        for _ in range(ROUNDS):
            fused = tiling.tiled(self._correct, fused, infrared, visible, reach=REACH, side=TILE)
        return fused

    def _correct(self, fused: Tensor, *sources: Tensor) -> Tensor:
        a, b = (
            source * attend(side_by_side(source.maximum(fused), (source + fused) / 2)).sigmoid()
            for source, attend in zip(sources, self.attention, strict=True)
        )
        x = side_by_side(a, fused, b)
        return self.merge(side_by_side(*(conv(x).relu_() for conv in self.dilated))).tanh()


def build(weights: Path) -> ReCoNet:
    return ReCoNet(read_pytorch("ReCoNet", weights))
