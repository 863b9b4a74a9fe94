from pathlib import Path

import numpy as np
import pytest
import torch
from labelled_runs import SHAPE, values_of
from PIL import Image
from running import run, save
from torchmetrics.functional.classification import multiclass_jaccard_index

from fusionmetrics.benchmark import segment
from fusionmetrics.benchmark.downstream.storage import read_results
from fusionmetrics.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::fusionmetrics.errors.InputWarning")

MASKS = "data/masks"


def random_masks(ignored=255):
    """Labels of the classes 0 to 3, and predictions that are half right and also have a 5."""
    random = np.random.default_rng(0)
    labels = random.choice([0, 1, 2, 3, ignored], (4, *SHAPE), p=[0.6, 0.2, 0.1, 0.02, 0.08])
    labels[1][labels[1] == 3] = 0
    wrong = (random.random(labels.shape) < 0.5) | (labels == ignored)
    return labels, np.where(wrong, random.choice([0, 1, 2, 3, 5], labels.shape), labels)


def write_masks(folder, masks, form="grey"):
    Path(folder).mkdir(exist_ok=True)
    for pair, mask in enumerate(masks, 1):
        picture = Image.fromarray(mask.astype(np.uint16 if form == "16-bit" else np.uint8))
        if form == "palette":
            picture.putpalette(np.random.default_rng(0).bytes(768))
        (picture.convert("RGB") if form == "rgb" else picture).save(f"{folder}/{pair}_label.PNG")
    return folder


def by_torchmetrics(labels, found, average, ignored=255):
    tensors = torch.from_numpy(found), torch.from_numpy(labels)
    return multiclass_jaccard_index(*tensors, 6, average, ignored).numpy()


@pytest.mark.parametrize(
    ("form", "ignored"), [("grey", 255), ("palette", 255), ("rgb", 9), ("16-bit", 65535)]
)
def test_iou_equals_that_of_torchmetrics(form, ignored, folder):
    labels, found = random_masks(ignored)
    predictions = {"dwt": write_masks("found", found, form)}
    ignore = None if ignored == 255 else ignored
    with pytest.warns(InputWarning, match="Never labelled.*: 5"):
        table = segment(
            folder, write_masks("truth", labels, form), predictions=predictions, ignore=ignore
        )
    expected = by_torchmetrics(labels, found, None, ignored)
    expected = {str(n): expected[n] for n in (0, 1, 2, 3, 5)}
    expected["all"] = float(by_torchmetrics(labels, found, "macro", ignored))
    assert dict(zip(table["class"], table["value"], strict=True)) == pytest.approx(expected)


def test_a_draw_is_the_mean_iou_of_the_drawn_images(folder):
    labels, found = random_masks()
    segment(folder, write_masks("truth", labels), predictions={"dwt": write_masks("found", found)})
    draws = read_results(folder)["segmentation"].rows["dwt"].draws["iou"]
    for value, drawn in zip(draws, np.random.default_rng(0).integers(4, size=(3, 4)), strict=True):
        expected = by_torchmetrics(labels[drawn], found[drawn], "macro")
        assert value == pytest.approx(expected, abs=1e-6)


def test_predicting_the_ignored_value_is_a_miss(folder):
    labels = np.ones((4, *SHAPE), int)
    found = np.where(np.arange(4)[:, None, None], labels, 255)
    table = segment(folder, write_masks("t", labels), predictions={"dwt": write_masks("f", found)})
    assert values_of(table) == {("dwt", "1", "iou"): 0.75, ("dwt", "all", "iou"): 0.75}


def test_a_function_may_answer_with_classes_or_with_scores(folder):
    def scores(image):
        levels = torch.tensor([50.0, 110, 170, 230]).view(1, 4, 1, 1)
        return -(torch.from_numpy(image[..., 0]) - levels).abs().bfloat16()

    one, other = (
        values_of(segment(folder, MASKS, segmenter=it)) for it in ("models.py:segment", scores)
    )
    assert one["source-a", "all", "iou"] == other["source-a", "all", "iou"] == 1
    assert one["source-b", "car", "iou"] == other["source-b", "car", "iou"] == 0


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (np.zeros((20, 24), int), r"the shape \(20, 24\)"),
        (np.zeros((*SHAPE, 4)), "with the classes first"),
        ({"out": 1}, "the shape"),
        (np.full(SHAPE, 0.5), "not class numbers"),
        (np.full(SHAPE, -1), "not class numbers"),
        (np.full(SHAPE, np.nan), "not class numbers"),
        (np.full(SHAPE, 4), "has the class 4"),
        (np.full(SHAPE, 300), "holds the value 300"),
    ],
)
def test_a_wrong_answer_is_refused(answer, message, folder):
    with pytest.raises(InputError, match=message):
        segment(folder, MASKS, segmenter=lambda _: answer)


def test_a_network_predicts_in_evaluation_mode_and_is_left_in_its_own(folder):
    network, modes = torch.nn.Dropout(), set()
    network.register_forward_hook(lambda layer, *_: modes.add(layer.training))
    segment(folder, MASKS, segmenter=lambda image: network(torch.zeros(SHAPE)))
    assert (modes, network.training) == ({False}, True)


def test_a_wrapper_whose_train_means_training_is_left_alone(folder):
    class Wrapper(torch.nn.Module):
        def __call__(self, image):
            return np.zeros(SHAPE)

        def train(self, mode=True):
            pytest.fail("It has started to train.")

    wrapper = Wrapper()
    table = segment(folder, MASKS, segmenter=lambda image: wrapper(image))
    assert table["value"].max() > 0.5


def test_a_function_that_exits_does_not_pass_for_success(folder):
    Path("leaving.py").write_text("import sys\ndef segment(image): sys.exit()\n")
    with pytest.raises(InputError, match=r"raised SystemExit \(leaving\.py, line 2\)"):
        segment(folder, MASKS, segmenter="leaving.py:segment")


def test_shifted_classes_are_refused_and_a_constant_answer_is_not(folder):
    labels = random_masks(ignored=0)[0]
    truth = write_masks("truth", labels)
    with pytest.raises(InputError, match="0 as 1, 1 as 2"):
        segment(folder, truth, predictions={"dwt": write_masks("found", labels + 1)})
    values = values_of(segment(folder, MASKS, segmenter=lambda _: np.ones(SHAPE, bool)))
    assert values["dwt", "background", "iou"] == 0 < values["dwt", "person", "iou"]


def test_black_and_white_masks_need_to_say_what_white_is(folder):
    truth = write_masks("truth", 255 * (random_masks()[0] == 1))
    with pytest.raises(InputError, match="only 0 and 255"):
        segment(folder, truth, predictions={"dwt": truth})
    table = segment(folder, truth, predictions={"dwt": truth}, ignore=-1, classes="255=road")
    assert list(table["class"]) == ["road", "all"]
    ones = write_masks("ones", random_masks()[0] == 1)
    with pytest.raises(InputError, match=r"classes 0 and 1, but .* the ignored value and 0"):
        segment(folder, ones, predictions={"dwt": truth})


@pytest.mark.parametrize(
    ("picture", "kind", "message"),
    [
        (Image.new("L", (24, 20)), "PNG", "an image of 24×20"),
        (Image.new("RGB", SHAPE[::-1], "red"), "PNG", "holds colours"),
        (Image.new("L", SHAPE[::-1]), "JPEG", "is a JPEG file"),
        (Image.new("L", SHAPE[::-1], 7), "PNG", "1.png has the class 7"),
    ],
)
def test_bad_masks_are_refused(picture, kind, message, folder):
    picture.save(f"{MASKS}/1.png", kind)
    with pytest.raises(InputError, match=message):
        segment(folder, MASKS, segmenter="models.py:segment")


def test_a_missing_mask_is_never_taken_as_empty(folder):
    found = write_masks("found", random_masks()[1][:3] % 4)
    with pytest.raises(InputError, match="no mask for pair 4"):
        segment(folder, MASKS, predictions={"dwt": found})
    Path(MASKS, "4.png").unlink()
    with pytest.warns(InputWarning, match="labels are missing: pair 4"):
        segment(folder, MASKS, predictions={"dwt": found})


def test_masks_are_cut_like_a_cropped_run(folder):
    for file in Path("data/vi").iterdir():
        save(file, np.asarray(Image.open(file))[:30, :32])
    cropped = run("data", ["max"], "cropped", fit="crop", metrics="en")
    values = values_of(segment(cropped, MASKS, segmenter="models.py:segment"))
    assert values["source-a", "all", "iou"] == 1
