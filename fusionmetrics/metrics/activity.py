"""How much the fused image varies from pixel to pixel."""

import math

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue import POSITIVE
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, variant
from fusionmetrics.metrics.literature import KUMAR, SURVEY, VIFB
from fusionmetrics.numerics.elementary import larger
from fusionmetrics.numerics.gradients import strength
from fusionmetrics.numerics.tiles import LARGE, Tile, read, sum_bands, sum_layers
from fusionmetrics.numerics.triple import GreyImage, Triple, Undefined, shared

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


@metric("SF", "Spatial frequency", citation=ESKICIOGLU, range=POSITIVE, min_size=2)
def sf(fused: GreyImage) -> float:
    """Spatial frequency: √((Σ Δrow² + Σ Δcolumn²) / MN) over neighbouring pixels, on 0..255.

    Noise raises it as much as detail does.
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


@metric("AG", "Average gradient", citation=SURVEY, range=POSITIVE, min_size=2)
def ag(fused: GreyImage) -> float:
    """Average gradient: the mean of √((Δrow² + Δcolumn²) / 2), with forward differences.

    The last row and column, which lack one of them, are left out. Noise raises it.
    """
    return _forward_differences(fused)[2] / math.sqrt(2) / _inner_pixels(fused)


@variant(ag, "central", citation=VIFB)
def _ag_central(fused: GreyImage) -> float:
    """Central differences, summed over MN pixels but divided by (M−1)(N−1). VIFB, Tang and the
    GRPAFusion paper use it, and it runs lower."""
    return _central_gradients(fused) / _inner_pixels(fused)


@variant(ag, "central-mean")
def _ag_central_mean(fused: GreyImage) -> float:
    """Central differences, divided by MN. CDDFuse's evaluator does this."""
    return _central_gradients(fused) / fused.pixels.size


@variant(ag, "kumar", citation=KUMAR)
def _ag_kumar(fused: GreyImage) -> float:
    """Without the ½, and differences wrap round the border. From Shreyamsha Kumar's scripts."""
    wrapped = GreyImage(np.pad(fused.pixels, (0, 1), "wrap"))
    return _forward_differences(wrapped)[2] / fused.pixels.size


@metric("EI", "Edge intensity", citation=VIFB, range=POSITIVE, min_size=3)
def ei(fused: GreyImage) -> float:
    """Edge intensity: the mean length of the Sobel gradient, with the border replicated."""
    pixels = fused.pixels
    (total,) = sum_layers(
        pixels.shape, lambda tile: strength(pixels, tile, "replicate")[None], LARGE
    )
    return total / pixels.size


@metric(
    "Qsf",
    "Spatial frequency error",
    citation=ZHENG,
    range=(-1, math.inf),
    direction="zero",
    min_size=2,
)
def qsf(triple: Triple) -> float:
    """The fused image's spatial frequency over that of the sources' larger differences, less 1.

    It uses rows, columns and both diagonals. Below 0 detail was lost; above 0 it was added.
    """
    rows, columns = triple.shape

    def squares(tile: Tile) -> np.ndarray:
        a, b, fused = (read(p.pixels, tile.under_windows(2), "replicate") for p in triple.planes)
        out = np.empty((2, *tile.shape), float32)
        _four_way_squares(a, b, fused, rows - 1 - tile.top, columns - 1 - tile.left, out)
        return out

    achieved, reference = sum_layers(triple.shape, squares, LARGE)
    if reference == 0:
        raise Undefined("both sources are constant")
    return math.sqrt(achieved / reference) - 1


def _spatial_frequency(plane: GreyImage) -> float:
    down, across, _ = _forward_differences(plane)
    return math.sqrt((down + across) / plane.pixels.size)


def _inner_pixels(plane: GreyImage) -> int:
    return math.prod(n - 1 for n in plane.pixels.shape)


@shared
def _forward_differences(plane: GreyImage) -> np.ndarray:
    """Σ Δrow², Σ Δcolumn² and Σ √(Δrow² + Δcolumn²)."""
    return sum_bands(_add_forward_differences, 3, plane.pixels)


@shared
def _central_gradients(plane: GreyImage) -> float:
    return sum_bands(_add_central_gradients, 1, plane.pixels)[0] / math.sqrt(2)


@kernel(fastmath=True)
def _add_forward_differences(pixels: np.ndarray, top: int, bottom: int, sums: np.ndarray) -> None:
    rows, columns = pixels.shape
    downs, acrosses = np.zeros(columns - 1, float32), np.zeros(columns - 1, float32)
    lengths = np.zeros(columns - 1, float32)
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
        sums[0] += (float32(below[-1]) - float32(row[-1])) ** 2
        sums[2] += total * inner
        if (bottom - i) % _FLOAT32_ROWS == 1:
            for j in range(columns - 1):
                sums[0] += downs[j]
                sums[1] += acrosses[j]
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


@kernel(inline=True)
def _squared_steps(patch: np.ndarray, i: int, j: int) -> tuple[float32, ...]:
    here, right, below, diagonal = (
        patch[i, j],
        patch[i, j + 1],
        patch[i + 1, j],
        patch[i + 1, j + 1],
    )
    return (right - here) ** 2, (below - here) ** 2, (diagonal - here) ** 2, (below - right) ** 2


@kernel
def _four_way_squares(
    a: np.ndarray,
    b: np.ndarray,
    fused: np.ndarray,
    last_row: int,
    last_column: int,
    out: np.ndarray,
) -> None:
    for i in range(out.shape[1]):
        for j in range(out.shape[2]):
            slant = float32(math.sqrt(0.5) if (i < last_row) & (j < last_column) else 0)
            f, x, y = _squared_steps(fused, i, j), _squared_steps(a, i, j), _squared_steps(b, i, j)
            out[0, i, j] = f[0] + f[1] + slant * (f[2] + f[3])
            straight = larger(x[0], y[0]) + larger(x[1], y[1])
            out[1, i, j] = straight + slant * (larger(x[2], y[2]) + larger(x[3], y[3]))
