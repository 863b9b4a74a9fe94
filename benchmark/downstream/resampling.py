"""The mean over the classes, and the draws behind its interval."""

from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from fusionmetrics.benchmark.downstream.classes import MEAN

#: Few, since each draw is a whole evaluation by pycocotools.
DRAWS = 200

#: By class and metric.
Values = dict[str, dict[str, float]]


class ClassScores(NamedTuple):
    #: The last class is the mean.
    values: Values
    #: By metric: the mean in each draw of the groups.
    draws: dict[str, list[float]]


def with_draws(score: Callable[[np.ndarray], Values], groups: Sequence[str]) -> ClassScores:
    """Score all images, and then whole groups drawn with replacement, the same for every row.

    `score` gets the indices of images. A class that a draw lacks keeps its value on all images,
    so that every mean is over the same classes.
    """
    names, group_of_image = np.unique(groups, return_inverse=True)
    whole = score(np.arange(len(groups)))

    @cache  # With few groups, most draws are repeats.
    def mean_of(times: tuple[int, ...]) -> dict[str, float]:
        return _mean(whole | score(np.arange(len(groups)).repeat(np.array(times)[group_of_image])))

    draws = np.random.default_rng(0).integers(len(names), size=(DRAWS, len(names)))
    means = [mean_of(tuple(np.bincount(drawn, minlength=len(names)))) for drawn in draws]
    by_metric = {metric: [round(mean[metric], 6) for mean in means] for metric in means[0]}
    return ClassScores(whole | {MEAN: _mean(whole)}, by_metric)


def _mean(values: Values) -> dict[str, float]:
    metrics = next(iter(values.values()))
    return {metric: fmean(each[metric] for each in values.values()) for metric in metrics}
