"""How much of the sources' edge strength and direction the fused image keeps."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.citations import Citation
from fusionmetrics.declaring import metric, quality_map, variant
from fusionmetrics.metrics.literature import KUMAR, LIU, PETROVIC, VIFB
from fusionmetrics.numerics.borders import Border
from fusionmetrics.numerics.elementary import ONE, TWO, ZERO, larger, sigmoid_divisor, smaller
from fusionmetrics.numerics.gradients import polar
from fusionmetrics.numerics.tiles import LARGE, Tile, assemble, sum_layers
from fusionmetrics.numerics.triple import Triple, Undefined, shared

XYDEAS = Citation(
    "Xydeas, C. S. and Petrović, V.",
    2000,
    "Objective image fusion performance measure",
    "Electronics Letters",
    "10.1049/el:20000267",
)
_PER_RIGHT_ANGLE = float32(2 / math.pi)
_LIU_ZERO = 1e-5
# The layers of Petrović's account of where the sources' edges went.
_WEIGHT, _KEPT, _LOST, _LOST_AT_ARTEFACTS, _ARTEFACTS = range(5)
_WEAK_EDGE = 2


@metric("Qabf", "Edge preservation", citation=XYDEAS, range=(0, 1), min_size=3)
def qabf(triple: Triple) -> float:
    """The share of the sources' Sobel edges that survive in strength and direction.

    Σ(QA gA + QB gB) / Σ(gA + gB), where g is a source's edge strength and Q a product of two
    sigmoids. Most methods score 0.3 to 0.7. As in the authors' formula, the difference of
    directions is not wrapped.
    """
    return _qabf(triple, tie_factor=0)


@variant(qabf, "script")
def _qabf_script(triple: Triple) -> float:
    """Where the strengths tie, their ratio is gF, not 1. The widely copied script does this."""
    return _qabf(triple, tie_factor=1)


@variant(qabf, "vifb", citation=VIFB)
def _qabf_vifb(triple: Triple) -> float:
    """Where the strengths tie, their ratio is 255 gF. VIFB does this."""
    return _qabf(triple, tie_factor=255)


@variant(qabf, "petrovic", citation=PETROVIC)
def _qabf_petrovic(triple: Triple) -> float:
    """The 2005 form that goes with Nabf, and runs much higher. The CT/MRI paper's values fit it."""
    return _account(triple, _WEAK_EDGE)[_KEPT]


@quality_map(qabf)
def _qabf_map(triple: Triple) -> tuple[np.ndarray, np.ndarray]:
    weights, kept = assemble((2, *triple.shape), _qabf_layers(triple, 0), float32)
    return np.divide(kept, weights, out=np.full_like(kept, np.nan), where=weights > 0), weights


@metric("Nabf", "Fusion artefacts", citation=KUMAR, range=(0, 1), direction="lower", min_size=3)
def nabf(triple: Triple) -> float:
    """The edge information lost where the fused image's edge is stronger than both sources'.

    This is Shreyamsha Kumar's form, for which `qabf:petrovic` + `labf` + `nabf` = 1. Blurring
    adds no edge, and so scores well.
    """
    return _account(triple, _WEAK_EDGE)[_LOST_AT_ARTEFACTS]


@variant(nabf, "petrovic", range=(0, 2), citation=PETROVIC)
def _nabf_petrovic(triple: Triple) -> float:
    """The original, Σ (2 − QA − QB)(wA + wB) over artefacts. The CT/MRI paper's values fit it."""
    return _account(triple, _WEAK_EDGE)[_ARTEFACTS]


@variant(nabf, "unit")
def _nabf_unit(triple: Triple) -> float:
    """On 0..1 images, where all edges count as weak and weigh the same. The DenseFuse line of
    papers does this."""
    return _account(triple, _WEAK_EDGE * 255)[_LOST_AT_ARTEFACTS]


@quality_map(nabf)
def _nabf_map(triple: Triple) -> tuple[np.ndarray, np.ndarray]:
    layers = assemble((5, *triple.shape), _account_layers(triple, _WEAK_EDGE), float32)
    return layers[_LOST_AT_ARTEFACTS] / layers[_WEIGHT], layers[_WEIGHT].copy()


@metric("Labf", "Fusion loss", citation=PETROVIC, range=(0, 1), direction="lower", min_size=3)
def labf(triple: Triple) -> float:
    """The edge information lost at the pixels that `nabf` does not count as artefacts."""
    return _account(triple, _WEAK_EDGE)[_LOST]


@metric("Qg", "Gradient-based quality", citation=LIU, range=(0, 1), min_size=3)
def qg(triple: Triple) -> float:
    """Qabf as Liu's toolbox computes it: other sigmoids, and every pixel weighs the same."""
    layers = partial(_compare, _liu_quality, 1, triple, "zero", _LIU_ZERO, _LIU_ZERO)
    return sum_layers(triple.shape, layers, LARGE)[0] / triple.fused.pixels.size


def _qabf(triple: Triple, tie_factor: float) -> float:
    weight, kept = sum_layers(triple.shape, _qabf_layers(triple, tie_factor), LARGE)
    if weight == 0:
        raise Undefined("both sources are black")
    return kept / weight


def _qabf_layers(triple: Triple, tie_factor: float) -> Callable[[Tile], np.ndarray]:
    return partial(_compare, _xydeas_quality, 2, triple, "zero", 0, tie_factor)


@shared
def _account(triple: Triple, weak_edge: float) -> np.ndarray:
    sums = sum_layers(triple.shape, _account_layers(triple, weak_edge), LARGE)
    return sums / sums[_WEIGHT]


def _account_layers(triple: Triple, weak_edge: float) -> Callable[[Tile], np.ndarray]:
    return partial(_compare, _petrovic_account, 5, triple, "reflect", 0, weak_edge)


def _compare(
    rule: Callable[..., None],
    layers: int,
    triple: Triple,
    border: Border,
    nudge: float,
    setting: float,
    tile: Tile,
) -> np.ndarray:
    """Apply one of the kernels below to the three gradient fields of a tile."""
    fields = triple.each(polar, tile, border, nudge)
    out = np.empty((layers, *tile.shape), float32)
    rule(*(field.reshape(2, -1) for field in fields), float32(setting), out.reshape(layers, -1))
    return out


@kernel(inline=True)
def _alignment(source: np.ndarray, fused: np.ndarray, j: int) -> float32:
    """1 for equal directions, 0 at a right angle, and down to −1 beyond."""
    return ONE - abs(source[1, j] - fused[1, j]) * _PER_RIGHT_ANGLE


@kernel(inline=True)
def _ratio(x: float32, y: float32) -> float32:
    return smaller(x, y) / larger(x, y)


@kernel(inline=True)
def _xydeas(source: np.ndarray, fused: np.ndarray, j: int, tie_factor: float32) -> float32:
    tie = tie_factor * fused[0, j] if tie_factor > ZERO else ONE
    ratio = tie if source[0, j] == fused[0, j] else _ratio(source[0, j], fused[0, j])
    turn = sigmoid_divisor(_alignment(source, fused, j), 22, 0.8)
    return float32(0.9994 * 0.9879) / (sigmoid_divisor(ratio, 15, 0.5) * turn)


@kernel
def _xydeas_quality(
    a: np.ndarray, b: np.ndarray, fused: np.ndarray, tie_factor: float32, out: np.ndarray
) -> None:
    for j in range(out.shape[1]):
        kept = (
            _xydeas(a, fused, j, tie_factor) * a[0, j] + _xydeas(b, fused, j, tie_factor) * b[0, j]
        )
        out[0, j], out[1, j] = a[0, j] + b[0, j], kept


@kernel(inline=True)
def _petrovic(
    source: np.ndarray, fused: np.ndarray, j: int, weak_edge: float32
) -> tuple[float32, float32]:
    """A source's quality and weight."""
    ratio = _ratio(source[0, j], fused[0, j]) if source[0, j] > ZERO else ZERO
    turn = sigmoid_divisor(abs(_alignment(source, fused, j)), 22, 0.5)
    quality = np.sqrt(float32(0.9999 * 0.9995) / (sigmoid_divisor(ratio, 19, 0.5) * turn))
    strength = source[0, j] * float32(1 / 8)
    return quality, strength * np.sqrt(strength) if strength >= weak_edge else float32(0.001)


@kernel
def _petrovic_account(
    a: np.ndarray, b: np.ndarray, fused: np.ndarray, weak_edge: float32, out: np.ndarray
) -> None:
    for j in range(out.shape[1]):
        qa, wa = _petrovic(a, fused, j, weak_edge)
        qb, wb = _petrovic(b, fused, j, weak_edge)
        artefact = fused[0, j] > larger(a[0, j], b[0, j])
        lost = (ONE - qa) * wa + (ONE - qb) * wb
        out[_WEIGHT, j] = wa + wb
        out[_KEPT, j] = qa * wa + qb * wb
        out[_LOST, j] = ZERO if artefact else lost
        out[_LOST_AT_ARTEFACTS, j] = lost if artefact else ZERO
        out[_ARTEFACTS, j] = (TWO - qa - qb) * (wa + wb) if artefact else ZERO


@kernel(inline=True)
def _liu(source: np.ndarray, fused: np.ndarray, j: int, zero: float32) -> tuple[float32, float32]:
    """A source's quality and weight."""
    gs, gf = source[0, j], fused[0, j]
    weight = gs if gs > ZERO else zero
    ratio = gf / weight if gs > gf else weight / (gf if gf > ZERO else zero)
    turn = sigmoid_divisor(abs(_alignment(source, fused, j)), 20, 0.75)
    return ONE / (sigmoid_divisor(ratio, 10, 0.5) * turn), weight


@kernel
def _liu_quality(
    a: np.ndarray, b: np.ndarray, fused: np.ndarray, zero: float32, out: np.ndarray
) -> None:
    for j in range(out.shape[1]):
        qa, wa = _liu(a, fused, j, zero)
        qb, wb = _liu(b, fused, j, zero)
        out[0, j] = (qa * wa + qb * wb) / (wa + wb)
