"""Intersection over union (IoU), from one confusion matrix over all the images."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fusionmetrics.benchmark.downstream.masks import IGNORED
from fusionmetrics.benchmark.downstream.numbering import Confusion
from fusionmetrics.benchmark.downstream.resampling import ClassScores, Values, with_draws


class PixelCounts(NamedTuple):
    """The cells of one image's confusion matrix that are not 0."""

    labelled: np.ndarray
    predicted: np.ndarray
    pixels: np.ndarray


def count_pixels(labels: np.ndarray, prediction: np.ndarray) -> PixelCounts:
    """Where the label is ignored, nothing counts. Where only the prediction is, it is a miss."""
    side = IGNORED + 1
    matrix = np.bincount((labels.astype(np.intp) * side + prediction).ravel())[: IGNORED * side]
    cells = matrix.nonzero()[0]
    return PixelCounts(*np.divmod(cells, side), matrix[cells])


def pixel_confusion(counts: PixelCounts, name_of: Callable[[int], str]) -> Confusion:
    """By the names of the classes, since two numbers may have been given one name."""
    confusion: Confusion = Counter()
    for label, guess, pixels in zip(*(column.tolist() for column in counts), strict=True):
        confusion[name_of(label), "" if guess == IGNORED else name_of(guess)] += pixels
    return confusion


def iou(images: Sequence[Confusion], classes: Sequence[str], groups: Sequence[str]) -> ClassScores:
    """Of each class that is labelled or predicted somewhere, and their mean."""
    index = {name: position for position, name in enumerate(classes)}
    intersection, union = np.zeros((2, len(images), len(classes)), np.int64)
    for image, confusion in enumerate(images):
        for (label, guess), pixels in confusion.items():
            for name in {label, guess} & index.keys():
                union[image, index[name]] += pixels
                intersection[image, index[name]] += pixels * (label == guess)

    def by_class(drawn: np.ndarray) -> Values:
        sums = zip(classes, intersection[drawn].sum(axis=0), union[drawn].sum(axis=0), strict=True)
        return {name: {"iou": float(both / either)} for name, both, either in sums if either}

    return with_draws(by_class, groups)
