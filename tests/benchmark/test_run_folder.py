import json
import math
import shutil
from pathlib import Path

import pytest

from fusionmetrics.benchmark import load_run
from fusionmetrics.errors import InputError

# Written by release 0.1.0. It must stay as it is: every later release has to read it.
FORMAT_1 = Path(__file__).with_name("run_format_1")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "run")


def test_format_1_opens():
    run = load_run(FORMAT_1)
    scores = run.scores.set_index(["method", "pair", "metric"]).value
    assert scores["=1+1", "forest", "crr"] == 0.44147145968763063
    assert math.isnan(scores["flat", "forest", "crr"])
    assert list(run.methods) == ["=1+1", "flat", "broken", "average"]
    assert run.methods["average"].control
    assert run.metrics["en"].direction == "higher"
    assert run.groups == {"forest": "forest", "harbour": "harbour"}
    assert [failure.method for failure in run.failures] == ["broken", "broken"]
    assert run.image_path("flat", "forest") == FORMAT_1 / "fused/demo/flat/forest.png"
    assert len(run.times) == 6


def test_a_later_format_asks_for_an_upgrade(copy):
    record = json.loads((copy / "run.json").read_text())
    (copy / "run.json").write_text(json.dumps(record | {"format_version": 3}))
    with pytest.raises(InputError, match=r"format 3.*Upgrade"):
        load_run(copy)


@pytest.mark.parametrize(
    ("name", "said"), [("run.json", "no finished run"), ("times.csv", "damaged")]
)
def test_a_missing_file_gets_a_message(copy, name, said):
    (copy / name).unlink()
    with pytest.raises(InputError, match=said):
        load_run(copy)


@pytest.mark.parametrize("change", [(",", ";"), ("demo,flat,", "flat,"), ("nan", "#N/A")])
def test_scores_that_a_spreadsheet_has_mangled_get_a_message(copy, change):
    (copy / "scores.csv").write_text((copy / "scores.csv").read_text().replace(*change))
    with pytest.raises(InputError, match="has been changed"):
        load_run(copy)
