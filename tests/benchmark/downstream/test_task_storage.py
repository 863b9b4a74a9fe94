"""Stored predictions, and `tasks.csv` through later commands."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from labelled_runs import count_calls, values_of
from running import run, save

from fusionmetrics.benchmark import detect, load_run, segment
from fusionmetrics.errors import InputError, InputWarning

pytestmark = pytest.mark.filterwarnings("ignore::fusionmetrics.errors.InputWarning")


def detected(folder, **options):
    return values_of(detect(folder, "data/labels", detector="models.py:detect", **options))


def segmented(folder, **options):
    return values_of(segment(folder, "data/masks", segmenter="models.py:segment", **options))


def rows_of(folder):
    return {row for row, _, _ in values_of(folder)}


def again(made, folder, methods, **options):
    return run(made.options["dataset"], methods, folder, metrics="en", **options)


@pytest.mark.parametrize("scored", [detected, segmented])
def test_predictions_are_reused_until_the_model_is_retrained(scored, folder, tmp_path):
    first = scored(folder)
    assert count_calls(tmp_path) == 16
    assert scored(folder) == first
    assert 0 < count_calls(tmp_path) <= 5
    assert scored(folder, force=True) == first
    assert count_calls(tmp_path) == 16
    Path("shift.txt").write_text("2")
    retrained = scored(folder)
    assert retrained != first
    assert retrained == scored(folder, force=True)


@pytest.mark.parametrize("file", ["models.py", "helper.py"])
def test_any_edit_of_the_code_predicts_everything_again(file, folder, tmp_path):
    Path("helper.py").write_text("")
    Path("models.py").write_text("import helper\n" + Path("models.py").read_text())
    detected(folder)
    count_calls(tmp_path)
    Path(file).write_text(Path(file).read_text() + "\n# edited")
    detected(folder)
    assert count_calls(tmp_path) == 16


def test_predictions_that_were_all_empty_are_not_trusted(folder):
    seen = []

    def nothing(image):
        return seen.append(1) or []

    for _ in range(2):
        detect(folder, "data/labels", detector=nothing)
    assert len(seen) == 32


def test_each_task_keeps_the_rows_of_the_other(folder):
    both = detected(folder) | segmented(folder)
    assert values_of(folder) == both
    assert (folder / "tasks.csv").read_text().startswith("dataset,method,task,class,metric,value\n")
    with pytest.warns(InputWarning, match="These rows leave tasks.csv.*: max"):
        fewer = detected(folder, methods=["dwt"])
    assert values_of(folder) == fewer | {key: it for key, it in both.items() if key[2] == "iou"}


def test_predictions_may_be_given_one_method_at_a_time(folder):
    for row in ("dwt", "max"):
        segment(folder, "data/masks", predictions={row: "data/masks"})
    assert rows_of(folder) == {"dwt", "max"}
    segment(folder, "data/masks", predictions={"dwt": "data/masks"}, classes="car")
    assert rows_of(folder) == {"dwt"}


def test_later_runs_keep_the_rows_whose_images_are_unchanged(made, folder):
    first = detected(folder)
    again(made, folder, ["average"], add=True)
    assert values_of(folder) == first
    again(made, folder, ["dwt=dwt[levels=1]"], add=True)
    assert values_of(folder) == {key: it for key, it in first.items() if key[0] != "dwt"}
    assert values_of(folder / "earlier/2") == first
    detected(folder)
    assert rows_of(folder) == {"max", "dwt", "average", "source-a", "source-b"}
    again(made, folder, ["max"], limit=2)
    assert not (folder / "tasks.csv").exists()


def test_an_edited_table_is_never_lost_and_never_stale(made, folder):
    detected(folder)
    edited = (folder / "tasks.csv").read_bytes() + b"my,own,note,,,\r\n"
    (folder / "tasks.csv").write_bytes(edited)
    with pytest.raises(InputError, match=r"tasks.csv was edited.*--force"):
        segmented(folder)
    again(made, folder, ["max"])
    assert (folder / "earlier/1/tasks.csv").read_bytes() == edited
    assert rows_of(folder) == {"max", "source-a", "source-b"}


def test_images_that_were_changed_by_hand_are_refused(folder):
    save(load_run(folder).image_path("dwt", "2"), np.zeros((40, 48), np.uint8))
    with pytest.raises(InputError, match="changed or deleted after the run"):
        detected(folder)


def test_a_method_that_lacks_an_image_is_left_out(folder):
    shutil.copytree(load_run(folder).image_path("dwt", "1").parent, "some")
    Path("some/3.png").unlink()
    partial = run("data", ["max"], "partial", results={"some": "some"}, trust_results=True)
    with pytest.warns(InputWarning, match="fused images are missing: some"):
        detected(partial)
    assert rows_of(partial.folder) == {"max", "source-a", "source-b"}


def test_without_its_sources_a_run_still_scores_its_methods(folder):
    own = run("data", ["max"], "own", metrics="en")
    shutil.rmtree("data/vi")
    with pytest.warns(InputWarning, match="sources are not scored"):
        assert detected(own)["max", "all", "ap"] > 0
    assert rows_of(own.folder) == {"max"}
