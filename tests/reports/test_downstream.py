"""The tables and figures of detection and segmentation, and the commands that make their scores."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from command_line import call, refusal
from labelled_runs import copy_of, make_labelled_run, values_of
from made_runs import cells_of
from matplotlib.patches import Rectangle
from running import run

from fusionmetrics import benchmark, reports
from fusionmetrics.benchmark.downstream.storage import read_results
from fusionmetrics.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::fusionmetrics.errors.InputWarning")

AWKWARD = ["=1+1", "<b>50%_$x$", "融合"]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Six pairs, which is enough for intervals."""
    top = tmp_path_factory.mktemp("scored")
    made = make_labelled_run(top, 6, ["dwt", "lp", "max"])
    (top / "data/masks/classes.txt").write_text("\n".join(["background", *AWKWARD]), "utf-8")
    with warnings.catch_warnings(action="ignore"):
        benchmark.detect(made, top / "data/labels", detector=f"{top}/models.py:detect")
        benchmark.segment(made, top / "data/masks", segmenter=f"{top}/models.py:segment")
    return made


def by_key(table):
    return {row[0].key: row for row in table.rows}


def test_the_table_has_each_class_and_the_means_with_intervals(scored):
    table, stored = reports.task_table(scored, intervals=True), values_of(scored.folder)
    heads = ["person", "car", "bus", "mAP50 ↑", "mAP ↑"]
    assert [column.head for column in table.columns[1:]] == heads
    assert list(by_key(table))[2:] == ["source-a", "source-b", "max"]
    assert table.blocks == {2: "Controls"}
    keys = [*((name, "ap50") for name in ("person", "car", "bus", "all")), ("all", "ap")]
    for method, row in by_key(table).items():
        assert [cell.value for cell in row[1:]] == [stored[method, *key] for key in keys]
        (_, low), (_, high) = row[-1].parts
        assert low - 1e-6 <= row[-1].value <= high + 1e-6
    assert not any(cell.mark for row in table.rows[2:] for cell in row)
    assert "models.py:detect" in table.notes[0]
    assert "not trained on fused images" in table.notes[0]


def test_the_figure_draws_the_stored_boxes(scored):
    result = read_results(scored.folder)["detection"]
    pair, boxes = next(iter(result.examples.items()))
    figure = reports.task_figure(scored)
    drawn = [it.get_bbox().bounds for it in figure.axes[0].patches if isinstance(it, Rectangle)]
    assert np.allclose(drawn, [box[1:] for box in boxes])
    assert np.allclose(drawn[0], (2 + int(pair), 3, 10, 12))
    assert "not trained on fused images" in figure.caption


def test_a_report_holds_both_tasks_and_keeps_class_names_as_text(scored, tmp_path):
    folder = copy_of(scored, tmp_path)
    before = (folder / "tasks.csv").read_bytes()
    page = reports.write_report(folder, dpi=50).read_text("utf-8")
    assert (folder / "tasks.csv").read_bytes() == before
    assert b",'=1+1," in before
    for task in ("detection", "segmentation"):
        assert f"{task.capitalize()} on 6 pairs" in page
        assert (folder / f"figures/{task}.pdf").exists()
    assert "&lt;b&gt;50%" in page
    assert "<b>50%" not in page
    assert r"50\%\_" in (folder / "tables/segmentation.tex").read_text("utf-8")


def test_runs_are_joined_only_if_they_were_scored_alike(scored, tmp_path, monkeypatch):
    copy_of(scored, tmp_path)
    monkeypatch.chdir(tmp_path)
    other = run(scored.options["dataset"], ["Mine=dwt[levels=1]"], "other", metrics="en")
    with pytest.raises(InputError, match="no detection scores"):
        reports.task_table(other)
    assert "Not scored with these labels and this model: Mine." in str(
        reports.task_table([other, scored])
    )
    for shift, is_joined in (("0", True), ("3", False)):
        Path("shift.txt").write_text(shift)
        benchmark.detect(other, "data/labels", detector="models.py:detect")
        assert ("Mine" in cells_of(reports.task_table([scored, other]))) == is_joined


def test_repeats_are_averaged(scored):
    stored = values_of(scored.folder)
    table = reports.task_table(reports.compare(scored, repeats={"Ours": "*[tp]"}), "segmentation")
    mean = (stored["dwt", "all", "iou"] + stored["lp", "all", "iou"]) / 2
    assert stored["dwt", "all", "iou"] != mean
    assert by_key(table)["Ours"][-1].value == pytest.approx(mean)


def test_the_commands_print_their_tables(scored, tmp_path, monkeypatch):
    copy_of(scored, tmp_path)
    monkeypatch.chdir(tmp_path)
    status, out, _ = call(
        *("detect", "run", "--labels", "data/labels", "--detector", "models.py:detect"),
        *("--classes", "car", "--methods", "dwt", "--pair", "2"),
    )
    assert (status, out.splitlines()[0]) == (0, "Detection on 6 pairs of data, with intervals")
    assert list(read_results(tmp_path / "run")["detection"].examples) == ["2"]
    masks = "segment", "run", "--labels", "data/masks"
    status, out, _ = call(*masks, "--predictions", "source-a=data/masks", "--ignore", "-1")
    assert (status, "1.0000 [1.0000, 1.0000]" in " ".join(out.split())) == (0, True)
    assert "--segmenter" in refusal(*masks)
