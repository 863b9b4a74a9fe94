"""Rows that are quoted from other papers."""

import pytest
from made_runs import cells_of, made_run, noisy_scores
from shared_files import SHARED, needs

from fusionmetrics import reports
from fusionmetrics.errors import InputError, InputWarning

SCORES = {
    "en": {"a": [6, 7], "b": [5, 5]},
    "qabf:script": {"a": [0.5, 0.5], "b": [0.3, 0.3]},
}
CLEAN = "dataset,method,EN,Qabf,source\nmade,X,7.10,0.45,Li 2020\nmade,Y,4.25,0.40,Li 2020\n"


@pytest.fixture
def compare(tmp_path):
    def with_file(text, run=None, encoding="utf-8", **choices):
        (tmp_path / "quoted.csv").write_text(text, encoding=encoding, newline="")
        return reports.compare(run or made_run(SCORES), reported=tmp_path / "quoted.csv", **choices)

    return with_file


def test_they_are_marked_and_ranked_with_the_rest(compare):
    table = reports.leaderboard_table(compare(CLEAN))
    rows = cells_of(table)
    assert {name: row["Mean rank"].value for name, row in rows.items()} == {
        "a": 1.5,
        "X": 1.5,
        "b": 3.5,
        "Y": 3.5,
    }
    assert (rows["X"]["EN ↑"].text, rows["X"]["EN ↑"].mark) == ("7.10", "best")
    assert table.footnotes() == ["† As reported in Li 2020."]


def test_they_claim_no_more_decimals_than_their_paper_gave(compare):
    rows = cells_of(reports.leaderboard_table(compare(CLEAN, digits=4)))
    assert (rows["X"]["EN ↑"].text, rows["a"]["EN ↑"].text) == ("7.10", "6.5000")


def test_they_tie_with_a_mean_that_their_paper_would_print_the_same(compare):
    run = made_run(SCORES | {"en": {"a": [7.104, 7.104], "b": [5, 5]}})
    assert compare(CLEAN, run, digits=3).ranks["en"][["a", "X"]].tolist() == [1.5, 1.5]


def test_they_are_left_out_of_whatever_needs_each_pair(compare):
    chosen = compare(CLEAN, made_run(noisy_scores(list("abc"), 6, list(SCORES))))
    for table in (reports.significance_table, reports.ranks_table, reports.cost_table):
        assert set(cells_of(table(chosen))) <= set("abc")
    spread = cells_of(reports.leaderboard_table(chosen, spread="interval"))
    assert spread["a"]["EN ↑"].detail and not spread["X"]["EN ↑"].detail


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace("\n", ";;\r\n"),
        CLEAN.replace(",", "\t"),
        'Table 2\n\nMethod ,Dataset,Q_AB/F ↑,en↑,Source\nX,Made,"0,45","7,1",Li 2020\n'
        'Y,Made,"0,4","4,25",Li 2020\n,,,,\nNotes\n',
        CLEAN.replace("7.10", "7.10 ± 0.02").replace("4.25", "４．２５"),
    ],
)
def test_the_file_is_read_as_spreadsheets_save_it(compare, text):
    assert compare(text).reported == compare(CLEAN).reported


def test_a_row_that_lacks_a_metric_has_marks_but_no_mean_rank(compare):
    rows = cells_of(reports.leaderboard_table(compare(CLEAN.replace("0.45", "–"))))
    assert [(cell.text, cell.mark) for cell in list(rows["X"].values())[1:]] == [
        ("7.10", "best"),
        ("", None),
        ("", None),
    ]
    assert rows["a"]["Mean rank"].value == 1


def test_a_method_that_was_also_run_has_two_rows(compare):
    assert compare(CLEAN.replace("X", "A"), ours="b").rows == ["a", "A (as reported)", "Y", "b"]


def test_methods_choose_among_them_only_if_they_name_one(compare):
    assert compare(CLEAN, methods=["a"], order="given").rows == ["a", "X", "Y"]
    assert compare(CLEAN, methods=["y", "a"], order="given").rows == ["Y", "a"]


def test_a_run_on_some_of_the_pairs_says_so(compare):
    table = reports.leaderboard_table(compare(CLEAN, made_run(SCORES, options={"limit": 2})))
    assert "may be fewer" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("Qabf", "VIF"), "column 'VIF' .* matches no metric"),
        (CLEAN.replace("Qabf", "en"), "columns 'EN' and 'en'"),
        (CLEAN.replace("Y", "X"), "X twice .* line 3"),
        (CLEAN.replace("4.25", "4.25*"), r"'4.25\*' on line 3"),
        (CLEAN.replace("4.25", '"4,250"'), "4,250 on line 3 can be read in two ways"),
        (CLEAN.replace(".", ","), "values but no name"),
        (CLEAN.replace("made,Y", ",Y"), "column dataset on line 3"),
        (CLEAN.replace("made", "tno"), "rows for tno, but the report is on made"),
        (CLEAN.replace("dataset", "set"), "no heading"),
    ],
)
def test_a_doubtful_file_is_refused(compare, text, message):
    with pytest.raises(InputError, match=message):
        compare(text)


def test_a_file_that_is_not_utf8_is_refused(compare):
    with pytest.raises(InputError, match="CSV UTF-8"):
        compare(CLEAN, encoding="utf-16")


@needs("published/cddfuse/tables.csv")
def test_the_tables_of_the_cddfuse_paper():
    keys = ["en", "sd", "sf:differences", "mi:nats", "scd", "vif", "qabf:script", "ssim:cddfuse"]
    run = made_run(noisy_scores(["mine"], 2, keys), dataset="cddfuse-tno")
    with pytest.warns(InputWarning, match="rows for msrs, .* are left out"):
        chosen = reports.compare(run, reported=SHARED / "published/cddfuse/tables.csv")
    assert len(chosen.reported) == 8
    assert list(chosen.means.loc["CDDFuse"]) == [7.12, 46.0, 13.15, 2.19, 1.76, 0.77, 0.54, 1.03]
    assert r"U2Fusion~\cite{" in reports.leaderboard_table(chosen).render("latex")
