from dataclasses import replace

import pytest
from made_runs import cells_of, made_run, saved

from fusionmetrics import reports
from fusionmetrics.benchmark.storage.run_folder import MetricInfo
from fusionmetrics.errors import InputError

SCORES = {
    "en": {"full": [6, 8], "no-x": [5, 6], "other": [9, 9], "control": [1, 1]},
    "nabf": {"full": [0.1, 0.1], "no-x": [0.2, 0.3], "other": [0.5, 0.5], "control": [1, 1]},
}


def only(*methods, **fields):
    return made_run({k: {m: row[m] for m in methods} for k, row in SCORES.items()}, **fields)


def test_standard_deviations():
    cell = cells_of(reports.leaderboard_table(made_run(SCORES), spread="sd"))["full"]["EN ↑"]
    assert (cell.text, cell.detail) == ("7.0000", "± 1.4142")


def test_an_ablation_gives_changes_and_marks_the_best_of_its_own_rows():
    rows = cells_of(reports.ablation_table(made_run(SCORES), "full", ["no-x"]))
    assert list(rows) == ["full", "no-x"]
    assert [rows["no-x"][head].detail for head in ("EN ↑", "NABF ↓")] == ["(-1.5000)", "(+0.1500)"]
    assert (rows["full"]["EN ↑"].mark, rows["full"]["EN ↑"].detail) == ("best", "(+0.0000)")


def test_an_ablation_refuses_rows_over_different_pairs():
    with pytest.raises(InputError, match="b lacks results"):
        reports.ablation_table(made_run({"en": {"a": [1, 2], "b": [1, None]}}), "a", ["b"])


def test_costs():
    rows = cells_of(reports.cost_table(made_run(SCORES, info={"full": {"parameters": 659217}})))
    assert [cell.text for cell in rows["full"].values()] == ["full", "2.0", "659,217", "1.50"]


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
        ["full", "0.1", "1.00", "2"],
        ["no-x", "0.2", "2.00", "2"],
    ]
    with pytest.raises(InputError, match="Did you mean 'other'"):
        reports.compare(made_run(SCORES), methods=["othr"])


def test_merged_runs_equal_one_run_and_keep_their_images(tmp_path):
    saved(only("full", "control", folder=tmp_path / "1"))
    saved(only("no-x", "other", "control", folder=tmp_path / "2"))
    merged = reports.compare([tmp_path / "1", tmp_path / "2"])
    expected = reports.leaderboard_table(made_run(SCORES))
    assert reports.leaderboard_table(merged).render("csv") == expected.render("csv")
    assert merged.run.image_path("other", "02") == tmp_path / "2/fused/1/1.png"


def changed_image(run):
    pairs = run.pairs | {"02": run.pairs["02"]._replace(digest="new")}
    return replace(run, pairs=pairs, fingerprint="another")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (only("other", pairs=["01", "07"]), "first has pair 02; only the second has pair 07"),
        (changed_image(only("other")), "fingerprints differ.*images.* differ in pair 02"),
        (
            only("other", signature="profile:custom|colour:channels|range:0..255"),
            "signatures differ: only the first has colour:luma; .* second has colour:channels",
        ),
        (made_run({"en": {"other": [1, 2]}}), "only the first has nabf"),
        (
            replace(only("other"), metrics={k: MetricInfo(k, "higher", "edited") for k in SCORES}),
            "the code of en, nabf changed",
        ),
        (made_run({k: {"full": [0, 0]} for k in SCORES}), "both have a method 'full'"),
    ],
)
def test_a_refusal_to_merge_names_the_difference(other, message):
    with pytest.raises(InputError, match=message):
        reports.compare([only("full"), other])
