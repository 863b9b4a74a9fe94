"""Tables as a paper needs them: names, order, footnotes, repeats and costs."""

import re
from dataclasses import replace
from statistics import mean, stdev

import pytest
from made_runs import SIGNATURE, cells_of, made_run

from fusionmetrics import catalogue, reports
from fusionmetrics.benchmark.storage.run_folder import Failure, MetricInfo
from fusionmetrics.errors import InputError
from fusionmetrics.reports.bibliography import report_bibliography
from fusionmetrics.reports.protocol import protocol_latex

SEEDS = {"net[seed=1]": [1, 3], "net[seed=2]": [2, 6], "net[seed=3]": [8, 10]}


def built_in(id, **fields):
    return {"origin": {"id": id, "revision": 1}, **fields}


def printed(table):
    """The LaTeX without its comments."""
    return re.sub(r"(?m)^%.*\n", "", table.render("latex"))


@pytest.fixture(scope="module")
def run():
    scores = {"mine": [5, 7], "grpafusion": [1, 2], "dwt[levels=3]": [8, 9], "control": [0, 0]}
    made = made_run(
        {"qabf:script": scores, "ag": scores, "ag:central": scores},
        info={"grpafusion": built_in("grpafusion"), "dwt[levels=3]": built_in("dwt")},
        dataset="tno21",
        options={"dataset": "tno21"},
    )
    labels = {"qabf:script": "Qabf:script", "ag": "AG", "ag:central": "AG:central"}
    return replace(made, metrics={key: MetricInfo(it, "higher") for key, it in labels.items()})


def test_print_has_the_names_of_papers_and_csv_keeps_the_ids(run):
    table = reports.leaderboard_table(run)
    assert table.title == "Mean scores on TNO"
    assert [column.head for column in table.columns[1:4]] == ["Qabf ↑", "AG ↑", "AG (central) ↑"]
    assert list(cells_of(table)) == ["DWT", "mine", "GRPAFusion", "control"]
    assert reports.compare(run).source_names == ["Infrared", "Visible"]
    assert table.render("csv").startswith("Method,Qabf:script ↑,AG ↑,AG:central ↑")
    assert "\ngrpafusion,1.5," in table.render("csv")


def test_a_control_that_is_one_source_has_the_name_of_that_source():
    made = made_run({"en": {"source-a": [1]}}, source_names=["CT", "MRI"])
    made.methods["source-a"] = replace(made.methods["source-a"], control=True)
    assert reports.compare(made).label("source-a") == "CT only"


def test_options_show_only_where_two_rows_are_one_method():
    scores = {"dwt": [1], "dwt[levels=3]": [2], "Wavelet": [3]}
    made = made_run({"en": scores}, info={name: built_in("dwt") for name in scores})
    assert list(cells_of(reports.leaderboard_table(made))) == ["Wavelet", "DWT (levels=3)", "DWT"]


def test_ours_is_last_and_highlighted_in_a_table_without_ranks_or_controls(run):
    table = reports.leaderboard_table(reports.compare(run, ours="mine"))
    assert list(cells_of(table)) == ["GRPAFusion", "DWT", "mine"]
    assert table.highlighted == {2} and "Mean rank" not in printed(table)
    assert r"\textbf{mine} & \underline{6.000}" in printed(table)

    chosen = reports.compare(run, ours="mine", order="rank", controls=True, mean_rank=False)
    assert list(cells_of(reports.leaderboard_table(chosen))) == [
        "DWT",
        "mine",
        "GRPAFusion",
        "control",
    ]
    assert reports.compare(run, ours="mine", methods=["control"]).controls == ["control"]
    given = reports.compare(run, methods=["mine", "DWT"], order="given", controls=False)
    assert list(cells_of(reports.leaderboard_table(given))) == ["mine", "DWT"]


def test_the_float_has_a_caption_and_a_label_and_prints_no_signature(run):
    table = reports.leaderboard_table(run)
    assert r"\caption{Mean scores on TNO. Best in bold" in printed(table)
    assert r"\label{tab:leaderboard}" in printed(table)
    for fact in (SIGNATURE, run.fingerprint[:12]):
        assert fact in table.render("latex") and fact[:7] not in printed(table)
    bare = re.sub(r"(?m)^%.*\n", "", table.render("tabular"))
    assert bare.startswith(r"\begin{tabular}") and bare in printed(table)


def test_every_cited_key_is_in_the_bibliography(run):
    ranking = reports.compare(run)
    text = printed(reports.leaderboard_table(ranking)) + protocol_latex([ranking])
    cited = {key for keys in re.findall(r"\\cite\{(.*?)\}", text) for key in keys.split(",")}
    assert cited == set(re.findall(r"@\w+\{(.*),", report_bibliography([run])))
    plain = reports.compare(run, cite=False)
    assert r"\cite" not in printed(reports.leaderboard_table(plain)) + protocol_latex([plain])


def test_the_protocol_names_the_conventions(run):
    jpeg = replace(run, signature=f"{SIGNATURE}|jpeg:75")
    text = protocol_latex([reports.compare(jpeg)])
    for words in ("TNO~\\cite", "(2 pairs)", "``script'' for Qabf", "rgb2gray", "quality 75"):
        assert words in text


def test_synthetic_data_are_called_so_in_print():
    ranking = reports.compare(made_run({"en": {"a": [1]}}, options={"dataset": "demo"}))
    assert "synthetic" in printed(reports.leaderboard_table(ranking))
    assert "(1 synthetic pair)" in protocol_latex([ranking])


def test_a_name_is_escaped_unless_its_latex_is_given():
    made = made_run({"en": {r"$\lambda$": [1], "net[k=2]": [2]}})
    latex = [r"net[k=2]=Net$_{k=2}$~\cite{mine}"]
    text = printed(reports.leaderboard_table(reports.compare(made, latex=latex)))
    assert r"Net$_{k=2}$~\cite{mine} &" in text and r"\textbackslash{}lambda" in text


@pytest.mark.parametrize("digits", [{"all": 1, "qabf": 3}, ["1,qabf=3"], ["qabf=3", "1"]])
def test_digits_for_each_metric(run, digits):
    assert list(reports.compare(run, digits=digits).digits.values()) == [3, 1, 1]


def test_stacked_datasets_are_marked_apart_and_share_their_decimals():
    first = made_run({"en": {"a": [1.00001], "b": [1.00002]}})
    second = made_run({"en": {"a": [3], "b": [2]}}, dataset="ct")
    chosen = reports.compare_datasets([first, second], ours="a", title={"ct": "CT/MRI"})
    table = reports.datasets_table(chosen, layout="stacked")
    assert (table.blocks, table.highlighted) == ({0: "made", 2: "CT/MRI"}, {1, 3})
    assert [(row[1].text, row[1].mark) for row in table.rows] == [
        ("1.00002", "best"),
        ("1.00001", "second"),
        ("2.00000", "second"),
        ("3.00000", "best"),
    ]


def test_no_table_speaks_of_a_row_that_it_does_not_show():
    made = made_run(
        {"en": {"a": [1, 2], "b": [2, 3], "broken": [1, None]}},
        failures=[Failure("broken", "02", "no")],
        notes=["For broken on pair 01: it was clipped."],
    )
    whole = reports.leaderboard_table(made)
    assert "Incomplete" in printed(whole) and "--common" not in whole.render("markdown")
    chosen = reports.compare(made, methods=["a", "b"])
    for table in (
        reports.leaderboard_table(chosen),
        reports.ablation_table(made, "a", ["b"]),
        reports.significance_table(made),
    ):
        assert "broken" not in table.render("markdown") + table.render("latex")


def test_an_extension_to_stacks_has_a_footnote():
    scores = {key: {"a": [1]} for key in ("en", "qcb", "qabf", "viff", "mi", "qw")}
    extended = [key.upper() for key in scores if catalogue.convention(key).stacks == "extension"]
    table = reports.leaderboard_table(made_run(scores, signature=f"{SIGNATURE}|sources:3,4"))
    assert extended and table.notes[0].startswith(f"{', '.join(extended)}: the form for more")
    assert not reports.leaderboard_table(made_run(scores)).notes


@pytest.mark.parametrize(
    "repeats",
    [
        {"Net": "net*"},
        ["Net=net[seed=*]"],
        {"Net": list(SEEDS)},
        ["Net=*=[12]]", "Net=*=[23]]"],
    ],
)
def test_repeats_are_the_mean_and_deviation_of_the_runs_means(repeats):
    chosen = reports.compare(made_run({"en": SEEDS | {"base": [1, 1]}}), repeats=repeats)
    means = list(map(mean, SEEDS.values()))
    cell = cells_of(reports.leaderboard_table(chosen))["Net"]["EN ↑"]
    assert (cell.value, cell.detail) == (mean(means), f"± {stdev(means):.4f}")
    change = cells_of(reports.ablation_table(chosen, "base"))["Net"]["EN ↑"]
    assert change.detail == f"± {stdev(means):.4f} (+4.0000)"
    assert list(chosen.values("en")["Net"]) == pytest.approx([11 / 3, 19 / 3])


def test_a_repeat_that_lacks_a_result_makes_its_row_incomplete():
    scores = SEEDS | {"net[seed=3]": [8, None], "base": [1, 1]}
    chosen = reports.compare(made_run({"en": scores}), repeats={"Net": "net*"})
    assert (chosen.incomplete, chosen.pair_counts["Net"]) == (["Net"], 1)


def test_a_small_deviation_gets_the_decimals_to_show():
    made = made_run({"en": {"s1": [1.00001], "s2": [1.00003]}})
    assert reports.compare(made, repeats={"s": "s?"}).digits == {"en": 5}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"repeats": ["Net=nothing*"]}, "option repeats.*matches none"),
        ({"repeats": {"A": "net*", "B": "*"}}, "option repeats.*both 'A' and 'B'"),
        ({"repeats": {"base": "net*"}}, "option repeats.*'base' already"),
        ({"repeats": ["Net=typo", "Net=net*"]}, "option repeats.*'typo' matches none"),
        ({"repeats": ["Net=base"]}, "option repeats.*two rows or more"),
        ({"repeats": ["net*"]}, "option repeats: Cannot read"),
        ({"ours": "bass"}, "option ours.*Did you mean 'base'"),
        ({"order": "best"}, "option order"),
        ({"digits": ["sf=2"]}, "option digits: Unknown metric"),
        ({"digits": ["many"]}, "option digits: Cannot print"),
        ({"latex": ["other=x"]}, "option latex: Unknown method"),
        ({"title": ["other=x"]}, "option title: Unknown dataset"),
    ],
)
def test_a_mistake_names_its_option(choices, message):
    with pytest.raises(InputError, match=message):
        reports.compare(made_run({"en": SEEDS | {"base": [1, 1]}}), **choices)


def test_a_row_that_is_two_models_is_refused_only_if_it_is_shown():
    def on(dataset, weights):
        origin = {"id": "net", "weights": {"sha256": weights}}
        scores = {"en": {"Ours": [1], "a": [2]}}
        return made_run(scores, dataset=dataset, info={"Ours": {"origin": origin}})

    runs = on("one", "old"), on("two", "new")
    with pytest.raises(InputError, match="Ours is not the same model"):
        reports.datasets_table(runs)
    assert len(reports.compare_datasets(runs, methods=["a"])) == 2


def test_the_cost_table_gives_the_size_and_the_device():
    cost = {"parameters": 1200, "macs": 2_345_000_000, "device": "cpu", "hardware": "Chip"}
    made = made_run({"en": {"net": [1, 2]}}, info={"net": cost})
    sizes = zip(made.pairs.items(), ([480, 640], [240, 320]), strict=True)
    made = replace(made, pairs={name: pair._replace(size=size) for (name, pair), size in sizes})
    table = reports.cost_table(made)
    assert [cell.text for cell in table.rows[0][:4]] == ["net", "1,200", "2.35", "2.0"]
    assert table.columns[2].head == "MACs (G)"
    assert "for a pair of 640×480 pixels" in table.legend
    assert "of 320×240 to 640×480 pixels, on a CPU (Chip)" in table.legend
