from pathlib import Path

from torch import Tensor, nn

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks import tiling
from fusionmetrics.methods.networks.checkpoints import Checkpoint, read_pytorch
from fusionmetrics.methods.networks.didfuse.method import decoder_beside
from fusionmetrics.methods.networks.layers import side_by_side

REACH = 6
TILE = tiling.side_for(channels=128)


def _layer(
    checkpoint: Checkpoint, number: int, inputs: int, outputs: int, activation: nn.Module
) -> nn.Module:
    # The first and last layers reflect, and their padding takes up the index 0.
    reflects = number in (1, 7)
    names = [f"cov{number}.cov{number}.{reflects + index}" for index in range(3)]
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, padding_mode="reflect" if reflects else "zeros")
    return nn.Sequential(
        checkpoint.fill_normalised(conv, names[0], names[1]), checkpoint.fill(activation, names[2])
    )


class DIDFuse(nn.Module):
    """Two images on 0..1 in, one out."""

    def __init__(self, encoder: Checkpoint, decoder: Checkpoint) -> None:
        super().__init__()
        self.first = _layer(encoder, 1, 1, 64, nn.PReLU())
        self.second = _layer(encoder, 2, 64, 64, nn.PReLU())
        self.background = _layer(encoder, 3, 64, 64, nn.Tanh())
        self.detail = _layer(encoder, 4, 64, 64, nn.Tanh())
        self.fifth = _layer(decoder, 5, 128, 64, nn.PReLU())
        self.sixth = _layer(decoder, 6, 128, 64, nn.PReLU())
        self.last = _layer(decoder, 7, 128, 1, nn.Sigmoid())

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        return tiling.tiled(self._fuse, a, b, reach=REACH, side=TILE)

    def _fuse(self, a: Tensor, b: Tensor) -> Tensor:
        first, second, background, detail = map(Tensor.add_, self._encode(a), self._encode(b))
        x = self.fifth(side_by_side(background, detail))
        x = self.sixth(side_by_side(x, second))
        return self.last(side_by_side(x, first))

    def _encode(self, image: Tensor) -> list[Tensor]:
        first = self.first(image)
        second = self.second(first)
        return [first, second, self.background(second), self.detail(second)]


def build(weights: Path) -> DIDFuse:
    decoder = decoder_beside(weights)
    if not decoder.is_file():
        raise InputError(f"DIDFuse needs the decoder's weights too. Save them as {decoder}.")
    return DIDFuse(*(read_pytorch("DIDFuse", half, entry="weight") for half in (weights, decoder)))
