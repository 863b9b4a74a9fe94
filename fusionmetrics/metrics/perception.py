"""Metrics built on models of human contrast sensitivity."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, quality_map
from fusionmetrics.catalogue.entries import POSITIVE
from fusionmetrics.citations import Citation
from fusionmetrics.numerics.elementary import TINY, larger, smaller
from fusionmetrics.numerics.filters import filter_patch
from fusionmetrics.numerics.fusion import (
    Fusion,
    GreyImage,
    Sources,
    Undefined,
    cached,
    require_varied_images,
    transformed,
)
from fusionmetrics.numerics.gradients import strength
from fusionmetrics.numerics.histograms import stretch
from fusionmetrics.numerics.radial_filter import Gain, RadialFilter
from fusionmetrics.numerics.tiles import Tile, assemble, mean_layers, read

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

# Qcb's contrast sensitivity is a difference of two Gaussians.
QCB_FREQUENCY_DIVISOR = 30
QCB_HIGH_CUTOFF, QCB_LOW_CUTOFF, QCB_LOW_GAIN = 15.387, 1.3456, 0.7622
QCB_BLUR_RADIUS, QCB_BLUR_SIGMAS = 15, (2, 4)
QCB_MASKING_OFFSET = 1e-4

# Qcv's is that of Mannos and Sakrison.
QCV_FREQUENCY_DIVISOR = 8
QCV_GAIN, QCV_OFFSET, QCV_SCALE, QCV_EXPONENT = 2.6, 0.0192, 0.144, 1.1
QCV_BLOCK = 16  # the bands of a RadialFilter hold whole blocks
QCV_SALIENCE_POWER = 5

_OFFSETS = np.arange(-QCB_BLUR_RADIUS, QCB_BLUR_RADIUS + 1)
_NARROW, _WIDE = (
    tuple(np.exp(-0.5 * (_OFFSETS / sigma) ** 2) / (sigma * math.sqrt(math.tau)))
    for sigma in QCB_BLUR_SIGMAS
)


@metric(
    "Qcb",
    "Chen and Blum's perceptual quality",
    citations=[CHEN_BLUM],
    stacks="extension",
    range=(0, 1),
    min_size=3,
)
def qcb(fusion: Fusion) -> float:
    """Chen and Blum's perceptual quality: how much of the sources' visible contrast F keeps.

        Qcb = the mean of (KA² QA + KB² QB) / (KA² + KB²)
        QS = min(KS, KF) / max(KS, KF)
        K = C³ / (C² + 1e-4)
        C = |blur₂(X) / blur₄(X) − 1|
        h(r) = e^(−(r / 15.387)²) − 0.7622 e^(−(r / 1.3456)²),  r = 2 √(u² + v²) / 30

    X is an image stretched to fill 0..255, whose DFT is then multiplied by the eye's sensitivity h.
    u and v are in cycles per image. The blurs are Gaussians of 31×31 with σ = 2 and 4, and a zero
    border. It is NaN if any image is constant.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qcb(a, b, fused=a // 2 + b // 2), 4)
    0.3996
    """
    return mean_layers(fusion.shape, _contrast_kept(fusion))[0]


@quality_map(qcb)
def _qcb_map(fusion: Fusion) -> tuple[np.ndarray, None]:
    return assemble((1, *fusion.shape), _contrast_kept(fusion), float32)[0], None


@metric(
    "Qcv",
    "Chen and Varshney's perceptual error",
    citations=[CHEN_VARSHNEY],
    stacks="published",
    range=POSITIVE,
    direction="lower",
    min_size=3,
)
def qcv(fusion: Fusion) -> float:
    """Chen and Varshney's perceptual error: the visible error where the sources have edges.

        Qcv = Σ (λA DA + λB DB) / Σ (λA + λB), over blocks of 16×16
        λS = Σ gS⁵ over the block
        DS = Σ ES² / 256 over the block
        h(r) = 2.6 (0.0192 + 0.144 r) e^(−(0.144 r)^1.1),  r = 2 √(u² + v²) / 8

    Each image is first stretched to fill 0..255. g is the length of the Sobel gradient with a zero
    border. ES is S − F, with its DFT multiplied by the eye's sensitivity h; u and v are in cycles
    per image. Values run to the hundreds or thousands.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qcv(a, b, fused=a // 2 + b // 2), 2)
    275.01
    """
    stretched = transformed(fusion, stretch)
    saliences = _saliences(stretched.sources)
    if not saliences.any():
        raise Undefined("all sources are constant")
    eye = _eye(fusion.sources, _mannos_sakrison)
    errors = []
    for source in stretched.sources:
        difference = np.subtract(source.pixels, stretched.fused.pixels, dtype=np.int16)
        bands = eye.apply(difference, lambda _, visible: _block_sums(visible, power=2))
        errors.append(np.concatenate(bands))
    return np.sum(saliences * errors) / saliences.sum() / QCV_BLOCK**2


def _difference_of_gaussians(frequency: np.ndarray) -> np.ndarray:
    r = 2 * frequency / QCB_FREQUENCY_DIVISOR
    low = np.exp(-np.minimum((r / QCB_LOW_CUTOFF) ** 2, 100))  # an underflow would be slow
    return np.exp(-((r / QCB_HIGH_CUTOFF) ** 2)) - QCB_LOW_GAIN * low


def _mannos_sakrison(frequency: np.ndarray) -> np.ndarray:
    r = QCV_SCALE * 2 * frequency / QCV_FREQUENCY_DIVISOR
    return QCV_GAIN * (QCV_OFFSET + r) * np.exp(-(r**QCV_EXPONENT))


@cached(bulky=True)
def _eye(sources: Sources, sensitivity: Gain) -> RadialFilter:
    return RadialFilter(sources.shape, sensitivity)


def _contrast_kept(fusion: Fusion) -> Callable[[Tile], np.ndarray]:
    require_varied_images(fusion)
    eye = _eye(fusion.sources, _difference_of_gaussians)
    *sources, fused = (_contrast(image, eye) for image in transformed(fusion, stretch).images)

    def layer(tile: Tile) -> np.ndarray:
        kept, salience = np.zeros((2, *tile.shape))
        for source in sources:
            _add_contrast_kept(source, fused, tile.top, tile.left, kept, salience)
        return np.divide(kept, salience, out=kept)[None]

    return layer


@cached(bulky=True)
def _contrast(image: GreyImage, eye: RadialFilter) -> np.ndarray:
    visible = np.empty(image.pixels.shape)
    eye.apply(image.pixels, visible.__setitem__)

    def contrast(tile: Tile) -> np.ndarray:
        patch = read(visible, tile.grown(QCB_BLUR_RADIUS), "zero", np.float64)
        narrow = filter_patch(patch, _NARROW)
        _masked_contrast(narrow.ravel(), filter_patch(patch, _WIDE).ravel())
        return narrow

    return assemble(visible.shape, contrast, np.float64)


@cached
def _saliences(sources: Sources) -> np.ndarray:
    shape = sources.shape
    edges = (assemble(shape, partial(strength, s.pixels, border="zero"), float32) for s in sources)
    return np.array([_block_sums(strengths, QCV_SALIENCE_POWER) for strengths in edges])


def _block_sums(values: np.ndarray, power: int) -> np.ndarray:
    """Σ values^power over each block, for a power of up to `QCV_SALIENCE_POWER`."""
    out = np.zeros([-(-n // QCV_BLOCK) for n in values.shape])
    _add_block_powers(values, power, np.zeros(values.shape[1]), out)
    return out


@kernel
def _add_block_powers(values: np.ndarray, power: int, columns: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(values)):
        for j in range(len(columns)):
            term = 1.0
            for k in range(QCV_SALIENCE_POWER):  # a fixed count lets the outer loop vectorise
                term *= values[i, j] if k < power else 1
            columns[j] += term
        if (i + 1) % QCV_BLOCK == 0 or i + 1 == len(values):
            for j in range(len(columns)):
                out[i // QCV_BLOCK, j // QCV_BLOCK] += columns[j]
                columns[j] = 0


@kernel
def _masked_contrast(narrow: np.ndarray, wide: np.ndarray) -> None:
    """Replaces `narrow`."""
    for j in range(len(narrow)):
        contrast = abs(narrow[j] / wide[j] - 1) if wide[j] != 0 else 0.0
        narrow[j] = contrast**3 / (contrast**2 + QCB_MASKING_OFFSET)


@kernel(inline=True)
def _ratio(x: float, y: float) -> float:
    return smaller(x, y) / larger(x, y) if x != y else 1.0


@kernel
def _add_contrast_kept(
    source: np.ndarray,
    fused: np.ndarray,
    top: int,
    left: int,
    kept: np.ndarray,
    salience: np.ndarray,
) -> None:
    for i in range(kept.shape[0]):
        s, f = source[top + i, left:], fused[top + i, left:]
        for j in range(kept.shape[1]):
            weight = s[j] * s[j] + TINY
            kept[i, j] += weight * _ratio(s[j], f[j])
            salience[i, j] += weight
