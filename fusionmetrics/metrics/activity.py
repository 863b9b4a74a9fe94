"""How much the fused image varies from pixel to pixel."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, variant
from fusionmetrics.catalogue.entries import POSITIVE
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import KUMAR, SURVEY, VIFB
from fusionmetrics.numerics.elementary import larger, smaller, so_far
from fusionmetrics.numerics.fusion import Fusion, GreyImage, Sources, Undefined, cached
from fusionmetrics.numerics.gradients import strength
from fusionmetrics.numerics.tiles import LARGE, Tile, read_each, sum_bands, sum_layers

ESKICIOGLU = Citation(
    "Eskicioglu, A. M. and Fisher, P. S.",
    1995,
    "Image quality measures and their performance",
    "IEEE Transactions on Communications",
    "10.1109/26.477498",
)
ZHENG = Citation(
    "Zheng, Y. and Essock, E. A. and Hansen, B. C. and Haun, A. M.",
    2007,
    "A new metric based on extended spatial frequency and its application to DWT based fusion "
    "algorithms",
    "Information Fusion",
    "10.1016/j.inffus.2005.04.003",
)
# Rows summed in float32: exact for 8-bit images, and within 1e-6 for others.
_FLOAT32_ROWS = 64
DIAGONAL_WEIGHT = math.sqrt(0.5)  # in Qsf
_WIDEST = LARGE[1]  # of a tile; at this fixed distance, the compiler sees that rows do not overlap


class _Differences(NamedTuple):
    """Sums over the forward differences of an image."""

    down: float  # Σ Δdown²
    across: float  # Σ Δacross²
    lengths: float  # Σ √(Δdown² + Δacross²)


_DOWN, _ACROSS, _LENGTHS = range(3)


@metric(
    "SF",
    "Spatial frequency",
    citations=[ESKICIOGLU],
    compares_with="nothing",
    range=POSITIVE,
    min_size=2,
)
def sf(fused: GreyImage) -> float:
    """Spatial frequency: the root mean square of the differences between neighbouring pixels.

        SF = √((Σ Δdown² + Σ Δacross²) / MN)
        Δdown = F[i+1, j] − F[i, j]
        Δacross = F[i, j+1] − F[i, j]

    Noise raises it as much as detail does.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.sf(a // 2 + b // 2), 2)
    10.28
    """
    return _spatial_frequency(fused)


@variant(sf, "unit")
def _sf_unit(fused: GreyImage) -> float:
    """Divided by 255, as in the GRPAFusion paper."""
    return _spatial_frequency(fused) / 255


@variant(sf, "differences")
def _sf_differences(fused: GreyImage) -> float:
    """Each sum is divided by its number of differences, not by MN. Tang and CDDFuse do this."""
    down, across, _ = _forward_differences(fused)
    rows, columns = fused.pixels.shape
    return math.sqrt(down / ((rows - 1) * columns) + across / (rows * (columns - 1)))


@metric(
    "AG",
    "Average gradient",
    citations=[SURVEY],
    compares_with="nothing",
    range=POSITIVE,
    min_size=2,
    aliases=("avg",),
)
def ag(fused: GreyImage) -> float:
    """Average gradient: the mean size of the step from a pixel to its next neighbours.

        AG = Σ √((Δdown² + Δacross²) / 2) / ((M − 1)(N − 1))
        Δdown = F[i+1, j] − F[i, j]
        Δacross = F[i, j+1] − F[i, j]

    The last row and column lack one of the differences, and are left out. Noise raises it.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.ag(a // 2 + b // 2), 4)
    4.1764
    """
    return _forward_differences(fused).lengths / math.sqrt(2) / _inner_pixels(fused)


avg = ag


@variant(ag, "central", citations=[VIFB])
def _ag_central(fused: GreyImage) -> float:
    """Central differences, summed over MN pixels but divided by (M−1)(N−1). VIFB, Tang and the
    GRPAFusion paper use it, and it runs lower."""
    return _central_gradients(fused) / _inner_pixels(fused)


@variant(ag, "central-mean")
def _ag_central_mean(fused: GreyImage) -> float:
    """Central differences, divided by MN. CDDFuse's evaluator does this."""
    return _central_gradients(fused) / fused.pixels.size


@variant(ag, "kumar", citations=[KUMAR])
def _ag_kumar(fused: GreyImage) -> float:
    """Without the ½, and differences wrap round the border. From Shreyamsha Kumar's scripts."""
    wrapped = GreyImage(np.pad(fused.pixels, (0, 1), "wrap"))
    return _forward_differences(wrapped).lengths / fused.pixels.size


@metric(
    "EI", "Edge intensity", citations=[VIFB], compares_with="nothing", range=POSITIVE, min_size=3
)
def ei(fused: GreyImage) -> float:
    """Edge intensity: the mean length of the Sobel gradient.

        EI = Σ √(Sx² + Sy²) / MN

    Sx is F correlated with the rows (−1 0 1), (−2 0 2), (−1 0 1), and Sy uses the transpose. The
    border is replicated.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.ei(a // 2 + b // 2), 2)
    28.37
    """
    pixels = fused.pixels
    (total,) = sum_layers(
        pixels.shape, lambda tile: strength(pixels, tile, "replicate")[None], LARGE
    )
    return total / pixels.size


@metric(
    "Qsf",
    "Spatial frequency error",
    citations=[ZHENG],
    stacks="extension",
    range=(-1, math.inf),
    direction="zero",
    min_size=2,
)
def qsf(fusion: Fusion) -> float:
    """Spatial frequency error: how far F is from the sharper source at each pixel.

        Qsf = √(Σ w ΔF² / Σ w max(ΔA², ΔB²)) − 1

    Δ is the difference between two neighbouring pixels. The weight w is 1 along rows and columns,
    and 1/√2 along both diagonals. Below 0 detail was lost, and above 0 it was added.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qsf(a, b, fused=a // 2 + b // 2), 4)
    -0.4959
    """
    reference = _sources_steps(fusion.sources)
    if reference == 0:
        raise Undefined("all sources are constant")
    return math.sqrt(_sum_steps([fusion.fused]) / reference) - 1


@cached
def _sources_steps(sources: Sources) -> float:
    return _sum_steps(sources.images)


def _sum_steps(images: Sequence[GreyImage]) -> float:
    """Σ w max Δ², with the maximum over these images."""
    pixels = [image.pixels for image in images]
    rows, columns = pixels[0].shape

    def squares(tile: Tile) -> np.ndarray:
        patches = read_each(pixels, tile.under_windows(2), "replicate", np.result_type(*pixels))
        earlier = np.empty(len(_Steps._fields) * _WIDEST, float32)
        out = np.empty((1, *tile.shape), float32)
        _largest_steps(patches, rows - 1 - tile.top, columns - 1 - tile.left, earlier, out[0])
        return out

    return sum_layers((rows, columns), squares, LARGE)[0]


def _spatial_frequency(image: GreyImage) -> float:
    down, across, _ = _forward_differences(image)
    return math.sqrt((down + across) / image.pixels.size)


def _inner_pixels(image: GreyImage) -> int:
    return math.prod(n - 1 for n in image.pixels.shape)


@cached
def _forward_differences(image: GreyImage) -> _Differences:
    def add(pixels: np.ndarray, top: int, bottom: int, sums: np.ndarray) -> None:
        room = np.zeros((len(sums), pixels.shape[1] - 1), float32)
        _add_forward_differences(pixels, top, bottom, room, sums)

    return _Differences(*sum_bands(add, 3, image.pixels))


@cached
def _central_gradients(image: GreyImage) -> float:
    return sum_bands(_add_central_gradients, 1, image.pixels)[0] / math.sqrt(2)


@kernel(fastmath=True)
def _add_forward_differences(
    pixels: np.ndarray, top: int, bottom: int, room: np.ndarray, sums: np.ndarray
) -> None:
    rows, columns = pixels.shape
    downs, acrosses, lengths = room[_DOWN], room[_ACROSS], room[_LENGTHS]
    for i in range(top, bottom):
        inner = i + 1 < rows
        row, below = pixels[i], pixels[i + inner]
        for j in range(columns - 1):
            down = (float32(below[j]) - float32(row[j])) ** 2
            across = (float32(row[j + 1]) - float32(row[j])) ** 2
            downs[j] += down
            acrosses[j] += across
            lengths[j] = np.sqrt(down + across)
        total = 0.0  # in its own loop, as a float64 would halve the lanes of the one above
        for j in range(columns - 1):
            total += lengths[j]
        sums[_DOWN] += (float32(below[-1]) - float32(row[-1])) ** 2
        sums[_LENGTHS] += total * inner
        if (bottom - i) % _FLOAT32_ROWS == 1:
            for j in range(columns - 1):
                sums[_DOWN] += downs[j]
                sums[_ACROSS] += acrosses[j]
                downs[j] = acrosses[j] = 0


@kernel(fastmath=True)
def _add_central_gradients(pixels: np.ndarray, top: int, bottom: int, sums: np.ndarray) -> None:
    rows, columns = pixels.shape
    for i in range(top, bottom):
        above, row, below = pixels[i - (i > 0)], pixels[i], pixels[i + (i + 1 < rows)]
        scale = float32(0.5 if 0 < i < rows - 1 else 1)
        lengths = 0.0
        for j in range(columns - 2):
            down = (float32(below[j + 1]) - float32(above[j + 1])) * scale
            across = (float32(row[j + 2]) - float32(row[j])) * float32(0.5)
            lengths += np.sqrt(down * down + across * across)
        for j, inward in ((0, 1), (columns - 1, columns - 2)):
            down = (float32(below[j]) - float32(above[j])) * scale
            lengths += np.sqrt(down * down + (float32(row[j]) - float32(row[inward])) ** 2)
        sums[0] += lengths


class _Steps(NamedTuple):
    """The squared differences within a 2×2 block."""

    across: float32
    down: float32
    falling: float32
    rising: float32


@kernel(inline=True)
def _squared_steps(patch: np.ndarray, i: int, j: int) -> _Steps:
    here, right = float32(patch[i, j]), float32(patch[i, j + 1])
    below, diagonal = float32(patch[i + 1, j]), float32(patch[i + 1, j + 1])
    return _Steps(
        (right - here) ** 2, (below - here) ** 2, (diagonal - here) ** 2, (below - right) ** 2
    )


@kernel(inline=True)
def _keep_largest(x: float32, y: float32, earlier: np.ndarray, j: int, is_first: bool) -> float32:
    earlier[j] = largest = larger(larger(x, y), so_far(earlier[j], is_first))
    return largest


@kernel
def _largest_steps(
    patches: np.ndarray, last_row: int, last_column: int, earlier: np.ndarray, out: np.ndarray
) -> None:
    """The weighted sum, over the four directions, of the largest squared step of any patch."""
    for i in range(out.shape[0]):
        for k in range(0, len(patches), 2):  # two in a pass; an odd one is paired with itself
            first, second = patches[k], patches[smaller(k + 1, len(patches) - 1)]
            for j in range(out.shape[1]):
                x, y = _squared_steps(first, i, j), _squared_steps(second, i, j)
                across = _keep_largest(x.across, y.across, earlier, j, k == 0)
                down = _keep_largest(x.down, y.down, earlier, _WIDEST + j, k == 0)
                falling = _keep_largest(x.falling, y.falling, earlier, 2 * _WIDEST + j, k == 0)
                rising = _keep_largest(x.rising, y.rising, earlier, 3 * _WIDEST + j, k == 0)
                weight = float32(DIAGONAL_WEIGHT if (i < last_row) & (j < last_column) else 0)
                out[i, j] = across + down + weight * (falling + rising)
