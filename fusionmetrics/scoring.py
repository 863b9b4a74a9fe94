"""From users' images to scores."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.catalogue import Convention
from fusionmetrics.errors import InputError, InputWarning, UndefinedWarning
from fusionmetrics.evaluation import Evaluator
from fusionmetrics.images import DataRange, Image, ImageLike, check_sizes, result_notes
from fusionmetrics.images.arrays import is_batch
from fusionmetrics.images.likeness import check_result_file
from fusionmetrics.images.loading import load_batch
from fusionmetrics.images.ranges import ROLES
from fusionmetrics.images.scales import given_scales
from fusionmetrics.numerics.triple import MemoryBudget
from fusionmetrics.profiles import MetricNames, Profile, select
from fusionmetrics.scores import BatchScores, Scores


def score(
    a: ImageLike,
    b: ImageLike,
    *,
    fused: ImageLike,
    metrics: MetricNames | None = None,
    profile: str | Profile | None = None,
    data_range: DataRange = None,
    trust_results: bool = False,
) -> Any:
    """Score a fused image against its two sources.

    Images are arrays, tensors, PIL images or paths. `metrics` lists names such as "qabf" or
    "ag:central", or is "all"; by default they are the `profile`'s, and that is "standard".
    `data_range` is a maximum or a (low, high), once or for each image; floats need it.
    A result file that is plainly not of these sources is refused, unless `trust_results`.

    Returns `Scores`: a mapping from name to value, with a `signature` and `notes`. For N×C×H×W
    batches or lists of images it returns `BatchScores`, one row for each image.

    >>> a = np.tile(np.arange(64, dtype=np.uint8), (64, 1))
    >>> score(a, a.T, fused=a, metrics=["en"])["en"]
    6.0
    """
    scorer = _OneCall(
        a,
        b,
        metrics=metrics,
        profile=profile,
        data_range=data_range,
        memory=0,
        trust_results=trust_results,
    )
    return _warned(scorer.quietly(fused))


class Scorer:
    """Scores many results for the same sources, doing the sources' share of the work once.

    `a` and `b` are one image each, N×C×H×W batches, or lists of images of any sizes. They are
    copied. Up to `memory` bytes of bulky intermediates are kept; the scores do not depend on it.
    """

    def __init__(
        self,
        a: ImageLike,
        b: ImageLike,
        *,
        metrics: MetricNames | None = None,
        profile: str | Profile | None = None,
        data_range: DataRange = None,
        memory: int = 2**30,
        trust_results: bool = False,
    ) -> None:
        self.profile = select(metrics, profile)
        scale_a, scale_b, self._fused_scale = given_scales(data_range, ROLES)
        self._batched = is_batch(a) or is_batch(b)
        self._keeps_work = memory > 0
        needs_sources = any(chosen.metric.needs_sources for chosen in self.profile.conventions)
        self._checks_files = needs_sources and not trust_results
        firsts, seconds = load_batch(a, scale_a), load_batch(b, scale_b)
        check_counts(a=firsts, b=seconds)
        self._pairs = [(self._held(x), self._held(y)) for x, y in zip(firsts, seconds, strict=True)]
        for pair in self._pairs:
            check_sizes(pair)
        budget = MemoryBudget(memory)
        self._evaluators = [
            Evaluator(x.pixels, y.pixels, self.profile, budget) for x, y in self._pairs
        ]

    def __call__(self, fused: ImageLike) -> Any:
        """Score one result for each pair of sources: `Scores`, or `BatchScores` for a batch."""
        return _warned(self.quietly(fused))

    def quietly(self, fused: ImageLike) -> Any:
        """The same, without warning of what the scores hold as `undefined` and `notes`."""
        results = load_batch(fused, self._fused_scale)
        check_counts(sources=self._pairs, fused=results)
        for pair, result in zip(self._pairs, results, strict=True):
            check_sizes([*pair, result])
        if self._checks_files:
            self._check_files(fused, results)

        def scored(index: int) -> Scores:
            return self._score(index, results[index])

        # Each thread gets whole images if there are enough; else they share each image's tiles.
        indices, many = range(len(results)), len(results) >= 2 * thread_count()
        rows = thread_map(scored, indices) if many else list(map(scored, indices))
        if not (self._batched or is_batch(fused)):
            return rows[0]
        images = [image for pair in self._pairs for image in pair] + results
        return BatchScores(rows, self.profile.signature(image.range for image in images))

    def _held(self, source: Image) -> Image:
        return replace(source, pixels=source.pixels.copy())

    def _check_files(self, fused: ImageLike, results: list[Image]) -> None:
        given = fused if isinstance(fused, list | tuple) else [fused]
        for x, result, pair in zip(given, results, self._pairs, strict=False):
            if isinstance(x, str | os.PathLike):
                check_result_file(x, result, pair)

    def _score(self, index: int, fused: Image) -> Scores:
        pair, evaluator = self._pairs[index], self._evaluators[index]
        values, undefined = evaluator.evaluate(fused.pixels)
        if not self._keeps_work:
            evaluator.forget()
        signature = self.profile.signature(image.range for image in (*pair, fused))
        return Scores(
            values, signature, undefined, result_notes(fused, pair), self.profile.meanings
        )


class _OneCall(Scorer):
    """Its sources cannot change before they are used, and so need no copy."""

    def _held(self, source: Image) -> Image:
        return source


def evaluate_one(chosen: Convention, images: dict[str, ImageLike], data_range: DataRange) -> Any:
    """The body of each metric's public function."""
    fused = images["fused"]
    if not chosen.metric.needs_sources:
        loaded = load_batch(fused, *given_scales(data_range, ["fused"]))
        fused, data_range = loaded if is_batch(fused) else loaded[0], None
    a, b = images.get("a", fused), images.get("b", fused)
    scorer = _OneCall(a, b, profile=Profile("custom", (chosen,)), data_range=data_range, memory=0)
    return _warned(scorer.quietly(fused), stacklevel=5)[chosen.key]


def _warned(scores: Any, stacklevel: int = 3) -> Any:
    batched = isinstance(scores, BatchScores)
    for number, row in enumerate(scores if batched else [scores]):
        where = f" for image {number} of the batch" if batched else ""
        for key, reason in row.undefined.items():
            warnings.warn(f"{key} is NaN{where}: {reason}.", UndefinedWarning, stacklevel)
        for note in row.notes:
            message = f"Image {number} of the batch: {note}" if batched else note
            warnings.warn(message, InputWarning, stacklevel)
    return scores


def check_counts(**batches: Sequence[Any]) -> None:
    if len({len(batch) for batch in batches.values()}) > 1:
        counts = " and ".join(f"{len(batch)} in {role}" for role, batch in batches.items())
        raise InputError(
            f"The numbers of images differ: {counts}. Give one of each for every pair."
        )
