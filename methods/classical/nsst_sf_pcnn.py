"""Fusion of shearlet bands by a pulse-coupled network that spatial frequency drives."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.citations import Citation
from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import declare
from fusionmetrics.numerics.filters import correlate

_LINK_DECAY = np.float32(math.exp(-1))
_THRESHOLD_DECAY = np.float32(math.exp(-0.2))
_THRESHOLD_JUMP = np.float32(20)
_DIAGONAL = np.float32(0.5**0.5)
# Too small to change a firing, but it keeps an idle link from decaying into slow denormals.
_TRICKLE = np.float32(1e-20)


@declare(
    "nsst-sf-pcnn",
    tasks=("medical",),
    label="NSST-SF-PCNN",
    citation=Citation(
        "Qu, X.-B. and Yan, J.-W. and Xiao, H.-Z. and Zhu, Z.-Q.",
        2008,
        "Image Fusion Algorithm Based on Spatial Frequency-Motivated Pulse Coupled Neural "
        "Networks in Nonsubsampled Contourlet Transform Domain",
        "Acta Automatica Sinica",
        volume=34,
        number=12,
        pages="1508-1514",
    ),
    note="reconstruction after the paper cited: no program by its authors is known",
)
def nsst_sf_pcnn(
    a: np.ndarray,
    b: np.ndarray,
    *,
    levels: Annotated[int, Between(1, 4)] = 4,
    iterations: Annotated[int, Between(1, 255)] = 200,
    linking: Annotated[float, Between(0, 100)] = 3.0,
) -> np.ndarray:
    """Each shearlet coefficient from the source whose neuron fires more often.

    Args:
        levels: How many of the shearlet levels, of 16, 16, 8 and 8 directions, to use.
        linking: How strongly a neuron's neighbours raise its activity.
    """
    from fusionmetrics.methods.transforms.shearlet import DEFAULT_LEVELS, Shearlet

    count = partial(count_firings, iterations=iterations, linking=linking)

    def rule(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        stimuli = thread_map(spatial_frequency, (x, y))
        peak = max(stimulus.max() for stimulus in stimuli)
        if peak < 1e-12:  # Both bands are flat but for rounding noise, which must not decide.
            return x
        count_x, count_y = thread_map(count, [stimulus / peak for stimulus in stimuli])
        return np.where(count_x >= count_y, x, y)

    return Shearlet(a.shape, DEFAULT_LEVELS[:levels]).fuse(a, b, rule, rule)


def spatial_frequency(band: np.ndarray) -> np.ndarray:
    """The root mean square of the backward differences in each 3×3 window."""
    squares = np.zeros(band.shape)
    squares[1:] = np.diff(band, axis=0) ** 2
    squares[:, 1:] += np.diff(band, axis=1) ** 2
    return np.sqrt(correlate(squares, (1 / 3,) * 3, "replicate"), dtype=np.float32)


def count_firings(stimulus: np.ndarray, iterations: int, linking: float) -> np.ndarray:
    """How often each pixel's neuron fires. From L = θ = Y = 0, each iteration makes

    link       L ← exp(−1) · L + the neighbours' Y, the diagonal ones times 1/√2
    threshold  θ ← exp(−0.2) · θ + 20 · Y
    firing     Y ← stimulus · (1 + linking · L) > θ
    """
    height, width = stimulus.shape
    link, threshold = np.zeros((2, height, width), np.float32)
    fired, firing = np.zeros((2, height + 2, width + 2), np.uint8)  # in a margin that never fires
    counts = np.zeros((height, width), np.uint8)
    for _ in range(iterations):
        _iterate(stimulus, np.float32(linking), link, threshold, fired, firing, counts)
        fired, firing = firing, fired
    return counts


@kernel
def _iterate(
    stimulus: np.ndarray,
    linking: np.float32,
    link: np.ndarray,
    threshold: np.ndarray,
    fired: np.ndarray,
    firing: np.ndarray,
    counts: np.ndarray,
) -> None:
    height, width = stimulus.shape
    axial, diagonal = np.empty(width, np.uint8), np.empty(width, np.uint8)
    for y in range(height):
        above, beside, below = fired[y], fired[y + 1], fired[y + 2]
        for x in range(width):
            axial[x] = above[x + 1] + below[x + 1] + beside[x] + beside[x + 2]
            diagonal[x] = above[x] + above[x + 2] + below[x] + below[x + 2]
        for x in range(width):
            pulses = np.float32(axial[x]) + (_DIAGONAL * np.float32(diagonal[x]) + _TRICKLE)
            new_link = _LINK_DECAY * link[y, x] + pulses
            new_threshold = _THRESHOLD_DECAY * threshold[y, x]
            new_threshold += _THRESHOLD_JUMP * np.float32(beside[x + 1])
            link[y, x], threshold[y, x] = new_link, new_threshold
            activity = stimulus[y, x] * (np.float32(1) + linking * new_link)
            firing[y + 1, x + 1] = activity > new_threshold
        for x in range(width):
            counts[y, x] += firing[y + 1, x + 1]
