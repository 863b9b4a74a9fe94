"""Trivial fusions, which show what a metric gives for no effort."""

from functools import partial
from typing import Annotated

import numpy as np

from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import declare

control = partial(declare, control=True, scale=255)


@control("average", label="Average")
def average(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean of the sources."""
    return (a + b) / 2


@control("max", label="Maximum")
def maximum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The brighter source at each pixel."""
    return np.maximum(a, b)


@control("source-a", label="Source A")
def source_a(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Source A alone."""
    return a


@control("source-b", label="Source B")
def source_b(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Source B alone."""
    return b


@control("noisy-average", label="Noisy average")
def noisy_average(
    a: np.ndarray,
    b: np.ndarray,
    *,
    sigma: Annotated[float, Between(0, 255)] = 8.0,
    seed: Annotated[int, Between(0, 2**32)] = 0,
) -> np.ndarray:
    """The mean plus seeded Gaussian noise, to show which metrics reward noise."""
    return average(a, b) + sigma * np.random.default_rng(seed).standard_normal(a.shape)
