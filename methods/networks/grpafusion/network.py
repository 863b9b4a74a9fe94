"""The network: two gradient-residual encoders, pyramid split attention and a decoder.

Equation numbers are the paper's. Tensors are N×C×H×W, and images are on 0..1.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from fusionmetrics.methods.networks.layers import squash

SLOPE = 0.2
SCALES = 4
PYRAMID = ((3, 1), (5, 4), (7, 8), (9, 16))  # kernel size and groups
PYRAMID_REACH = 4
SOBEL = ((1.0, 0.0, -1.0), (2.0, 0.0, -2.0), (1.0, 0.0, -1.0))


def sobel(x: Tensor) -> Tensor:
    """|∂x| + |∂y| of each channel, with zero padding."""
    channels = x.shape[1]
    kernel = x.new_tensor(SOBEL).expand(channels, 1, 3, 3)
    across = functional.conv2d(x, kernel, padding=1, groups=channels)
    down = functional.conv2d(x, kernel.mT, padding=1, groups=channels)
    return across.abs() + down.abs()


class GradientResidualBlock(nn.Module):
    """The multiscale gradient residual (MGR) block, equations 1 to 4."""

    def __init__(self, inputs: int, outputs: int, gradient_residual: bool) -> None:
        super().__init__()
        group = inputs // SCALES
        self.scales = nn.ModuleList(
            nn.Conv2d(group, group, 3, padding=1) for _ in range(SCALES - 1)
        )
        self.structure = nn.Conv2d(inputs, outputs, 1)
        self.coarse = nn.Conv2d(inputs, outputs, 1)
        self.fine = nn.Conv2d(inputs, outputs, 1) if gradient_residual else None

    def forward(self, x: Tensor) -> Tensor:
        first, *groups = x.chunk(SCALES, dim=1)
        maps = [first]
        for convolve, group in zip(self.scales, groups, strict=True):
            chained = group if len(maps) == 1 else group + maps[-1]
            maps.append(functional.leaky_relu_(convolve(chained), SLOPE))
        total = self.structure(torch.cat(maps, dim=1)).add_(self.coarse(x))
        if self.fine is not None:
            total.add_(self.fine(sobel(x)))
        return total.relu_()


def offset_windows(length: int) -> Tensor:
    """9×length: row d weighs by 1/length the positions that a tap at offset d − 4 reads."""
    origins = torch.arange(length) - torch.arange(-PYRAMID_REACH, PYRAMID_REACH + 1)[:, None]
    return ((origins >= 0) & (origins < length)).double() / length


def offset_means(features: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """N×C×9×9: the mean that each tap of a 9×9 kernel sees. Tiles' shares of it add up."""
    count, channels, height, width = features.shape
    by_row = features.permute(0, 2, 3, 1).reshape(count, height, width * channels)
    summed = (rows.to(features).expand(count, -1, -1) @ by_row).unflatten(2, (width, channels))
    return torch.einsum("nywc,xw->ncyx", summed, columns.to(features))


class PyramidAttention(nn.Module):
    """Pyramid split attention (PSA), equations 5 to 7: one gain for each channel.

    Only the spatial means of the pyramid's maps reach the output, and a mean commutes with a
    convolution. So the kernels are applied to `offset_means`, and the maps are never made.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        part = channels // SCALES
        self.pyramid = nn.ModuleList(
            nn.Conv2d(channels, part, size, groups=groups, bias=False) for size, groups in PYRAMID
        )
        self.excite = nn.Sequential(
            nn.Linear(part, part // 16), nn.ReLU(), nn.Linear(part // 16, part), nn.Sigmoid()
        )

    def gains(self, means: Tensor) -> Tensor:
        """N×C×1×1, from the features' `offset_means`."""
        pooled = []
        for convolve, (size, _) in zip(self.pyramid, PYRAMID, strict=True):
            taps = slice(PYRAMID_REACH - size // 2, PYRAMID_REACH + size // 2 + 1)
            pooled.append(convolve(means[:, :, taps, taps]).flatten(1))
        return self.excite(torch.stack(pooled, dim=1)).softmax(dim=1).flatten(1)[..., None, None]

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = map(offset_windows, features.shape[2:])
        return features * self.gains(offset_means(features, rows, columns))


class GRPAFusion(nn.Module):
    """`channels` is the width of the two encoders' joined output, a multiple of 64."""

    def __init__(self, channels: int, gradient_residual: bool = True, psa: bool = True) -> None:
        super().__init__()
        self.channels = channels
        self.infrared = _encoder(channels // 2, gradient_residual)
        self.visible = _encoder(channels // 2, gradient_residual)
        self.attention = PyramidAttention(channels) if psa else None
        widths = (channels, channels // 2, channels // 4, channels // 8, 1)
        self.decoder = nn.ModuleList(nn.Conv2d(a, b, 3, padding=1) for a, b in pairwise(widths))

    def encode(self, infrared: Tensor, visible: Tensor) -> Tensor:
        return torch.cat([self.infrared(infrared), self.visible(visible)], dim=1)

    def decode(self, features: Tensor) -> Tensor:
        *hidden, last = self.decoder
        for convolve in hidden:
            features = functional.leaky_relu_(convolve(features), SLOPE)
        return squash(last(features))

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        features = self.encode(infrared, visible)
        return self.decode(features if self.attention is None else self.attention(features))


def _encoder(outputs: int, gradient_residual: bool) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(1, outputs // 4, 1),
        nn.LeakyReLU(SLOPE, inplace=True),
        GradientResidualBlock(outputs // 4, outputs // 2, gradient_residual),
        GradientResidualBlock(outputs // 2, outputs, gradient_residual),
    )
