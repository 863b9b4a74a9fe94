"""Trivial fusions, which show what a metric gives for no effort."""

from functools import partial, reduce
from typing import Annotated

import numpy as np

from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import declare

control = partial(declare, control=True, stacks=True, scale=255)


@control("average", label="Average")
def average(*sources: np.ndarray) -> np.ndarray:
    """The mean of the sources."""
    return reduce(np.add, sources) / len(sources)


@control("max", label="Maximum")
def maximum(*sources: np.ndarray) -> np.ndarray:
    """The brightest source at each pixel."""
    return reduce(np.maximum, sources)


@control("source-a", label="Source A")
def source_a(*sources: np.ndarray) -> np.ndarray:
    """Source A alone."""
    return sources[0]


@control("source-b", label="Source B")
def source_b(*sources: np.ndarray) -> np.ndarray:
    """Source B alone."""
    return sources[1]


@control("noisy-average", label="Noisy average")
def noisy_average(
    *sources: np.ndarray,
    sigma: Annotated[float, Between(0, 255)] = 8.0,
    seed: Annotated[int, Between(0, 2**32)] = 0,
) -> np.ndarray:
    """The mean plus seeded Gaussian noise, to show which metrics reward noise."""
    mean = average(*sources)
    return mean + sigma * np.random.default_rng(seed).standard_normal(mean.shape)
