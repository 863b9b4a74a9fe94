"""From users' images to scores."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.catalogue import Convention
from fusionmetrics.errors import InputError, InputWarning, UndefinedWarning
from fusionmetrics.evaluation import Evaluator
from fusionmetrics.images import DataRange, Image, ImageLike, check_sizes, result_notes
from fusionmetrics.images.arrays import is_batch, records_gradients
from fusionmetrics.images.likeness import check_result_file
from fusionmetrics.images.loading import load_batch
from fusionmetrics.images.roles import by_role, image_roles
from fusionmetrics.images.scales import given_scales
from fusionmetrics.numerics.fusion import MemoryBudget
from fusionmetrics.profiles import UNUSED_TRUTH, MetricNames, Profile, select
from fusionmetrics.scores import BatchScores, Scores

_NO_GRADIENTS = (
    "A tensor is recording gradients, but these scores are plain numbers, so a loss made from them "
    "trains nothing. For a loss, use fusionmetrics.differentiable. To score only, call .detach() "
    "on the tensor or use torch.no_grad()."
)
_warned_of_gradients = False  # a training loop would otherwise be told at every step


def score(
    a: ImageLike,
    b: ImageLike,
    *more: ImageLike,
    fused: ImageLike,
    truth: ImageLike | None = None,
    metrics: MetricNames | None = None,
    profile: str | Profile | None = None,
    data_range: DataRange = None,
    trust_results: bool = False,
) -> Any:
    """Score a fused image against its sources, which are two or more.

    Images are arrays, tensors, PIL images or paths. `metrics` lists names such as "qabf" or
    "ag:central", or is "all"; by default they are the `profile`'s, and that is "standard".
    `truth` is a ground truth, with which metrics such as "psnr:truth" compare the fused image.
    `data_range` is a maximum or a (low, high), once or for each image; floats need it.
    A result file that is plainly not of these sources is refused, unless `trust_results`.

    Returns `Scores`: a mapping from name to value, with a `signature` and `notes`. For N×C×H×W
    batches or lists of images it returns `BatchScores`, one row for each image.

    >>> import numpy as np
    >>> a = np.tile(np.arange(64, dtype=np.uint8), (64, 1))
    >>> score(a, a.T, fused=63 - a, metrics=["en"])["en"]
    6.0
    """
    scorer = _OneCall(
        a,
        b,
        *more,
        truth=truth,
        metrics=metrics,
        profile=profile,
        data_range=data_range,
        memory=0,
        trust_results=trust_results,
    )
    return scorer._score_and_warn(fused)


class _Scene(NamedTuple):
    """What one fused image is scored against."""

    sources: list[Image]
    truth: Image | None
    evaluator: Evaluator

    def images(self, fused: Image) -> list[Image]:
        return [*self.sources, fused, *filter(None, [self.truth])]


class Scorer:
    """Scores many results for the same sources, doing the sources' share of the work once.

    The sources and the `truth` are one image each, N×C×H×W batches, or lists of images of any
    sizes. They are copied. Up to `memory` bytes of bulky intermediates are kept; the scores do
    not depend on it.
    """

    def __init__(
        self,
        a: ImageLike,
        b: ImageLike,
        *more: ImageLike,
        truth: ImageLike | None = None,
        metrics: MetricNames | None = None,
        profile: str | Profile | None = None,
        data_range: DataRange = None,
        memory: int = 2**30,
        trust_results: bool = False,
    ) -> None:
        has_truth = truth is not None
        self.profile = select(metrics, profile, has_truth)
        self.profile.check_truth(has_truth)
        self._source_count = 2 + len(more)
        self._notes = self.profile.notes([self._source_count], has_truth)
        given = by_role((a, b, *more)) | ({"truth": truth} if has_truth else {})
        roles = image_roles(self._source_count, has_truth)
        scales = dict(zip(roles, given_scales(data_range, roles), strict=True))
        self._fused_scale = scales["fused"]
        self._batched = any(map(is_batch, given.values()))
        self._cuts_gradients = any(map(records_gradients, given.values()))
        self._keeps_work = memory > 0
        compares = any(c.compares_with != "nothing" for c in self.profile.conventions)
        self._checks_files = compares and not trust_results
        batches = {role: load_batch(x, scales[role]) for role, x in given.items()}
        check_counts(**batches)
        budget = MemoryBudget(memory)
        self._scenes = [self._scene(row, budget) for row in zip(*batches.values(), strict=True)]

    def __call__(self, fused: ImageLike) -> Any:
        """Score one result for each set of sources: `Scores`, or `BatchScores` for a batch."""
        return self._score_and_warn(fused)

    def quietly(self, fused: ImageLike) -> Any:
        """The same, without warning of what the scores hold as `undefined` and `notes`."""
        results = load_batch(fused, self._fused_scale)
        check_counts(sources=self._scenes, fused=results)
        images = [scene.images(x) for scene, x in zip(self._scenes, results, strict=True)]
        for together in images:
            check_sizes(together)
        if self._checks_files:
            self._check_files(fused, results)

        def scored(index: int) -> Scores:
            return self._score(self._scenes[index], results[index])

        # Each thread gets whole images if there are enough; else they share each image's tiles.
        indices, many = range(len(results)), len(results) >= 2 * thread_count()
        rows = thread_map(scored, indices) if many else list(map(scored, indices))
        if not (self._batched or is_batch(fused)):
            return rows[0]
        return BatchScores(rows, self._signature([x for together in images for x in together]))

    def _scene(self, images: Sequence[Image], budget: MemoryBudget) -> _Scene:
        check_sizes(images)
        held = list(map(self._held, images))
        sources, truth = held[: self._source_count], next(iter(held[self._source_count :]), None)
        pixels = [source.pixels for source in sources], truth.pixels if truth else None
        return _Scene(sources, truth, Evaluator(*pixels, self.profile, budget))

    def _held(self, source: Image) -> Image:
        return replace(source, pixels=source.pixels.copy())

    def _check_files(self, fused: ImageLike, results: list[Image]) -> None:
        given = fused if isinstance(fused, list | tuple) else [fused]
        for x, result, scene in zip(given, results, self._scenes, strict=False):
            if isinstance(x, str | os.PathLike):
                check_result_file(x, result, scene.sources)

    def _score(self, scene: _Scene, fused: Image) -> Scores:
        values, undefined = scene.evaluator.evaluate(fused.pixels)
        if not self._keeps_work:
            scene.evaluator.forget()
        notes = result_notes(fused, scene.sources) + self._notes
        signature = self._signature(scene.images(fused))
        return Scores(values, signature, undefined, notes, self.profile.meanings)

    def _signature(self, images: Sequence[Image]) -> str:
        return self.profile.signature((image.range for image in images), [self._source_count])

    def _score_and_warn(self, fused: ImageLike, stacklevel: int = 3) -> Any:
        """A form that is our own extension is no fault, and so is only noted."""
        scores = self.quietly(fused)
        if self._cuts_gradients or records_gradients(fused):
            _warn_once_of_gradients(stacklevel)
        if UNUSED_TRUTH in self._notes:
            warnings.warn(UNUSED_TRUTH, InputWarning, stacklevel)
        batched = isinstance(scores, BatchScores)
        for number, row in enumerate(scores if batched else [scores]):
            where = f" for image {number} of the batch" if batched else ""
            for key, reason in row.undefined.items():
                warnings.warn(f"{key} is NaN{where}: {reason}.", UndefinedWarning, stacklevel)
            for note in (note for note in row.notes if note not in self._notes):
                message = f"Image {number} of the batch: {note}" if batched else note
                warnings.warn(message, InputWarning, stacklevel)
        return scores


class _OneCall(Scorer):
    """Its sources cannot change before they are used, and so need no copy."""

    def _held(self, source: Image) -> Image:
        return source


def evaluate_one(
    chosen: Convention,
    sources: Sequence[ImageLike],
    fused: ImageLike,
    truth: ImageLike | None,
    data_range: DataRange,
) -> Any:
    """The body of each metric's public function. There are no `sources` for one such as `en`."""
    if truth is not None and chosen.compares_with != "truth":
        remedy = 'Add variant="truth"' if "truth" in chosen.metric.variants else "Leave it out"
        raise InputError(f"{chosen.key} does not compare with a ground truth. {remedy}.")
    if not sources:
        if records_gradients(fused):
            _warn_once_of_gradients(stacklevel=3)
        loaded = load_batch(fused, *given_scales(data_range, ["fused"]))
        fused, data_range = loaded if is_batch(fused) else loaded[0], None
    a, b, *more = sources or (fused, fused)
    profile = Profile("custom", (chosen,))
    scorer = _OneCall(a, b, *more, truth=truth, profile=profile, data_range=data_range, memory=0)
    return scorer._score_and_warn(fused, stacklevel=4)[chosen.key]


def _warn_once_of_gradients(stacklevel: int) -> None:
    global _warned_of_gradients
    if not _warned_of_gradients:
        _warned_of_gradients = True
        warnings.warn(_NO_GRADIENTS, InputWarning, stacklevel + 1)


def check_counts(**batches: Sequence[Any]) -> None:
    if len({len(batch) for batch in batches.values()}) > 1:
        counts = " and ".join(f"{len(batch)} in {role}" for role, batch in batches.items())
        raise InputError(
            f"The numbers of images differ: {counts}. Give one of each for every pair."
        )
