"""Metrics built on models of human contrast sensitivity."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.catalogue import POSITIVE
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, quality_map
from fusionmetrics.numerics.elementary import larger, smaller
from fusionmetrics.numerics.filters import filter_patch
from fusionmetrics.numerics.gradients import strength
from fusionmetrics.numerics.histograms import stretch
from fusionmetrics.numerics.tiles import Tile, assemble, read, spans, sum_layers
from fusionmetrics.numerics.triple import (
    Sources,
    Triple,
    Undefined,
    require_variation,
    reusable,
    shared,
    transformed,
)

CHEN_BLUM = Citation(
    "Chen, Y. and Blum, R. S.",
    2009,
    "A new automated quality assessment algorithm for image fusion",
    "Image and Vision Computing",
    "10.1016/j.imavis.2007.12.002",
)
CHEN_VARSHNEY = Citation(
    "Chen, H. and Varshney, P. K.",
    2007,
    "A human perception inspired quality metric for image fusion based on regional information",
    "Information Fusion",
    "10.1016/j.inffus.2005.10.001",
)
Sensitivity = Callable[[np.ndarray], np.ndarray]

_REACH = 15
_NARROW, _WIDE = (
    tuple(
        np.exp(-0.5 * (np.arange(-_REACH, _REACH + 1) / sigma) ** 2) / (sigma * math.sqrt(math.tau))
    )
    for sigma in (2, 4)
)
_BLOCK = 16
_BAND = 4 * _BLOCK  # rows transformed at a time
_NO_GAIN = 1e-15  # below the rounding errors of the FFT


@metric("Qcb", "Chen and Blum's perceptual quality", citation=CHEN_BLUM, range=(0, 1), min_size=3)
def qcb(triple: Triple) -> float:
    """How much of the sources' visible local contrast is kept, weighted by its salience.

    The images are stretched to 0..255 and filtered by a contrast sensitivity function first.
    """
    return sum_layers(triple.shape, _contrast_kept(triple))[0] / triple.fused.pixels.size


@quality_map(qcb)
def _qcb_map(triple: Triple) -> tuple[np.ndarray, None]:
    return assemble((1, *triple.shape), _contrast_kept(triple), float32)[0], None


@metric(
    "Qcv",
    "Chen and Varshney's perceptual error",
    citation=CHEN_VARSHNEY,
    range=POSITIVE,
    direction="lower",
    min_size=3,
)
def qcv(triple: Triple) -> float:
    """The visible squared error in 16×16 blocks, weighted by the sources' edge strength.

    The images are stretched to 0..255 first. Values run to the hundreds or thousands.
    """
    stretched = transformed(triple, stretch)
    saliences = _saliences(stretched.sources)
    if not saliences.any():
        raise Undefined("both sources are constant")
    gains = _gains(triple.sources, _mannos_sakrison)
    errors = []
    for source in stretched.sources:
        difference = np.subtract(source.pixels, stretched.fused.pixels, dtype=np.int16)
        bands = _filtered(difference, gains, lambda _, visible: _block_sums(visible, 2))
        errors.append(np.concatenate(bands))
    return np.sum(saliences * errors) / saliences.sum() / _BLOCK**2


def _difference_of_gaussians(frequency: np.ndarray) -> np.ndarray:
    r = 2 * frequency / 30
    return np.exp(-((r / 15.387) ** 2)) - 0.7622 * np.exp(-np.minimum((r / 1.3456) ** 2, 100))


def _mannos_sakrison(frequency: np.ndarray) -> np.ndarray:
    r = 0.144 * 2 * frequency / 8
    return 2.6 * (0.0192 + r) * np.exp(-(r**1.1))


@reusable
def _gains(sources: Sources, sensitivity: Sensitivity) -> np.ndarray:
    """The sensitivity at each bin of a real 2-D DFT, up to the last column that the eye can see.

    Frequencies are in cycles per image, so a large image has many columns that need no work.
    """
    rows, columns = sources.a.pixels.shape
    last = np.flatnonzero(sensitivity(np.arange(columns // 2 + 1.0)) > _NO_GAIN)[-1]
    u, v = np.ogrid[: rows // 2 + 1.0, : last + 1.0]
    upper = sensitivity(np.sqrt(u * u + v * v))
    return np.concatenate([upper, upper[(rows - 1) // 2 : 0 : -1]])


def _filtered(
    pixels: np.ndarray, gains: np.ndarray, use: Callable[[slice, np.ndarray], Any]
) -> list[Any]:
    """`use(rows, values)` for each band of the filtered image, while it is in cache."""
    from scipy import fft

    bands = [slice(top, top + rows) for top, rows in spans(len(pixels), _BAND, _BLOCK)]
    spectrum = np.empty(gains.shape, complex)

    def transform(band: slice) -> None:
        spectrum[band] = fft.rfft(pixels[band].astype(np.float64))[:, : gains.shape[1]]

    thread_map(transform, bands)
    with fft.set_workers(thread_count()):
        spectrum = fft.fft(spectrum, axis=0, overwrite_x=True)
        spectrum *= gains
        spectrum = fft.ifft(spectrum, axis=0, overwrite_x=True)
    return thread_map(lambda band: use(band, fft.irfft(spectrum[band], pixels.shape[1])), bands)


def _contrast_kept(triple: Triple) -> Callable[[Tile], np.ndarray]:
    require_variation(triple)
    stretched = transformed(triple, stretch)
    gains = _gains(triple.sources, _difference_of_gaussians)
    a, b = (
        stretched.sources.keep((_contrast, source), partial(_contrast, source.pixels, gains))
        for source in stretched.sources
    )
    fused = _contrast(stretched.fused.pixels, gains)

    def layer(tile: Tile) -> np.ndarray:
        out = np.empty((1, *tile.shape), float32)
        _compare_contrasts(a, b, fused, tile.top, tile.left, out[0])
        return out

    return layer


def _contrast(pixels: np.ndarray, gains: np.ndarray) -> np.ndarray:
    visible = np.empty(pixels.shape)
    _filtered(pixels, gains, visible.__setitem__)

    def contrast(tile: Tile) -> np.ndarray:
        patch = read(visible, tile.grown(_REACH), "zero", np.float64)
        narrow = filter_patch(patch, _NARROW)
        _masked_contrast(narrow.ravel(), filter_patch(patch, _WIDE).ravel())
        return narrow

    return assemble(pixels.shape, contrast, np.float64)


@shared
def _saliences(sources: Sources) -> np.ndarray:
    shape = sources.a.pixels.shape
    edges = (assemble(shape, partial(strength, s.pixels, border="zero"), float32) for s in sources)
    return np.array([_block_sums(strengths, 5) for strengths in edges])


def _block_sums(values: np.ndarray, power: int) -> np.ndarray:
    out = np.zeros([-(-n // _BLOCK) for n in values.shape])
    _add_block_powers(values, power == 5, np.zeros(values.shape[1]), out)
    return out


@kernel
def _add_block_powers(
    values: np.ndarray, fifth: bool, columns: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(values)):
        for j in range(len(columns)):
            x = np.float64(values[i, j])
            columns[j] += x * x * x * x * x if fifth else x * x
        if (i + 1) % _BLOCK == 0 or i + 1 == len(values):
            for j in range(len(columns)):
                out[i // _BLOCK, j // _BLOCK] += columns[j]
                columns[j] = 0


@kernel
def _masked_contrast(narrow: np.ndarray, wide: np.ndarray) -> None:
    """Replaces `narrow`."""
    for j in range(len(narrow)):
        contrast = abs(narrow[j] / wide[j] - 1) if wide[j] != 0 else 0.0
        narrow[j] = contrast**3 / (contrast**2 + 1e-4)


@kernel(inline=True)
def _ratio(x: float, y: float) -> float:
    return smaller(x, y) / larger(x, y) if x != y else 1.0


@kernel
def _compare_contrasts(
    first: np.ndarray, second: np.ndarray, fused: np.ndarray, top: int, left: int, out: np.ndarray
) -> None:
    for i in range(out.shape[0]):
        a, b, f = first[top + i, left:], second[top + i, left:], fused[top + i, left:]
        for j in range(out.shape[1]):
            salience = a[j] * a[j] + b[j] * b[j]
            share = a[j] * a[j] / salience if salience > 0 else 0.5
            out[i, j] = share * _ratio(a[j], f[j]) + (1 - share) * _ratio(b[j], f[j])
