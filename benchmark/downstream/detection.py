"""`detect`: how well a detector finds the labelled objects in a run's images."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from fusionmetrics._support.hashes import digest
from fusionmetrics._support.names import listed, name_list
from fusionmetrics._support.progress import progress
from fusionmetrics.benchmark.downstream.average_precision import average_precision, box_confusion
from fusionmetrics.benchmark.downstream.box_files import BoxLabels, read_labels, read_predictions
from fusionmetrics.benchmark.downstream.boxes import SHOWN_SCORE, Box, Boxes, placed
from fusionmetrics.benchmark.downstream.classes import ClassNames, spelling
from fusionmetrics.benchmark.downstream.extra import from_extra
from fusionmetrics.benchmark.downstream.hub_detector import DEFAULT_DETECTOR, hub_detector
from fusionmetrics.benchmark.downstream.job import (
    Predictions,
    check_classes,
    check_one_origin,
    job_on,
    shown_pairs,
)
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.downstream.pair_files import existing
from fusionmetrics.benchmark.downstream.predicting import Model
from fusionmetrics.benchmark.downstream.user_models import (
    Function,
    encode_boxes,
    function_named,
    user_model,
)
from fusionmetrics.benchmark.inputs import PathLike
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError

_RENAME = "To match another name, write it as in --classes People=person,Car."


def detect(
    run: Run | PathLike,
    labels: PathLike,
    *,
    detector: str | Function | None = None,
    predictions: Predictions | None = None,
    classes: ClassNames | None = None,
    methods: Sequence[str] | None = None,
    pairs: Sequence[str] | None = None,
    trust_classes: bool = False,
    force: bool = False,
) -> pd.DataFrame:
    """Score a detector on a run's fused images and sources, and add AP to its `tasks.csv`.

    Returns the new rows of that file.

    Parameters
    ----------
    labels
        A folder of YOLO or Pascal VOC files, or a COCO file.
    detector
        A model on the Hugging Face hub or its folder, "file.py:function", or a function. It gets
        an H×W×3 RGB array of uint8, and returns rows of left, top, right, bottom, score and
        class. The default is facebook/detr-resnet-50.
    predictions
        In place of a detector: `{method: path}`, to a folder of YOLO files or a COCO file.
    classes
        The classes to score. If the labels have no list of their own: all names, in order.
    methods
        Run the detector only on these, and on the sources.
    pairs
        Those that the report's figure shows.
    trust_classes
        Go on though the predictions seem to number the classes in another way.
    force
        Predict every image again, and replace a `tasks.csv` that was edited.
    """
    check_one_origin("--detector", detector, predictions, methods)
    from_extra("pycocotools")
    with job_on(run, force) as job:
        truth = read_labels(existing(labels, "--labels"), job.images.frames, classes, job.notes)
        labelled = list(truth.boxes)
        shown = shown_pairs(pairs, labelled, lambda pair: _richness(truth.boxes[pair]))
        model = None if predictions else _detector(detector or DEFAULT_DETECTOR)
        scored = _scored_classes(truth, model, job.notes)
        if model:
            files = job.predict(model, methods, labelled)
            found = {row: _stored_boxes(own, truth, model) for row, own in files.items()}
        else:
            paths = job.given_paths(predictions or {}, labelled)
            found = {row: read_predictions(it, row, truth, job.notes) for row, it in paths.items()}

        confusions = {row: box_confusion(truth.boxes, own, scored) for row, own in found.items()}
        if not trust_classes:
            check_classes(confusions, model, fewest_classes=1)
        # One model may well find nothing in some of the rows.
        missing_all = [row for row in found if not confusions[row]]
        is_odd = not model or len(missing_all) == len(found)
        _note_unfound(found, scored, missing_all if is_odd else [], job.notes)
        rows, groups, labels_digest = {}, job.groups(labelled), digest(truth.boxes, scored)
        with progress("Scoring the boxes", len(found)) as advance:
            for row, boxes in found.items():
                score = partial(average_precision, truth.boxes, boxes, scored, groups)
                scores = job.remembered(digest(labels_digest, groups, boxes), score)
                rows[row] = scores, _examples(boxes, shown, scored)
                advance()
        return job.save(
            "detection",
            model=model,
            labels_digest=labels_digest,
            classes=scored,
            pairs=labelled,
            labelled=_examples(truth.boxes, shown, scored),
            rows=rows,
        )


def _detector(given: str | Function) -> Model:
    function = function_named(given if callable(given) else str(given))
    return user_model(function, encode_boxes) if function else hub_detector(str(given))


def _scored_classes(truth: BoxLabels, model: Model | None, notes: Notes) -> list[str]:
    boxes = [box for own in truth.boxes.values() for box in own]
    present = dict.fromkeys(sorted(box.name for box in boxes if box.counts))
    wanted = truth.classes.wanted(present)
    scored = [name for name in wanted if name in present]
    if not scored:
        raise InputError(
            f"The labels of these pairs have no box of {listed(wanted) or 'any class'}. "
            f"They have: {listed(present) or 'none'}. Check --labels and --classes."
        )
    if empty := [name for name in wanted if name not in present]:
        notes.add(f"Left out, as no labelled box has this class: {name_list(empty)}.")
    if unchosen := [name for name in present if name not in wanted]:
        notes.background.append(f"Labelled, but not chosen: {name_list(unchosen)}.")
    if ignored := sum(not box.counts for box in boxes):
        notes.background.append(
            f"Labelled boxes that are ignored as crowd or difficult: {ignored}."
        )
    if model is None or model.classes is None:
        return scored
    known = {spelling(truth.classes.named(name)) for name in model.classes}
    unknown = [name for name in scored if spelling(name) not in known]
    if unknown == scored:
        raise InputError(
            f"{model.name} knows none of the classes {listed(scored)}. It knows "
            f"{listed(dict.fromkeys(model.classes), 100)}. {_RENAME}"
        )
    if unknown:
        notes.add(f"Left out, as the model does not know this class: {listed(unknown)}.", _RENAME)
    return [name for name in scored if name not in unknown]


def _stored_boxes(files: Mapping[str, Path], truth: BoxLabels, model: Model) -> Boxes:
    def class_of(label: str | int) -> str:
        if isinstance(label, str):
            return truth.classes.named(label)
        truth.check_numbered(model.name)
        return truth.classes.numbered(label, f"A box from {model.name}")

    boxes = {
        pair: [
            Box(class_of(label), left, top, right - left, bottom - top, score)
            for left, top, right, bottom, score, label in json.loads(file.read_bytes())
        ]
        for pair, file in files.items()
    }
    return placed(boxes, truth.frames, model.name)


def _note_unfound(
    found: Mapping[str, Boxes], scored: list[str], missing_all: list[str], notes: Notes
) -> None:
    """An AP of 0 may be right, but more often the input is not what the user meant."""
    names = {box.name for boxes in found.values() for own in boxes.values() for box in own}
    if never := [name for name in scored if name not in names]:
        notes.add(
            f"Never predicted for {name_list(found)}, so its AP is 0: {listed(never)}.",
            f"If the model does not know a class, leave it out of --classes. {_RENAME}",
        )
    if missing_all:
        notes.add(
            f"No predicted box covers a labelled one for {name_list(missing_all)}.",
            "Check that the boxes are for images of this size, and the order of their numbers.",
        )


def _richness(boxes: list[Box]) -> tuple[int, int]:
    return len({box.name for box in boxes}), len(boxes)


def _examples(boxes: Boxes, pairs: list[str], classes: list[str]) -> dict[str, Any]:
    return {
        pair: [
            [classes.index(box.name), *(round(value, 1) for value in box.place)]
            for box in boxes[pair]
            if box.name in classes and box.counts and box.score >= SHOWN_SCORE
        ]
        for pair in pairs
    }
