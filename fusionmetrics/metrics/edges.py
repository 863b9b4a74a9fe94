"""How much of the sources' edge strength and direction the fused image keeps."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import float32

from fusionmetrics._support.jit import kernel
from fusionmetrics.catalogue.declaring import metric, quality_map, variant
from fusionmetrics.citations import Citation
from fusionmetrics.metrics.literature import KUMAR, LIU, PETROVIC, VIFB
from fusionmetrics.numerics.elementary import (
    ONE,
    ZERO,
    Sigmoid,
    larger,
    sigmoid_product,
    smaller,
    so_far,
)
from fusionmetrics.numerics.fusion import Fusion, GreyImage, Undefined, cached
from fusionmetrics.numerics.gradients import ANGLE, STRENGTH, polar
from fusionmetrics.numerics.tiles import LARGE, Tile, assemble, flat, mean_layers, sum_layers
from fusionmetrics.numerics.unit_gradients import unit_polar

XYDEAS = Citation(
    "Xydeas, C. S. and Petrović, V.",
    2000,
    "Objective image fusion performance measure",
    "Electronics Letters",
    "10.1049/el:20000267",
)

# Each form turns the agreement in strength and in direction into a quality by two sigmoids.
XYDEAS_STRENGTH = Sigmoid(peak=0.9994, steepness=15, midpoint=0.5)
XYDEAS_DIRECTION = Sigmoid(peak=0.9879, steepness=22, midpoint=0.8)
PETROVIC_STRENGTH = Sigmoid(peak=0.9999, steepness=19, midpoint=0.5)
PETROVIC_DIRECTION = Sigmoid(peak=0.9995, steepness=22, midpoint=0.5)
LIU_STRENGTH = Sigmoid(peak=1, steepness=10, midpoint=0.5)
LIU_DIRECTION = Sigmoid(peak=1, steepness=20, midpoint=0.75)

PETROVIC_SOBEL_SCALE = 1 / 8
WEAK_EDGE = 2  # a scaled strength under this has the weight below
WEAK_EDGE_WEIGHT = 0.001
LIU_ZERO = 1e-5  # stands in for a zero Sx or strength
_PER_RIGHT_ANGLE = float32(2 / math.pi)

# The layers of Petrović's account of where the sources' edges went.
_LAYERS = _WEIGHT, _LOST, _LOST_AT_ARTEFACTS, _ARTEFACTS = range(4)
# While the sources are being added, the last two hold max g and Σ (1 − Q).
_STRONGEST, _SHORTFALL = _LOST_AT_ARTEFACTS, _ARTEFACTS
_KEPT = 1  # Qabf and Qg have this layer after _WEIGHT, and no more
_EdgeFinder = Callable[[GreyImage, Tile], np.ndarray]  # of the layers STRENGTH and ANGLE


class TieRule(NamedTuple):
    """Where two strengths are equal, their ratio is taken to be constant + factor · gF."""

    constant: float
    factor: float


PAPERS_TIE = TieRule(constant=1, factor=0)
SCRIPT_TIE = TieRule(constant=0, factor=1)
VIFB_TIE = TieRule(constant=0, factor=255)


@metric(
    "Qabf", "Edge preservation", citations=[XYDEAS], stacks="extension", range=(0, 1), min_size=3
)
def qabf(fusion: Fusion) -> float:
    """Edge preservation: the share of the sources' edges that F keeps, in strength and direction.

        Qabf = Σ (QA gA + QB gB) / Σ (gA + gB)
        QS = 0.9994 / (1 + e^(−15 (G − 0.5))) · 0.9879 / (1 + e^(−22 (T − 0.8)))
        G = min(gS, gF) / max(gS, gF), or 1 where they are equal
        T = 1 − |αS − αF| / (π/2)

    g = √(Sx² + Sy²) and α = atan(−Sy / Sx) come from the Sobel gradient with a zero border. α is
    π/2 where Sx = 0. As in the authors' formula, the difference of the angles is not wrapped. Most
    methods score 0.3 to 0.7.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qabf(a, b, fused=a // 2 + b // 2), 4)
    0.4405
    """
    return _qabf(fusion, PAPERS_TIE)


@variant(qabf, "script")
def _qabf_script(fusion: Fusion) -> float:
    """Where the strengths tie, their ratio is gF, not 1. The widely copied script does this."""
    return _qabf(fusion, SCRIPT_TIE)


@variant(qabf, "vifb", citations=[VIFB])
def _qabf_vifb(fusion: Fusion) -> float:
    """Where the strengths tie, their ratio is 255 gF. VIFB does this."""
    return _qabf(fusion, VIFB_TIE)


@variant(qabf, "petrovic", citations=[PETROVIC])
def _qabf_petrovic(fusion: Fusion) -> float:
    """The 2005 form that goes with Nabf, and runs much higher. The CT/MRI paper's values fit it."""
    return 1 - _petrovic_shares(fusion, _exact_edges)[_LOST]


@quality_map(qabf)
def _qabf_map(fusion: Fusion) -> tuple[np.ndarray, np.ndarray]:
    layers = partial(_xydeas_layers, fusion, PAPERS_TIE)
    weights, kept = assemble((2, *fusion.shape), layers, float32)
    return np.divide(kept, weights, out=np.full_like(kept, np.nan), where=weights > 0), weights


@metric(
    "Nabf",
    "Fusion artefacts",
    citations=[KUMAR, PETROVIC],
    range=(0, 1),
    direction="lower",
    min_size=3,
)
def nabf(fusion: Fusion) -> float:
    """Fusion artefacts: the edge information lost where F has a stronger edge than both sources.

        Nabf = Σ ((1 − QA) wA + (1 − QB) wB) over pixels with gF > max(gA, gB), / Σ (wA + wB)
        QS = √(0.9999 / (1 + e^(−19 (G − 0.5))) · 0.9995 / (1 + e^(−22 (T − 0.5))))
        G = min(gS, gF) / max(gS, gF), or 0 where either is 0
        T = | |αS − αF| − π/2 | / (π/2)
        wS = gS^1.5 where gS ≥ 2, else 0.001

    g = √(Sx² + Sy²) / 8 and α = atan(Sx / Sy) come from the Sobel gradient with a reflected border.
    This is Shreyamsha Kumar's form, for which `qabf:petrovic` + `labf` + `nabf` = 1. Blurring adds
    no edge, and so scores well.

    >>> import fusionmetrics as fm
    >>> import numpy as np
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.nabf(a, b, fused=np.where(a > 160, a, b)), 4)
    0.0913
    """
    return _petrovic_shares(fusion, _exact_edges)[_LOST_AT_ARTEFACTS]


@variant(nabf, "petrovic", range=(0, 2))
def _nabf_petrovic(fusion: Fusion) -> float:
    """The original, Σ (2 − QA − QB)(wA + wB) over artefacts. The CT/MRI paper's values fit it."""
    return _petrovic_shares(fusion, _exact_edges)[_ARTEFACTS]


@variant(nabf, "unit", revision="2")
def _nabf_unit(fusion: Fusion) -> float:
    """On doubles from 0 to 1, where all edges count as weak and weigh the same, and rounding breaks
    the ties between equal edges. The DenseFuse line of papers does this."""
    return _petrovic_shares(fusion, unit_polar)[_LOST_AT_ARTEFACTS]


@quality_map(nabf)
def _nabf_map(fusion: Fusion) -> tuple[np.ndarray, np.ndarray]:
    of_tile = partial(_petrovic_layers, fusion, _exact_edges)
    layers = assemble((len(_LAYERS), *fusion.shape), of_tile, float32)
    return layers[_LOST_AT_ARTEFACTS] / layers[_WEIGHT], layers[_WEIGHT].copy()


@metric("Labf", "Fusion loss", citations=[PETROVIC], range=(0, 1), direction="lower", min_size=3)
def labf(fusion: Fusion) -> float:
    """Fusion loss: the edge information lost at the pixels that are not artefacts.

        Labf = Σ ((1 − QA) wA + (1 − QB) wB) over pixels with gF ≤ max(gA, gB), / Σ (wA + wB)

    The edge strength g, the quality Q, the weight w and their constants are those of `nabf`.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.labf(a, b, fused=a // 2 + b // 2), 4)
    0.3117
    """
    shares = _petrovic_shares(fusion, _exact_edges)
    return shares[_LOST] - shares[_LOST_AT_ARTEFACTS]


@metric(
    "Qg", "Gradient-based quality", citations=[LIU], stacks="extension", range=(0, 1), min_size=3
)
def qg(fusion: Fusion) -> float:
    """Qabf as Liu's toolbox computes it: with other constants, and an equal weight for each pixel.

        Qg = the mean of (QA gA + QB gB) / (gA + gB)
        QS = 1 / (1 + e^(−10 (G − 0.5))) · 1 / (1 + e^(−20 (T − 0.75)))
        G = gF / gS where gS > gF, else gS / gF
        T = | |αS − αF| − π/2 | / (π/2)

    g = √(Sx² + Sy²) and α = atan(Sy / Sx) come from the Sobel gradient with a zero border. A zero
    Sx, gA or gB is replaced by 1e-5, and so is a zero gF that divides.

    >>> import fusionmetrics as fm
    >>> from skimage import data
    >>> a, b = data.camera(), data.moon()
    >>> round(fm.qg(a, b, fused=a // 2 + b // 2), 4)
    0.3802
    """
    return mean_layers(fusion.shape, partial(_liu_layer, fusion), LARGE)[0]


def _qabf(fusion: Fusion, tie: TieRule) -> float:
    weight, kept = sum_layers(fusion.shape, partial(_xydeas_layers, fusion, tie), LARGE)
    if weight == 0:
        raise Undefined("all sources are black")
    return kept / weight


def _exact_edges(image: GreyImage, tile: Tile) -> np.ndarray:
    return polar(image, tile, "reflect")


@cached
def _petrovic_shares(fusion: Fusion, edges: _EdgeFinder) -> np.ndarray:
    sums = sum_layers(fusion.shape, partial(_petrovic_layers, fusion, edges), LARGE)
    return sums / sums[_WEIGHT]


def _xydeas_layers(fusion: Fusion, tie: TieRule, tile: Tile) -> np.ndarray:
    fused, out = flat(polar(fusion.fused, tile, "zero")), np.empty((2, *tile.shape), float32)
    for k, image in enumerate(fusion.sources):
        source = flat(polar(image, tile, "zero"))
        _add_xydeas(source, fused, float32(tie.constant), float32(tie.factor), k == 0, flat(out))
    return out


def _petrovic_layers(fusion: Fusion, edges: _EdgeFinder, tile: Tile) -> np.ndarray:
    fused = flat(edges(fusion.fused, tile))
    out = np.empty((len(_LAYERS), *tile.shape), fused.dtype)
    for k, image in enumerate(fusion.sources):
        is_last = k + 1 == len(fusion.sources)
        _add_petrovic(flat(edges(image, tile)), fused, k == 0, is_last, flat(out))
    return out


def _liu_layer(fusion: Fusion, tile: Tile) -> np.ndarray:
    edges = partial(polar, tile=tile, border="zero", zero_sx=LIU_ZERO)
    fused, sums = flat(edges(fusion.fused)), np.empty((2, *tile.shape), float32)
    for k, image in enumerate(fusion.sources):
        _add_liu(flat(edges(image)), fused, k == 0, flat(sums))
    sums[_KEPT] /= sums[_WEIGHT]
    return sums[_KEPT:]


class _Edge(NamedTuple):
    strength: float32
    angle: float32


@kernel(inline=True)
def _edge(field: np.ndarray, j: int) -> _Edge:
    return _Edge(field[STRENGTH, j], field[ANGLE, j])


@kernel(inline=True)
def _ratio(source: _Edge, fused: _Edge) -> float32:
    return smaller(source.strength, fused.strength) / larger(source.strength, fused.strength)


@kernel(inline=True)
def _alignment(source: _Edge, fused: _Edge) -> float32:
    """1 for equal directions, 0 at a right angle, and down to −1 beyond."""
    return ONE - abs(source.angle - fused.angle) * _PER_RIGHT_ANGLE


@kernel(inline=True)
def _add_weighted(
    quality: float32, weight: float32, is_first: bool, out: np.ndarray, j: int
) -> None:
    out[_WEIGHT, j] = so_far(out[_WEIGHT, j], is_first) + weight
    out[_KEPT, j] = so_far(out[_KEPT, j], is_first) + weight * quality


@kernel(inline=True)
def _xydeas_quality(source: _Edge, fused: _Edge, ratio_at_tie: float32) -> float32:
    ratio = ratio_at_tie if source.strength == fused.strength else _ratio(source, fused)
    return sigmoid_product(XYDEAS_STRENGTH, ratio, XYDEAS_DIRECTION, _alignment(source, fused))


@kernel
def _add_xydeas(
    source: np.ndarray,
    fused: np.ndarray,
    tie_constant: float32,
    tie_factor: float32,
    is_first: bool,
    out: np.ndarray,
) -> None:
    for j in range(out.shape[1]):
        s, f = _edge(source, j), _edge(fused, j)
        quality = _xydeas_quality(s, f, tie_constant + tie_factor * f.strength)
        _add_weighted(quality, s.strength, is_first, out, j)


@kernel(inline=True)
def _petrovic_quality(source: _Edge, fused: _Edge) -> float32:
    ratio = _ratio(source, fused) if source.strength > ZERO else ZERO
    alignment = abs(_alignment(source, fused))
    return np.sqrt(sigmoid_product(PETROVIC_STRENGTH, ratio, PETROVIC_DIRECTION, alignment))


@kernel(inline=True)
def _petrovic_weight(source: _Edge) -> float32:
    strength = source.strength * float32(PETROVIC_SOBEL_SCALE)
    return (
        strength * np.sqrt(strength)
        if strength >= float32(WEAK_EDGE)
        else float32(WEAK_EDGE_WEIGHT)
    )


@kernel
def _add_petrovic(
    source: np.ndarray, fused: np.ndarray, is_first: bool, is_last: bool, out: np.ndarray
) -> None:
    for j in range(out.shape[1]):
        s, f = _edge(source, j), _edge(fused, j)
        shortfall, weight = ONE - _petrovic_quality(s, f), _petrovic_weight(s)
        out[_WEIGHT, j] = weights = so_far(out[_WEIGHT, j], is_first) + weight
        out[_LOST, j] = lost = so_far(out[_LOST, j], is_first) + weight * shortfall
        strongest = larger(so_far(out[_STRONGEST, j], is_first), s.strength)
        shortfalls = so_far(out[_SHORTFALL, j], is_first) + shortfall
        artefact = ONE if f.strength > strongest else ZERO
        out[_LOST_AT_ARTEFACTS, j] = artefact * lost if is_last else strongest
        out[_ARTEFACTS, j] = artefact * shortfalls * weights if is_last else shortfalls


@kernel(inline=True)
def _liu_strength(edge: _Edge) -> float32:
    return edge.strength if edge.strength > ZERO else float32(LIU_ZERO)


@kernel(inline=True)
def _liu_quality(source: _Edge, fused: _Edge) -> float32:
    gs, gf = _liu_strength(source), _liu_strength(fused)
    ratio = fused.strength / gs if source.strength > fused.strength else gs / gf
    return sigmoid_product(LIU_STRENGTH, ratio, LIU_DIRECTION, abs(_alignment(source, fused)))


@kernel
def _add_liu(source: np.ndarray, fused: np.ndarray, is_first: bool, out: np.ndarray) -> None:
    for j in range(out.shape[1]):
        s, f = _edge(source, j), _edge(fused, j)
        _add_weighted(_liu_quality(s, f), _liu_strength(s), is_first, out, j)
