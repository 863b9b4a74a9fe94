import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from labelled_runs import (
    CLASSES,
    coco_labels,
    coco_results,
    make_labelled_run,
    scenes,
    values_of,
    write_json,
    write_voc,
    write_yolo,
)
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from running import run, save

from fusionmetrics.benchmark import detect
from fusionmetrics.benchmark.downstream import resampling
from fusionmetrics.benchmark.downstream.storage import read_results
from fusionmetrics.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::fusionmetrics.errors.InputWarning")

LABELS = "data/labels"


def guesses(boxes):
    """Each box twice, a little off, with random scores."""
    random = np.random.default_rng(1)
    return {
        pair: [(n, *(place + random.uniform(-2, 2, 4)), random.random()) for n, *place in own * 2]
        for pair, own in boxes.items()
    }


def by_pycocotools(labels, results):
    """AP and AP50, by its documented use."""
    truth = COCO(write_json(Path("truth.json"), labels))
    evaluation = COCOeval(truth, truth.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return list(evaluation.stats[:2])


def means(folder, labels, found, **options):
    if isinstance(found, list):
        found = write_json(Path("found.json"), found)
    values = values_of(detect(folder, labels, predictions={"dwt": found}, **options))
    return [values["dwt", "all", "ap"], values["dwt", "all", "ap50"]]


def test_every_format_agrees_with_pycocotools(folder):
    found = guesses(scenes())
    expected = by_pycocotools(coco_labels(scenes()), coco_results(found))
    assert 0 < expected[0] < expected[1] < 1
    voc = write_voc(Path("voc"), scenes())
    coco = write_json(Path("coco.json"), coco_labels(scenes()))
    yolo = write_yolo(Path("yolo"), {f"00{pair}_dwt": boxes for pair, boxes in found.items()})
    for labels in (LABELS, voc, coco):
        for predictions in (coco_results(found), yolo):
            got = means(folder, labels, predictions, classes=CLASSES)
            assert got == pytest.approx(expected, abs=1e-12)


def test_a_draw_is_the_ap_of_whole_groups(folder):
    groups = {"1": "x", "2": "x", "3": "y", "4": "z"}
    rows = "".join(f"{p},{g},data/ir/{p}.png,data/vi/{p}.png\n" for p, g in groups.items())
    Path("manifest.csv").write_text("pair,group,a,b\n" + rows)
    grouped = run("manifest.csv", ["dwt"], "grouped", metrics="en")
    found = guesses(scenes())
    means(grouped, LABELS, coco_results(found))
    draws = read_results(grouped.folder)["detection"].rows["dwt"].draws
    for index, drawn in enumerate(np.random.default_rng(0).integers(3, size=(3, 3))):
        pairs = [pair for n in drawn for pair in groups if groups[pair] == "xyz"[n]]
        labels, results = ({str(n): it[p] for n, p in enumerate(pairs)} for it in (scenes(), found))
        expected = by_pycocotools(coco_labels(labels), coco_results(results))
        assert [draws["ap"][index], draws["ap50"][index]] == pytest.approx(expected, abs=1e-6)


def test_a_class_that_a_draw_lacks_stays_in_its_mean():
    def score(images):
        return {"common": {"ap": 1.0}} | ({"rare": {"ap": 0.0}} if 0 in images else {})

    assert set(resampling.with_draws(score, list("abcdefgh")).draws["ap"]) == {0.5}


def test_the_sources_are_scored_as_they_are_without_controls(folder):
    seen = []
    detect(folder, LABELS, detector=lambda image: seen.append(image) or [], methods="dwt")
    assert {row for row, _, _ in values_of(folder)} == {"dwt", "source-a", "source-b"}
    for source in ("ir", "vi"):
        original = np.asarray(Image.open(f"data/{source}/1.png").convert("RGB"))
        assert any(it.dtype == np.uint8 and np.array_equal(it, original) for it in seen)


def test_a_function_may_answer_with_rows_or_with_tensors(folder):
    import torch

    def as_tensors(image):
        boxes = torch.tensor([[3.0, 3, 13, 15]], requires_grad=True)
        return {"boxes": boxes, "scores": torch.ones(1), "labels": torch.tensor([0])}

    answers = [as_tensors, lambda _: np.array([[3, 3, 13, 15, 1.0, 0]])]
    answers.append(lambda _: [(3, 3, 13, 15, 1, "Person"), (1, 1, 9, 9, 1, "zebra")])
    one, *others = (values_of(detect(folder, LABELS, detector=it)) for it in answers)
    assert 0 < one["dwt", "person", "ap"] < 1
    assert others == [one, one]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, "On pair 1 of .*Cannot read the detector's answer"),
        ([(1, 1, 9, 9, "car")], "Cannot read the detector's answer"),
        ([(1, 1, 9, 9, 2, 0.7)], "0.7 is no class"),
        ([(1, 1, 9, 9, 0.7, 3)], "has the class 3"),
        ([(20, 20, 9, 9, 0.7, 0)], "negative size"),
        ([(1, 1, 9, 9, float("nan"), 0)], "not finite"),
        ([(0.1, 0.1, 0.5, 0.5, 0.7, 0)], "fractions of the image"),
        ([(100, 100, 200, 200, 0.7, 0)], "outside their image"),
    ],
)
def test_a_wrong_answer_is_refused(answer, message, folder):
    with pytest.raises(InputError, match=message):
        detect(folder, LABELS, detector=lambda _: answer)
    assert not (folder / "tasks.csv").exists()


def test_an_empty_label_file_counts_and_a_missing_one_is_reported(folder):
    perfect = coco_results(scenes())
    Path(LABELS, "1.txt").write_text("")
    assert means(folder, LABELS, perfect)[1] < 0.9
    Path(LABELS, "1.txt").unlink()
    with pytest.warns(InputWarning, match="labels are missing: pair 1"):
        assert means(folder, LABELS, perfect) == pytest.approx([1, 1])


def test_an_image_without_predictions_has_no_boxes(folder):
    found = guesses(scenes())
    del found["2"]
    expected = by_pycocotools(coco_labels(scenes()), coco_results(found))
    with pytest.warns(InputWarning, match="no predictions for pair 2"):
        assert means(folder, LABELS, write_yolo(Path("yolo"), found)) == pytest.approx(expected)
    assert means(folder, LABELS, []) == [0, 0]


def test_crowds_and_difficult_boxes_are_neither_hits_nor_misses(folder):
    found = coco_results(scenes())[1:]
    crowd = coco_labels(scenes())
    crowd["annotations"][0]["iscrowd"] = 1
    file = write_voc(Path("voc"), scenes()) / "1.xml"
    file.write_text(file.read_text().replace("<difficult>0", "<difficult>1", 1))
    assert means(folder, LABELS, found)[1] < 1
    for labels in (write_json(Path("crowd.json"), crowd), "voc"):
        for results in (found, coco_results(scenes())):
            assert means(folder, labels, results, classes=CLASSES) == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.txt", "\ufeffperson \r\ncar\r\nno\r\n\r\n"),
        ("obj.names", "person\ncar\nno"),
        ("data.yaml", "nc: 3\nnames: [person, car, no]"),
        ("data.yaml", "names:\n  2: no\n  0: person\n  1: car"),
    ],
)
def test_the_class_list_is_found_at_the_top_of_a_yolo_dataset(name, text, folder):
    labels = write_yolo(Path("set/labels/val"), scenes())
    Path("set", name).write_bytes(text.encode())
    means(folder, labels, coco_results(scenes()))
    assert read_results(folder)["detection"].classes == ["person", "car", "no"]


@pytest.mark.parametrize(
    ("has_list", "classes", "expected"),
    [
        (True, "bus,Person", ["bus", "person"]),
        (True, "car=vehicle,bus=vehicle", ["vehicle"]),
        (False, "a,=1+1,c", ["a", "=1+1", "c"]),
        (False, "0=person,2=bus", ["person", "bus"]),
    ],
)
def test_classes_are_chosen_or_named(has_list, classes, expected, folder):
    if not has_list:
        Path(LABELS, "classes.txt").unlink()
    assert means(folder, LABELS, coco_results(scenes()), classes=classes) == pytest.approx([1, 1])
    assert read_results(folder)["detection"].classes == expected


def test_yolo_predictions_may_bring_their_own_class_list(folder):
    turned = {p: [(2 - n, *place, 1) for n, *place in own] for p, own in scenes().items()}
    yolo = write_yolo(Path("yolo"), turned)
    with pytest.raises(InputError, match="person as bus"):
        means(folder, LABELS, yolo)
    (yolo / "classes.txt").write_text("Bus\nCar\nPerson")
    assert means(folder, LABELS, yolo) == pytest.approx([1, 1])


def test_class_numbers_that_are_off_by_one_are_refused(folder):
    from_1 = coco_results(scenes(), first_class=1)
    with pytest.raises(InputError, match=r"has the class 3.*off by one"):
        means(folder, LABELS, from_1)
    Path(LABELS, "classes.txt").write_text("person\ncar\nbus\ntruck")  # Now every number is known.
    with pytest.raises(InputError, match=r"person as car, car as bus.*--trust-classes"):
        means(folder, LABELS, from_1)
    assert means(folder, LABELS, from_1, trust_classes=True) == [0, 0]
    Path(LABELS, "classes.txt").write_text("background\nperson\ncar\nbus")
    with pytest.raises(InputError, match="off by one"):
        detect(folder, LABELS, detector="models.py:detect", methods=["max"])


def test_image_numbers_that_are_off_by_one_are_refused(folder):
    with pytest.raises(InputError, match="nothing for pair 4, but has the images 0"):
        means(folder, LABELS, coco_results(scenes(), image_id=lambda pair: int(pair) - 1))


def test_labels_for_another_size_are_refused(folder):
    coco = write_json(Path("coco.json"), coco_labels(scenes(), (80, 96)))
    for labels in (coco, write_voc(Path("voc"), scenes(), (80, 96))):
        with pytest.raises(InputError, match="an image of 96×80, but this pair's images are 48×40"):
            detect(folder, labels, detector="models.py:detect")


def test_labels_are_cut_like_a_cropped_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_labelled_run(tmp_path)
    for file in Path("data/ir").iterdir():
        save(Path("cut", file.name), np.asarray(Image.open(file))[:24, :32])
    options = {"results": {"dwt": "cut"}, "fit": "crop", "metrics": "en", "trust_results": True}
    cropped = run("data", [], "cropped", **options)
    for labels in (LABELS, write_voc(Path("voc"), scenes())):
        values = values_of(detect(cropped, labels, detector="models.py:detect"))
        perfect = {name: value for (row, name, _), value in values.items() if row == "dwt"}
        assert perfect == pytest.approx({"person": 1, "car": 1, "all": 1})  # Each bus is cut off.
    with pytest.raises(InputError, match="the run cropped its images"):
        means(cropped, LABELS, write_yolo(Path("yolo"), guesses(scenes())))
    shutil.rmtree("data/vi")
    with pytest.raises(InputError, match="sizes are needed"):
        detect(cropped, LABELS, detector="models.py:detect")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("1.txt", "0 10 10 5 5", "Line 1 of .*1.txt.*fractions"),
        ("1.txt", "\n0 0,5 0,5 0,1 0,1", "Line 2 of"),
        ("1.txt", "0 .5 .5 .1 .1 .9", "must give class"),
        ("1.txt", "3 .5 .5 .1 .1", "has the class 3"),
        ("1.txt", "0 .5 nan .1 .1", "not finite"),
        ("01.txt", "", "more than one candidate"),
        ("1.xml", "<annotation/>", "both YOLO and Pascal VOC"),
        ("classes.txt", "person\n\ncar\nbus", "Line 2 of .* is empty"),
        ("classes.txt", "person\nall\nbus", "stands for the mean"),
        ("classes.txt", "", "no list of their names"),
        ("other.names", "car\nperson\nbus", "class lists .* differ"),
    ],
)
def test_bad_labels_are_refused(name, text, message, folder):
    Path(LABELS, name).write_text(text)
    with pytest.raises(InputError, match=message):
        detect(folder, LABELS, detector="models.py:detect")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": "nowhere"}, "no file or folder nowhere"),
        ({"labels": "data/ir"}, "has no labels for the run's pairs"),
        ({"labels": "models.py"}, "Cannot read .* as COCO JSON"),
        ({"predictions": ["dwt"]}, "Write METHOD=PATH"),
        ({"predictions": ["dtw=data"]}, "Unknown method 'dtw'"),
        ({"predictions": [f"dwt={LABELS}"]}, "save_conf"),
        ({"predictions": ["dwt=data"], "detector": "x"}, "not both"),
        ({"classes": "persn"}, "Did you mean 'person'"),
        ({"detector": "models.py:nothing"}, "has no function 'nothing'"),
    ],
)
def test_bad_arguments_are_refused(options, message, folder):
    with pytest.raises(InputError, match=message):
        detect(folder, **{"labels": LABELS} | options)


@pytest.mark.parametrize(
    ("module", "package"), [("pycocotools", "pycocotools"), ("huggingface_hub", r'"\.\[tasks\]"')]
)
def test_without_the_extra_the_message_says_what_to_install(module, package, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"needs {module}.*pip install {package}"):
        detect(folder, LABELS)


def test_a_file_of_weights_is_not_looked_for_on_the_hub(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(InputError, match=r"best\.pt holds weights, but no code.*file\.py:"):
        detect(folder, LABELS, detector="best.pt")
