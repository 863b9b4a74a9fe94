"""Fusion of shearlet bands by a pulse-coupled network that spatial frequency drives."""

import math
from functools import partial
from typing import Annotated

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_map
from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import declare
from fusionmetrics.methods.transforms.filters import correlate

_LINK_DECAY = np.float32(math.exp(-1))
_THRESHOLD_DECAY = np.float32(math.exp(-0.2))
_THRESHOLD_JUMP = np.float32(20)
_DIAGONAL = np.float32(0.5**0.5)
# Too small to change a firing, but it keeps an idle link from decaying into slow denormals.
_TRICKLE = np.float32(1e-20)
# Iterations made in one sweep down the image, each a row behind the last, while it is in cache.
_ITERATIONS_PER_SWEEP = 10


@declare(
    "nsst-sf-pcnn",
    label="NSST-SF-PCNN",
    citation="After Qu, Yan, Xiao and Zhu, Acta Automatica Sinica 34(12), 2008",
    note="reconstruction: no program by its authors is known",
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
    return np.sqrt(correlate(squares, np.full(3, 1 / 3), "replicate"), dtype=np.float32)


def count_firings(stimulus: np.ndarray, iterations: int, linking: float) -> np.ndarray:
    """How often each pixel's neuron fires."""
    height, width = stimulus.shape
    link, threshold = np.zeros((2, height, width), np.float32)
    fired = np.zeros((2, height + 2, width + 2), np.uint8)
    counts, heard = np.zeros((height, width), np.uint8), np.zeros((2, width), np.uint8)
    _iterate(stimulus, iterations, np.float32(linking), link, threshold, fired, heard, counts)
    return counts


@kernel
def _iterate(
    stimulus: np.ndarray,
    iterations: int,
    linking: np.float32,
    link: np.ndarray,
    threshold: np.ndarray,
    fired: np.ndarray,
    heard: np.ndarray,
    counts: np.ndarray,
) -> None:
    height, width = stimulus.shape
    axial, diagonal = heard[0], heard[1]
    for first in range(0, iterations, _ITERATIONS_PER_SWEEP):
        depth = min(_ITERATIONS_PER_SWEEP, iterations - first)
        for front in range(height + depth - 1):
            for lag in range(max(0, front - height + 1), min(depth, front + 1)):
                y, old, new = front - lag, (first + lag) % 2, (first + lag + 1) % 2
                above, beside, below = fired[old, y], fired[old, y + 1], fired[old, y + 2]
                for x in range(width):
                    axial[x] = above[x + 1] + below[x + 1] + beside[x] + beside[x + 2]
                    diagonal[x] = above[x] + above[x + 2] + below[x] + below[x + 2]
                feed, links, thresholds = stimulus[y], link[y], threshold[y]
                firing, count = fired[new, y + 1], counts[y]
                for x in range(width):
                    pulses = np.float32(axial[x]) + (_DIAGONAL * np.float32(diagonal[x]) + _TRICKLE)
                    linked = _LINK_DECAY * links[x] + pulses
                    level = _THRESHOLD_DECAY * thresholds[x]
                    level += _THRESHOLD_JUMP * np.float32(beside[x + 1])
                    links[x], thresholds[x] = linked, level
                    firing[x + 1] = feed[x] * (np.float32(1) + linking * linked) > level
                for x in range(width):
                    count[x] += firing[x + 1]
