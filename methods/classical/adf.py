"""Fusion by anisotropic diffusion and the Karhunen-Loève transform."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import declare
from fusionmetrics.numerics.borders import pad

_ITERATIONS = 10
_RATE = 0.15  # λ
_EDGE = 30.0  # k: differences well above it are edges, which do not diffuse
# Rows down, columns across and weight of four neighbours. The other four lie opposite.
_NEIGHBOURS = ((0, 1, 1.0), (1, 0, 1.0), (1, 1, 0.5), (1, -1, 0.5))


@declare(
    "adf",
    label="ADF",
    citation=Citation(
        "Bavirisetti, D. P. and Dhuli, R.",
        2016,
        "Fusion of Infrared and Visible Sensor Images Based on Anisotropic Diffusion and "
        "Karhunen-Loeve Transform",
        "IEEE Sensors Journal",
        volume=16,
        number=1,
        pages="203-209",
    ),
    tasks=("infrared-visible",),
    scale=255,
)
def adf(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean of diffused base layers, plus details weighted by their principal component."""
    base_a, base_b = thread_map(base_layer, (a, b))
    detail_a, detail_b = a - base_a, b - base_b
    weight_a, weight_b = detail_weights(detail_a, detail_b)
    return (base_a + base_b) / 2 + (weight_a * detail_a + weight_b * detail_b)


def detail_weights(detail_a: np.ndarray, detail_b: np.ndarray) -> np.ndarray:
    """The first principal component, scaled to sum to 1.

    One weight is negative where the details are anticorrelated, and both grow without bound as
    one source nears the other's negative. That is the authors' rule, and published scores have it.
    """
    variances, components = np.linalg.eigh(np.cov(detail_a.ravel(), detail_b.ravel(), bias=True))
    first = components[:, -1]
    if variances[-1] < 1e-9 or abs(first.sum()) < 1e-12:
        return np.array([0.5, 0.5])
    return first / first.sum()


def base_layer(image: np.ndarray) -> np.ndarray:
    """Perona and Malik's diffusion: I ← I + λ Σ weight · δ · exp(−(δ/k)²), over 8 neighbours.

    δ is the neighbour less the pixel. A neighbour outside the image is 0, as in the authors'
    program. That darkens the edges, and published scores include it.
    """
    padded = pad(image, 1, "zero")
    inside = np.s_[1:-1, 1:-1]
    for _ in range(_ITERATIONS):
        inflow = np.zeros_like(padded)
        for down, across, weight in _NEIGHBOURS:
            _add_flows(padded, down, across, _RATE * weight, inflow)
        padded[inside] += inflow[inside]
    return padded[inside]


@kernel
def _add_flows(image: np.ndarray, down: int, across: int, gain: float, inflow: np.ndarray) -> None:
    """What flows into each pixel from one neighbour also flows out of that neighbour."""
    start, stop = max(0, -across), image.shape[1] - max(0, across)
    here, there = slice(start, stop), slice(start + across, stop + across)
    flows = np.empty(stop - start)
    for y in range(len(image) - down):
        pixels, neighbours = image[y, here], image[y + down, there]
        for x in range(len(flows)):
            delta = neighbours[x] - pixels[x]
            flows[x] = gain * delta * _exp(delta * delta * (-1 / _EDGE**2))
        gains, losses = inflow[y, here], inflow[y + down, there]
        for x in range(len(flows)):
            gains[x] += flows[x]
        for x in range(len(flows)):
            losses[x] -= flows[x]


@kernel(inline=True)
def _exp(x: float) -> float:
    """exp(x) for −73 ≤ x ≤ 0, within 1e-12. Unlike `math.exp`, it lets a loop vectorise."""
    t = x / 32
    t2 = t * t
    tail = (1 / 24 + t * (1 / 120)) + t2 * (1 / 720 + t * (1 / 5040) + t2 * (1 / 40320))
    power = (1 + t) + t2 * (1 / 2 + t * (1 / 6)) + (t2 * t2) * tail  # Taylor's series of exp(t)
    for _ in range(5):
        power *= power
    return power
