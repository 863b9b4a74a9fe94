"""Fusion by anisotropic diffusion and the Karhunen-Loève transform."""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.methods.registry import declare

_STEPS = 10
_RATE = 0.15
_EDGE = 30.0


@declare(
    "adf",
    label="ADF",
    citation="Bavirisetti and Dhuli, IEEE Sensors Journal 16(1), 2016",
    scale=255,
)
def adf(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean of diffused base layers, plus details weighted by their principal component."""
    base_a, base_b = thread_map(base_layer, (a, b))
    a -= base_a
    b -= base_b
    weight_a, weight_b = detail_weights(a, b)
    base_a += base_b
    base_a /= 2
    a *= weight_a
    b *= weight_b
    a += b
    a += base_a
    return a


def detail_weights(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The first principal component, scaled to sum to 1.

    One weight is negative where the details are anticorrelated, as in the authors' program.
    """
    means = np.array([a.mean(), b.mean()])
    aa, ab, bb = (np.einsum("ij,ij", x, y) / a.size for x, y in ((a, a), (a, b), (b, b)))
    variances, vectors = np.linalg.eigh(np.array([[aa, ab], [ab, bb]]) - np.outer(means, means))
    component = vectors[:, 1]
    if variances[1] < 1e-9 or abs(component.sum()) < 1e-12:
        return np.array([0.5, 0.5])
    return component / component.sum()


def base_layer(image: np.ndarray) -> np.ndarray:
    # The authors' zero border darkens the edges, and published scores include that.
    padded = np.pad(image, 1)
    _diffuse(padded, np.empty((5, padded.shape[1] - 1)))
    return padded[1:-1, 1:-1]


@kernel(inline=True)
def _flows(source: np.ndarray, target: np.ndarray, weight: float, flows: np.ndarray) -> None:
    """δ·exp(−(δ/30)²). The exponential, a series raised to the 32nd power, vectorises."""
    for x in range(len(flows)):
        difference = source[x] - target[x]
        t = difference * difference * (-1 / (32 * _EDGE**2))
        # Grouped so that the products need not wait for one another.
        t2 = t * t
        tail = (1 / 24 + t * (1 / 120)) + t2 * (1 / 720 + t * (1 / 5040) + t2 * (1 / 40320))
        e = (1 + t) + t2 * (1 / 2 + t * (1 / 6)) + (t2 * t2) * tail
        for _ in range(5):
            e *= e
        flows[x] = weight * difference * e


@kernel
def _diffuse(image: np.ndarray, lines: np.ndarray) -> None:
    # What flows into a pixel flows out of its neighbour, so each flow is worked out once.
    east, south, south_east, south_west, owed = lines[0], lines[1], lines[2], lines[3], lines[4]
    for _ in range(_STEPS):
        for y in range(len(image) - 1):
            row, below = image[y], image[y + 1]
            _flows(row[1:], row, _RATE, east)
            _flows(below, row, _RATE, south)
            _flows(below[1:], row, _RATE / 2, south_east)
            _flows(below, row[1:], _RATE / 2, south_west)
            if y > 0:
                for x in range(len(east) - 1):
                    from_below = south[x + 1] + south_east[x + 1] + south_west[x]
                    row[x + 1] += east[x + 1] - east[x] + from_below - owed[x]
            for x in range(len(east) - 1):
                owed[x] = south[x + 1] + south_east[x] + south_west[x + 1]
