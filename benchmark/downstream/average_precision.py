"""AP and AP50 of boxes, by pycocotools."""

import io
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from fusionmetrics.benchmark.downstream.boxes import Boxes
from fusionmetrics.benchmark.downstream.extra import from_extra
from fusionmetrics.benchmark.downstream.numbering import Confusion
from fusionmetrics.benchmark.downstream.resampling import ClassScores, Values, with_draws


def average_precision(
    labels: Boxes, found: Boxes, classes: Sequence[str], groups: Sequence[str]
) -> ClassScores:
    """Of each class and of their mean. Each class must have a labelled box that counts."""
    with redirect_stdout(io.StringIO()):  # pycocotools prints each of its steps.
        evaluation = from_extra("pycocotools.cocoeval").COCOeval(
            _as_coco(labels, classes), _as_coco(found, classes), "bbox"
        )
        # Of COCO's twelve numbers we need those for all sizes and 100 boxes.
        settings = evaluation.params
        settings.areaRng, settings.maxDets = settings.areaRng[:1], settings.maxDets[-1:]
        evaluation.evaluate()
    matches = np.array(evaluation.evalImgs, object).reshape(len(classes), len(labels))

    def by_class(images: np.ndarray) -> Values:
        # pycocotools has no public way to use the matches of an image twice.
        evaluation.evalImgs = list(matches[:, images].flat)
        settings.imgIds = evaluation._paramsEval.imgIds = list(range(len(images)))
        with redirect_stdout(io.StringIO()):
            evaluation.accumulate()
        # For each class: overlap thresholds × recalls, or -1 if these images lack the class.
        precisions = np.moveaxis(evaluation.eval["precision"][..., 0, 0], 2, 0)
        return {
            name: {"ap": float(precision.mean()), "ap50": float(precision[0].mean())}
            for name, precision in zip(classes, precisions, strict=True)
            if precision.min() >= 0
        }

    return with_draws(by_class, groups)


def box_confusion(labels: Boxes, found: Boxes, classes: Sequence[str]) -> Confusion:
    """For each labelled box, the class of the surest prediction that covers it."""
    overlaps = from_extra("pycocotools.mask").iou
    confusion: Confusion = Counter()
    for pair, guesses in found.items():
        boxes = [box for box in labels[pair] if box.name in classes and box.counts]
        if boxes and guesses:
            places = (np.array([box.place for box in each]) for each in (guesses, boxes))
            covers = overlaps(*places, [0] * len(boxes)).T >= 0.5
            scores = np.where(covers, [guess.score for guess in guesses], -np.inf)
            for box, own in zip(boxes, scores, strict=True):
                if own.max() > -np.inf:
                    confusion[box.name, guesses[own.argmax()].name] += 1
    return confusion


def _as_coco(boxes: Boxes, classes: Sequence[str]) -> Any:
    ids = {name: id for id, name in enumerate(classes)}
    every = [(i, box) for i, own in enumerate(boxes.values()) for box in own if box.name in ids]
    coco = from_extra("pycocotools.coco").COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(boxes))],
        "categories": [{"id": id} for id in ids.values()],
        "annotations": [
            {
                "id": id,
                "image_id": image,
                "category_id": ids[box.name],
                "bbox": box.place,
                "score": box.score,
                "iscrowd": int(box.crowd),
                # It ignores a box whose area is out of range, just as VOC does a difficult one.
                "area": -1 if box.difficult else box.width * box.height,
            }
            for id, (image, box) in enumerate(every, 1)  # The id 0 means "no match".
        ],
    }
    coco.createIndex()
    return coco
