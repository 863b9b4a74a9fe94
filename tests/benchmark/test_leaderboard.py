import csv
import io
from dataclasses import replace
from math import inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_runs import SIGNATURE, cells_of, made_run, noisy_scores
from scipy.stats import rankdata

from fusionmetrics.benchmark.leaderboard import leaderboard, leaderboard_of, metric_column
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import Failure
from fusionmetrics.errors import InputError
from fusionmetrics.tables import table_formats


def marks(table, head):
    return {name: row[head].mark for name, row in cells_of(table).items() if row[head].mark}


def test_a_small_leaderboard_in_full():
    run = made_run(
        {
            "en": {"low": [1, 2], "high": [5, 6], "mid": [3, 4], "control": [9, 9]},
            "nabf": {"low": [0.1, 0.1], "high": [0.2, 0.2], "mid": [0.3, 0.3], "control": [1, 1]},
        }
    )
    assert leaderboard(run).render("markdown").splitlines() == [
        "**Mean scores on made**",
        "",
        "| Method | EN ↑ | NABF ↓ | Mean rank | Pairs |",
        "| :--- | ---: | ---: | ---: | ---: |",
        "| high | **5.5000** | <ins>0.2000</ins> | **1.50** | 2 |",
        "| low | 1.5000 | **0.1000** | <ins>2.00</ins> | 2 |",
        "| mid | <ins>3.5000</ins> | 0.3000 | 2.50 | 2 |",
        "| *Controls* |  |  |  |  |",
        "| control | 9.0000 | 1.0000 |  | 2 |",
        "",
        "- Best in bold, second underlined. ↑ higher is better, ↓ lower. Mean rank is over the "
        "metrics; equal as printed is a tie.",
        "- A lead proves little where a control beats every method: EN (control).",
        "- Pairs: 2",
        f"- Data fingerprint: `{run.fingerprint[:12]}`",
        f"- Signature: `{SIGNATURE}`",
    ]


def test_the_csv_is_rectangular_with_full_precision():
    run = made_run({"en": {"a": [1 / 3], "b": [0.25], "control": [0.0]}})
    rows = list(csv.DictReader(io.StringIO(leaderboard(run).render("csv"))))
    assert [float(row["EN ↑"]) for row in rows] == [1 / 3, 0.25, 0]
    assert [row["Best in"] for row in rows] == ["EN ↑; Mean rank", "", ""]
    assert [row["Mean rank"] for row in rows] == ["1.0", "2.0", ""]
    assert {(row["Pairs"], row["Signature"]) for row in rows} == {("1", SIGNATURE)}


def test_means_and_ranks_agree_with_pandas_and_scipy():
    run = made_run(noisy_scores(list("abcdefg"), 9))
    means = run.scores.pivot_table("value", "method", "metric").round(4)
    ranks = [rankdata(-means["en"]), rankdata(-means["qabf"]), rankdata(means["nabf"])]
    rows = cells_of(leaderboard(run))
    assert [rows[name]["EN ↑"].text for name in means.index] == [f"{x:.4f}" for x in means["en"]]
    assert [rows[name]["Mean rank"].value for name in means.index] == list(np.mean(ranks, axis=0))


def test_ties_are_judged_as_printed():
    run = made_run({"en": {"a": [1 + 4e-9], "b": [1 - 4e-9], "c": [0.9], "control": [1.000049]}})
    table = leaderboard(run)
    assert marks(table, "EN ↑") == {"a": "best", "b": "best", "c": "second"}
    assert [cells_of(table)[name]["Mean rank"].value for name in "abc"] == [1.5, 1.5, 3]
    assert not table.notes and not table.comments


def test_there_are_as_many_decimals_as_tell_the_methods_apart():
    scores = {
        "en": {"a": [1.000004], "b": [0.999996], "c": [0.9]},
        "sf": {"a": [1], "b": [2], "c": [2]},
    }
    assert Ranking(made_run(scores)).digits == {"en": 6, "sf": 4}


def test_a_table_gives_no_advice_and_few_notes():
    notes = ["Only the test split is used; --split all adds train.", "Give --fit crop."]
    table = leaderboard(made_run({"en": {"a": [1]}}, notes=notes + [f"{n}." for n in range(20)]))
    assert table.comments[0] == "Only the test split is used."
    assert table.comments[6:] == ["There are 15 more notes in run.json."]


def test_a_mean_half_way_between_two_digits_is_ranked_as_it_is_printed():
    ranking = Ranking(made_run({"en": {"a": [0.00125], "b": [0.0013]}}), digits={"en": 4})
    table = leaderboard_of(ranking, [metric_column(ranking, "en")])
    assert [row["EN ↑"].text for row in cells_of(table).values()] == ["0.0013", "0.0013"]
    assert marks(table, "EN ↑") == {"a": "best", "b": "best"}


def test_a_score_that_is_there_twice_is_refused():
    run = made_run({"en": {"a": [1, 2]}})
    with pytest.raises(InputError, match="has en twice for a on pair 02"):
        Ranking(replace(run, scores=run.scores.iloc[[0, 1, 1]]))


def test_a_metric_that_is_best_at_zero():
    table = leaderboard(made_run({"rsfe": {"a": [-0.5], "b": [0.2], "c": [-0.1], "d": [0.9]}}))
    assert marks(table, "RSFE →0") == {"c": "best", "b": "second"}


def test_infinite_values_rank_and_print():
    table = leaderboard(made_run({"psnr": {"a": [30, 40], "b": [inf, 1], "c": [inf, -inf]}}))
    assert [row["PSNR ↑"].text for row in cells_of(table).values()] == ["∞", "35.0000", "n/a"]
    assert marks(table, "PSNR ↑") == {"b": "best", "a": "second"}


def test_a_method_that_lacks_a_result_takes_no_rank_and_costs_the_others_nothing():
    scores = {"en": {"a": [1, 3], "b": [2, 4], "gap": [9, None]}}
    run = made_run(scores, failures=[Failure("gap", "02", "ValueError: no")])
    table = leaderboard(run)
    rows = cells_of(table)
    assert (rows["a"]["EN ↑"].value, rows["a"]["Pairs"].value) == (2, 2)
    assert (rows["gap"]["Mean rank"].text, rows["gap"]["Pairs"].value) == ("", 1)
    assert marks(table, "EN ↑") == {"b": "best", "a": "second"}
    assert table.blocks == {2: "Incomplete"}
    assert "gap failed on pair 02: ValueError: no." in table.comments
    assert table.footnotes() == ["† Incomplete: it has results for 1 of 2 pairs, and no rank."]

    common = Ranking(run, common_pairs=True)
    assert (common.ranked, common.pairs) == (["gap", "b", "a"], ["01"])
    assert common.means["en"].to_dict() == {"a": 1, "b": 2, "gap": 9}


def test_when_no_method_is_complete_all_are_ranked_on_the_shared_pairs():
    scores = {"en": {"a": [None, 1, 9], "b": [9, 2, None], "control": [5, 0, 5]}}
    table = leaderboard(made_run(scores))
    assert [row["EN ↑"].value for row in cells_of(table).values()] == [2, 1, 0]
    assert "Left out of every row, as some method has no result: 2 pairs (01, 03)." in table.notes


def test_an_undefined_value_takes_its_pair_from_every_row_and_says_so():
    table = leaderboard(made_run({"cc": {"a": [1, 2, nan], "b": [3, 4, 100]}}))
    assert [row["CC ↑"].value for row in cells_of(table).values()] == [3.5, 1.5]
    assert table.notes == ["CC is undefined on pair 03; every row holds its mean over the other 2."]
    assert table.comments == ["CC is undefined for a on pair 03."]


def test_a_method_that_is_never_defined_ranks_last_and_a_control_drops_no_pair():
    table = leaderboard(made_run({"cc": {"a": [nan, nan], "b": [-3, -4], "control": [1, nan]}}))
    rows = cells_of(table)
    assert [row["CC ↑"].text for row in rows.values()] == ["-3.5000", "n/a", "n/a"]
    assert rows["a"]["Mean rank"].value == 2
    assert ["ranks last" in it for it in table.comments if "(NaN)" in it] == [True, False]


@pytest.mark.parametrize(
    ("flag", "word"),
    [
        ({"stretched": True}, "stretched"),
        ({"lossy": True}, "lossy"),
        ({"trained_on_these_pairs": True}, "been trained on"),
        ({"note": "reconstruction"}, "Reconstruction"),
    ],
)
def test_flagged_rows_are_marked_in_every_format(flag, word):
    table = leaderboard(made_run({"en": {"a": [2], "b": [1]}}, info={"b": flag}))
    assert [bool(row[0].remarks) for row in table.rows] == [False, True]
    assert all(word in table.render(format) for format in table_formats())


VALUES = st.sampled_from([None, nan, inf, -inf, 0.0, 1.0, 2.5])


@given(st.lists(st.lists(VALUES, min_size=3, max_size=3), min_size=4, max_size=4))
def test_whatever_is_missing_ranked_means_are_over_one_set_of_pairs(rows):
    scores = dict(zip(["a", "b", "c", "control"], rows, strict=True))
    run = made_run({"en": scores})
    ranking = Ranking(run)
    counted = [int(pair) - 1 for pair in ranking.values("en").index]
    for name in ranking.comparable("en"):
        assert ranking.means["en"][name] == sum(scores[name][i] for i in counted) / len(counted)
    if any(value is None or value != value for row in rows for value in row):
        assert ranking.notes
    assert all(leaderboard(run).render(format) for format in table_formats())


def test_a_run_without_any_score():
    table = leaderboard(made_run({"en": {"a": [None], "control": [None]}}))
    assert [row["EN ↑"].text for row in cells_of(table).values()] == ["n/a", "n/a"]


def test_a_lone_method_that_always_failed_lacks_all_the_pairs():
    table = leaderboard(made_run({"en": {"mine": [None, None]}}))
    assert "results for 0 of 2 pairs" in table.footnotes()[0]
