"""With a stand-in for Transformers. The real model is in test_reference_ap.py."""

import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
import torch
from labelled_runs import values_of, write_json

from fusionmetrics.benchmark import detect
from fusionmetrics.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::fusionmetrics.errors.InputWarning")


@pytest.fixture
def transformers(folder, monkeypatch):
    """The hub's model knows `Person` and `automobile`, and always finds one person."""
    Path("commit1").mkdir()
    names = {"id2label": {"0": "N/A", "1": "automobile", "7": "Person"}}
    hub, library, network = MagicMock(), MagicMock(), MagicMock()
    hub.hf_hub_download.return_value = write_json(Path("commit1/config.json").absolute(), names)
    network.float().to().eval().device = torch.device("cpu")
    library.AutoModelForObjectDetection.from_pretrained.return_value = network, {"missing_keys": []}
    found = {"boxes": [[3, 3, 13, 15]], "scores": [0.9], "labels": [7]}
    library.AutoImageProcessor.from_pretrained().post_process_object_detection.return_value = [
        {key: torch.tensor(values) for key, values in found.items()}
    ]
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    monkeypatch.setitem(sys.modules, "transformers", library)
    return library


def test_classes_are_matched_by_name_and_the_others_are_named(folder, transformers):
    with pytest.warns(InputWarning, match="does not know this class: car, bus"):
        values = values_of(detect(folder, "data/labels"))
    assert {name for _, name, _ in values} == {"person", "all"}
    assert values["dwt", "person", "ap50"] > 0
    renamed = values_of(detect(folder, "data/labels", classes="person,car=automobile"))
    assert renamed["dwt", "automobile", "ap"] == 0
    with pytest.raises(InputError, match="knows none of the classes bus"):
        detect(folder, "data/labels", classes="bus")


def test_the_model_is_loaded_again_only_if_it_has_changed(folder, transformers):
    load = transformers.AutoModelForObjectDetection.from_pretrained
    for detector, revision in ((None, "commit1"), ("commit1", None)):
        load.reset_mock()
        for _ in range(2):
            detect(folder, "data/labels", detector=detector)
        assert load.call_count == 1
        assert load.call_args.kwargs["revision"] == revision
        assert load.call_args.kwargs["trust_remote_code"] is False
    Path("commit1/model.safetensors").write_bytes(b"retrained")
    detect(folder, "data/labels", detector="commit1")
    assert load.call_count == 2


def test_the_model_goes_to_the_gpu_where_there_is_one(folder, transformers, monkeypatch):
    monkeypatch.delenv("FUSIONMETRICS_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    detect(folder, "data/labels")
    network, _ = transformers.AutoModelForObjectDetection.from_pretrained()
    network.float().to.assert_called_with(torch.device("cuda"))


def test_a_model_without_a_trained_head_is_refused(folder, transformers):
    load = transformers.AutoModelForObjectDetection.from_pretrained
    load.return_value[1]["missing_keys"].append("bbox_predictor.weight")
    with pytest.raises(InputError, match="lacks weights that a detector needs"):
        detect(folder, "data/labels")
