"""AP and IoU with their intervals, beside the plain use of a library, which gives no interval."""

import io
from contextlib import redirect_stdout

import numpy as np
import pytest
from labelled_runs import CLASSES, coco_labels, coco_results
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from fusionmetrics.benchmark.downstream.average_precision import average_precision
from fusionmetrics.benchmark.downstream.boxes import Box
from fusionmetrics.benchmark.downstream.iou import count_pixels, iou, pixel_confusion

PAIRS = [str(number) for number in range(300)]


@pytest.fixture(scope="module")
def boxes():
    """For each image, 15 labelled boxes and 5 guesses at each."""
    random = np.random.default_rng(0)
    labels = {p: [(n % 3, *random.uniform(20, 400, 4)) for n in range(15)] for p in PAIRS}
    found = {
        pair: [(n, *(xywh + random.uniform(-19, 19, 4)), random.random()) for n, *xywh in own * 5]
        for pair, own in labels.items()
    }
    return labels, found


@pytest.fixture(scope="module")
def masks():
    blocks = np.random.default_rng(0).integers(9, size=(2, 50, 24, 32), dtype=np.uint16)
    return blocks.repeat(20, axis=2).repeat(20, axis=3)


@pytest.mark.benchmark(group="AP of 300 images")
def test_ap_with_interval(benchmark, boxes):
    named = [
        {pair: [Box(CLASSES[n], *rest) for n, *rest in own] for pair, own in each.items()}
        for each in boxes
    ]
    benchmark.pedantic(average_precision, (*named, CLASSES, PAIRS))


@pytest.mark.benchmark(group="AP of 300 images")
def test_ap_by_pycocotools_alone(benchmark, boxes):
    def evaluate():
        truth = COCO()
        truth.dataset = coco_labels(boxes[0])
        truth.createIndex()
        evaluation = COCOeval(truth, truth.loadRes(coco_results(boxes[1])), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()

    with redirect_stdout(io.StringIO()):
        benchmark.pedantic(evaluate)


@pytest.mark.benchmark(group="IoU of 50 masks of 640×480")
def test_iou_with_interval(benchmark, masks):
    def evaluate():
        images = [pixel_confusion(count_pixels(*both), str) for both in zip(*masks, strict=True)]
        return iou(images, list("012345678"), PAIRS[:50])

    benchmark.pedantic(evaluate, rounds=3)


@pytest.mark.benchmark(group="IoU of 50 masks of 640×480")
def test_iou_by_torchmetrics(benchmark, masks):
    import torch
    from torchmetrics.classification import MulticlassJaccardIndex

    def evaluate():
        metric = MulticlassJaccardIndex(9, ignore_index=255, validate_args=False)
        for labels, found in zip(*torch.from_numpy(masks.astype(np.uint8)), strict=True):
            metric.update(found.long(), labels.long())
        return metric.compute()

    benchmark.pedantic(evaluate, rounds=3)
