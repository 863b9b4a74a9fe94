from pathlib import Path

from torch import Tensor, nn

from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.layers import normalise_, side_by_side

REACH = 8
TILE = tiling.side_for(channels=128)


class Stage(nn.Module):
    """Layers, each a name with its inputs and outputs, of which only the last is normalised."""

    def __init__(self, checkpoint: Checkpoint, stored: bool, *layers: tuple[str, int, int]) -> None:
        super().__init__()
        *plain, (name, inputs, outputs) = layers
        self.reach = len(layers)
        self.convs = nn.Sequential()
        for prefix, *widths in plain:
            self.convs.append(checkpoint.fill(_conv(*widths), f"{prefix}.0"))
            self.convs.append(nn.ReLU(inplace=True))
        last = _conv(inputs, outputs)
        self.stored = stored
        if stored:
            self.convs.append(checkpoint.fill_normalised(last, f"{name}.0", f"{name}.1"))
        else:
            self.convs.append(checkpoint.fill(last, f"{name}.0"))
            self.scale = checkpoint.parameter(f"{name}.1.weight", outputs)
            self.shift = checkpoint.parameter(f"{name}.1.bias", outputs)

    def forward(self, *maps: Tensor) -> Tensor:
        if self.stored:
            return self._convolve(*maps).relu_()
        x = tiling.tiled(self._convolve, *maps, reach=self.reach, side=TILE)
        return normalise_(x, self.scale[:, None, None]).add_(self.shift[:, None, None]).relu_()

    def _convolve(self, *maps: Tensor) -> Tensor:
        return self.convs(side_by_side(*maps))


class TarDAL(nn.Module):
    """Infrared and visible on 0..1 in, one image out.

    Unless the statistics are the `stored` ones, every pixel depends on the whole pair.
    """

    def __init__(self, checkpoint: Checkpoint, stored: bool) -> None:
        super().__init__()
        self.stored = stored
        self.encoder = Stage(checkpoint, stored, ("encoder", 2, 32))
        self.dense = nn.ModuleList(
            Stage(checkpoint, stored, (f"dense.{i}", 32 * (i + 1), 32)) for i in range(3)
        )
        self.merge = Stage(checkpoint, stored, ("fuse.0", 128, 128), ("fuse.1", 128, 64))
        self.decoder = nn.Sequential(
            Stage(checkpoint, stored, ("fuse.2", 64, 32)),
            checkpoint.fill(_conv(32, 1), "fuse.3.0"),
            nn.Tanh(),
        )

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        if self.stored:
            return tiling.tiled(self._fuse, infrared, visible, reach=REACH, side=TILE)
        return self._fuse(infrared, visible)

    def _fuse(self, infrared: Tensor, visible: Tensor) -> Tensor:
        return self.decoder(self.merge(*self._encode(infrared, visible)))

    def _encode(self, infrared: Tensor, visible: Tensor) -> list[Tensor]:
        maps = [self.encoder(infrared, visible)]
        for stage in self.dense:
            maps.append(stage(*maps))
        return maps


def _conv(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


def build(weights: Path) -> TarDAL:
    return TarDAL(read_pytorch("TarDAL", weights), stored=False)


def build_with_stored_statistics(weights: Path) -> TarDAL:
    return TarDAL(read_pytorch("TarDAL", weights), stored=True)
