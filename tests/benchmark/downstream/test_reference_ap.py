"""AP on ten pairs of M3FD. The expected values are pycocotools', from shared/README.md."""

import json
import os
import shutil

import pytest
from labelled_runs import (
    coco_labels,
    coco_results,
    values_of,
    write_json,
    write_voc,
    write_yolo,
)
from made_runs import made_run
from running import run
from shared_files import SHARED, needs

from fusionmetrics.benchmark import detect

pytestmark = [needs("samples/m3fd", "reference/detection"), pytest.mark.filterwarnings("ignore")]

SAMPLE, SHAPE = SHARED / "samples/m3fd", (768, 1024)
# AP, AP50, and the AP50 of person and car.
EXPECTED = {
    "source-a": [0.1164, 0.2137, 0.3072, 0.5477],
    "source-b": [0.2089, 0.3631, 0.2645, 0.6828],
    "average": [0.1377, 0.2684, 0.3594, 0.7143],
    "gff": [0.2444, 0.4115, 0.3929, 0.7482],
}
COLUMNS = [("all", "ap"), ("all", "ap50"), ("person", "ap50"), ("car", "ap50")]


@pytest.fixture(scope="module")
def sample_run(tmp_path_factory):
    """Predictions from files need no fused image, so none is made."""
    folder = tmp_path_factory.mktemp("m3fd")
    pairs = list(labelled_boxes())
    stored = made_run({"en": {"none": [0] * len(pairs)}}, folder=folder, pairs=pairs)
    stored.pairs.update({p: it._replace(size=list(SHAPE)) for p, it in stored.pairs.items()})
    for name, content in stored.files().items():
        (folder / name).write_bytes(content)
    return folder


def labelled_boxes():
    def box(line):
        number, x, y, w, h = map(float, line.split())
        return int(number), (x - w / 2) * 1024, (y - h / 2) * 768, w * 1024, h * 768

    files = sorted((SAMPLE / "labels").glob("*.txt"))
    return {file.stem: list(map(box, file.read_text().splitlines())) for file in files}


def found_boxes(source):
    boxes = {}
    for it in json.loads((SHARED / f"reference/detection/{source}.json").read_text()):
        boxes.setdefault(f"{it['image_id']:05}", []).append(
            (it["category_id"], *it["bbox"], it["score"])
        )
    return boxes


@pytest.mark.parametrize("prediction_form", ["coco", "yolo"])
@pytest.mark.parametrize("label_form", ["yolo", "voc", "coco", "coco from 1"])
def test_each_format_gives_the_reference_values(label_form, prediction_form, sample_run, tmp_path):
    classes, boxes = (SAMPLE / "classes.txt").read_text().split(), labelled_boxes()
    from_1 = label_form == "coco from 1"
    ids = {"image_id": lambda pair: 1 + list(boxes).index(pair), "first_class": 1} if from_1 else {}
    labels = SAMPLE / "labels"
    if label_form == "voc":
        labels = write_voc(tmp_path / "voc", boxes, SHAPE, [name.title() for name in classes])
        shutil.copy(SAMPLE / "classes.txt", tmp_path)
    elif label_form != "yolo":
        labels = write_json(tmp_path / "labels.json", coco_labels(boxes, SHAPE, classes, **ids))
    predictions = {}
    for row, source in {"source-a": "infrared", "source-b": "visible"}.items():
        predictions[row] = SHARED / f"reference/detection/{source}.json"
        if prediction_form == "yolo":
            predictions[row] = write_yolo(tmp_path / source, found_boxes(source), SHAPE)
        elif from_1:
            results = coco_results(found_boxes(source), **ids)
            predictions[row] = write_json(tmp_path / f"{source}.json", results)

    chosen = "person,car,bus,motorcycle"
    values = values_of(detect(sample_run, labels, predictions=predictions, classes=chosen))
    for row in predictions:
        assert [values[row, *it] for it in COLUMNS] == pytest.approx(EXPECTED[row], abs=1e-4)


@pytest.mark.slow
def test_the_real_model_gives_the_reference_values(tmp_path, monkeypatch):
    """Needs the extra `tasks`, in an environment of its own, and downloads the model."""
    pytest.importorskip("timm")
    monkeypatch.delitem(os.environ, "FUSIONMETRICS_OFFLINE")
    finished = run(SAMPLE, ["average", "gff"], tmp_path / "run", metrics="en")
    values = values_of(detect(finished, SAMPLE / "labels"))
    assert {name for _, name, _ in values} == {"person", "car", "bus", "motorcycle", "all"}
    for row, expected in EXPECTED.items():
        assert [values[row, *it] for it in COLUMNS] == pytest.approx(expected, abs=0.005), row
