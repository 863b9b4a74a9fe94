import pytest
from made_runs import cells_of, made_run

from fusionmetrics import reports
from fusionmetrics.errors import InputError

SCORES = {
    "en": {"full": [6, 8], "no-x": [5, 6], "other": [9, 9], "control": [1, 1]},
    "nabf": {"full": [0.1, 0.1], "no-x": [0.2, 0.3], "other": [0.5, 0.5], "control": [1, 1]},
}


def test_standard_deviations():
    cell = cells_of(reports.leaderboard_table(made_run(SCORES), spread="sd"))["full"]["EN ↑"]
    assert (cell.text, cell.detail) == ("7.0000", "± 1.4142")


def test_an_ablation_gives_changes_and_marks_the_best_of_its_own_rows():
    rows = cells_of(reports.ablation_table(made_run(SCORES), "full", ["no-x"]))
    assert list(rows) == ["full", "no-x"]
    assert [rows["no-x"][head].detail for head in ("EN ↑", "NABF ↓")] == ["(-1.5000)", "(+0.1500)"]
    assert (rows["full"]["EN ↑"].mark, rows["full"]["EN ↑"].detail) == ("best", "")


def test_an_ablation_refuses_rows_over_different_pairs():
    with pytest.raises(InputError, match="b lacks results"):
        reports.ablation_table(made_run({"en": {"a": [1, 2], "b": [1, None]}}), "a", ["b"])


def test_costs():
    rows = cells_of(reports.cost_table(made_run(SCORES, info={"full": {"parameters": 659217}})))
    assert [cell.text for cell in rows["full"].values()] == ["full", "659,217", "2.0", "1.50"]


def test_datasets_stand_side_by_side_each_with_its_own_marks_and_count():
    second = made_run({"en": {"no-x": [3, 3, 3], "full": [2, 2, 2]}}, dataset="ct")
    table = reports.datasets_table([made_run(SCORES), second])
    rows = cells_of(table)
    assert (rows["other"]["made: EN ↑"].mark, rows["no-x"]["ct: EN ↑"].mark) == ("best", "best")
    assert rows["other"]["ct: EN ↑"].text == ""
    assert table.facts["Pairs"] == "made: 2; ct: 3"
    with pytest.raises(InputError, match="different datasets"):
        reports.leaderboard_table([made_run(SCORES), second])


def test_choices_narrow_a_comparison():
    comparison = reports.compare(
        made_run(SCORES), methods=["FULL", "no-x"], metrics="nabf", controls=False, digits=1
    )
    assert [[cell.text for cell in row] for row in reports.leaderboard_table(comparison).rows] == [
        ["full", "0.1", "1.00"],
        ["no-x", "0.2", "2.00"],
    ]
    with pytest.raises(InputError, match="Did you mean 'other'"):
        reports.compare(made_run(SCORES), methods=["othr"])


def test_a_control_that_lacks_pairs_is_blank_beside_other_datasets():
    first = made_run({"en": {"a": [1, 2], "control": [9, None]}})
    table = reports.datasets_table([first, made_run({"en": {"a": [1]}}, dataset="ct")])
    assert cells_of(table)["control"]["made: EN ↑"].text == ""


def test_times_from_different_devices_are_told_apart():
    scores = {"en": {"full": [1], "other": [2], "old": [3]}}
    run = made_run(scores, info={"full": {"device": "A100"}, "other": {"device": "cpu"}})
    note = "Timed on different devices: full on A100; other on a CPU; old on a device that "
    note += "was not recorded."
    assert reports.cost_table(run).notes == [note]
    assert note in reports.quality_time_figure(run).caption
