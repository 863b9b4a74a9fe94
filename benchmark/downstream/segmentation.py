"""`segment`: how well a segmenter labels the pixels of a run's images."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import pandas as pd
from natsort import natsorted

from fusionmetrics._support.hashes import digest, file_hash
from fusionmetrics._support.names import name_list
from fusionmetrics._support.progress import progress
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.downstream.classes import ClassNames
from fusionmetrics.benchmark.downstream.iou import count_pixels, iou, pixel_confusion
from fusionmetrics.benchmark.downstream.job import (
    Predictions,
    check_classes,
    check_one_origin,
    job_on,
    shown_pairs,
)
from fusionmetrics.benchmark.downstream.masks import MaskLabels, predicted_masks
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.downstream.numbering import Confusion, check_two_classes
from fusionmetrics.benchmark.downstream.pair_files import existing
from fusionmetrics.benchmark.downstream.user_models import (
    Function,
    encode_mask,
    function_named,
    user_model,
)
from fusionmetrics.benchmark.inputs import PathLike
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError


def segment(
    run: Run | PathLike,
    labels: PathLike,
    *,
    segmenter: str | Function | None = None,
    predictions: Predictions | None = None,
    classes: ClassNames | None = None,
    ignore: int | None = None,
    methods: Sequence[str] | None = None,
    pairs: Sequence[str] | None = None,
    trust_classes: bool = False,
    force: bool = False,
) -> pd.DataFrame:
    """Score a segmenter on a run's fused images and sources, and add IoU to its `tasks.csv`.

    Returns the new rows of that file.

    Parameters
    ----------
    labels
        A folder of grey or palette PNG masks, in which each pixel holds its class number.
    segmenter
        "file.py:function", or a function. It gets an H×W×3 RGB array of uint8, and returns H×W
        class numbers, or classes×H×W scores.
    predictions
        In place of a segmenter: `{method: folder of masks}`.
    ignore
        The value of the labels' pixels that do not count. The default is 255, and -1 is none.
    classes, methods, pairs, trust_classes, force
        As for `detect`.
    """
    check_one_origin("--segmenter", segmenter, predictions, methods)
    function = function_named(segmenter or "")
    if not (function or predictions):
        raise InputError("Give --segmenter file.py:function, or --predictions METHOD=DIR.")
    with job_on(run, force) as job:
        truth = MaskLabels(
            existing(labels, "--labels"), job.images.frames, classes, ignore, job.notes
        )
        labelled = list(truth.files)
        shown = shown_pairs(pairs, labelled, lambda pair: len(truth.numbers[pair]))
        model = user_model(function, encode_mask) if function else None
        if model:
            files = job.predict(model, methods, labelled)
        else:
            paths = job.given_paths(predictions or {}, labelled)
            files = {row: predicted_masks(path, row, labelled) for row, path in paths.items()}

        def origin(row: str, pair: str) -> object:
            return f"The mask from {model.name} for pair {pair}" if model else files[row][pair]

        images = _confusions(truth, files, origin)
        totals = {row: _total(own) for row, own in images.items()}
        if not trust_classes:
            # A model that calls everything one class does turn the background into it.
            check_classes(totals, model, fewest_classes=2)
            check_two_classes(totals)
        scored = _scored_classes(truth, totals, job.notes)

        def examples(masks: Mapping[str, Path]) -> dict[str, str]:
            return {pair: truth.example(masks[pair], pair, scored) for pair in shown}

        groups = job.groups(labelled)
        hashes = thread_map(file_hash, truth.files.values())
        return job.save(
            "segmentation",
            model=model,
            labels_digest=digest(labelled, hashes, truth.ignore, scored),
            classes=scored,
            pairs=labelled,
            labelled=examples(truth.files),
            rows={
                row: (iou(own, scored, groups), examples(files[row])) for row, own in images.items()
            },
        )


def _confusions(
    truth: MaskLabels,
    files: Mapping[str, Mapping[str, Path]],
    origin: Callable[[str, str], object],
) -> dict[str, list[Confusion]]:
    """Of each row on each pair. A pair's labels are read once for all rows."""

    def of_pair(pair: str) -> list[Confusion]:
        labels, confusions = truth.read(truth.files[pair], pair), []
        for row, masks in files.items():
            counts = count_pixels(labels, truth.read(masks[pair], pair, origin(row, pair)))
            name_of = cache(partial(truth.classes.numbered, where=origin(row, pair)))
            confusions.append(pixel_confusion(counts, name_of))
        advance()
        return confusions

    with progress("Scoring the masks", len(truth.files)) as advance:
        by_pair = thread_map(of_pair, truth.files)
    return dict(zip(files, map(list, zip(*by_pair, strict=True)), strict=True))


def _total(confusions: list[Confusion]) -> Confusion:
    total: Confusion = Counter()
    for confusion in confusions:
        total.update(confusion)
    return total


def _scored_classes(truth: MaskLabels, totals: Mapping[str, Confusion], notes: Notes) -> list[str]:
    predicted = {guess for total in totals.values() for _, guess in total} - {""}
    seen = natsorted({*truth.present, *predicted})
    wanted = truth.classes.wanted(seen)
    if absent := [name for name in wanted if name not in seen]:
        notes.add(f"Left out, as no pixel has this class: {name_list(absent)}.")
    if unchosen := [name for name in truth.present if name not in wanted]:
        notes.background.append(f"Labelled, but not chosen: {name_list(unchosen)}.")
    if unlabelled := [name for name in wanted if name in predicted and name not in truth.present]:
        notes.add(
            f"Never labelled, so a row that predicts it has an IoU of 0 for it in its mean: "
            f"{name_list(unlabelled)}.",
            "Check the class numbers, or leave the class out of --classes.",
        )
    return [name for name in wanted if name in seen]
