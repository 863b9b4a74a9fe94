import shutil
from math import inf, nan

import pytest
from latex import compiled_text, needs_latex
from made_runs import AWKWARD, made_run, noisy_scores, saved

from fusionmetrics import reports
from fusionmetrics._support.written_files import PRIVATE_FOLDER
from fusionmetrics.benchmark.storage.run_folder import Failure
from fusionmetrics.errors import InputError
from fusionmetrics.reports.page import page

pytestmark = pytest.mark.filterwarnings(
    "ignore:The sources of",  # made-up runs have none
    "ignore:Not ranked on",
)

SMALL = {"en": {"a": [1, 2], "b": [2, 3]}}


def names_in(folder):
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    return {name for name in names if not name.startswith(PRIVATE_FOLDER)}


def contents_of(folder):
    return {name: (folder / name).read_bytes() for name in names_in(folder)}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Two datasets, with awkward names wherever a name can be."""
    folder = tmp_path_factory.mktemp("awkward")
    scores = noisy_scores([*AWKWARD, "control", "broken"], 6, ["en"])
    scores["en"]["broken"] = [1, 1, 1, 1, None, 1]
    failure = Failure("broken", "融合", "KeyError: 'a_b' & {c}")
    first = made_run(
        scores, folder=folder / "1", pairs=[*AWKWARD, "x"], dataset="../50%", failures=[failure]
    )
    second = made_run({"en": {"a|b": [1], "=1+1": [2]}}, folder=folder / "2", dataset="ct")
    runs = saved(first), saved(second)
    reports.write_report(
        runs,
        folder / "out",
        reference="a|b",
        ablation=["<script>"],
        pairs=["x"],
        everything=True,
        dpi=50,
    )
    assert {path.name for path in folder.iterdir()} == {"1", "2", "out"}
    return folder / "out"


def test_a_report_holds_every_piece_in_every_format(awkward):
    names = names_in(awkward)
    assert {"report.html", "report.md", "report.tex", "report.bib", "tables/datasets.csv"} <= names
    for table in ("leaderboard", "leaderboard-interval", "ablation", "cost", "significance"):
        for suffix in ("md", "csv", "tex"):
            (path,) = awkward.glob(f"tables/*50*/{table}.{suffix}")
            assert "Signature" in (text := path.read_text(encoding="utf-8")) and "Pairs" in text
    for figure in ("comparison", "bars-en", "cumulative-en", "critical-difference", "quality-time"):
        (path,) = awkward.glob(f"figures/*50*/{figure}.pdf")
        assert path.read_bytes().startswith(b"%PDF")
        assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert (awkward / "report.bib").read_text(encoding="utf-8").count("@") == 1


@needs_latex
def test_the_latex_compiles(awkward, tmp_path):
    text = compiled_text(shutil.copy(awkward / "report.tex", tmp_path / "report.tex"))
    assert all(
        name in text for name in ("=1+1", "a|b", "<script>", "$x$", "Each method against a|b")
    )


@needs_latex
def test_the_pieces_for_a_manuscript_compile_whatever_the_names(awkward, tmp_path):
    for part, name in (("figures", "comparison"), ("tables", "ablation-tabular")):
        for file in awkward.glob(f"{part}/*50*/{name}.*"):
            shutil.copy(file, tmp_path)
    shutil.copy(awkward / "protocol.tex", tmp_path)
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    body = r"\input{protocol}\par\input{ablation-tabular}\input{comparison}\end{document}"
    (tmp_path / "paper.tex").write_text(start + body, encoding="utf-8")
    text = compiled_text(tmp_path / "paper.tex")
    assert all(
        words in text for words in ("We evaluate on ../50%", "<script>", "Figure 1: Results")
    )


@needs_latex
def test_a_table_taller_than_a_page_is_continued(tmp_path):
    scores = noisy_scores([f"method-{i}" for i in range(20)], 6, [f"metric{i}" for i in range(34)])
    body = reports.leaderboard_table(made_run(scores), spread="sd").render("latex")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "wide.tex").write_text(start + body + r"\end{document}", encoding="utf-8")
    text = compiled_text(tmp_path / "wide.tex")
    assert "(continued)" in text and "METRIC33" in text


@pytest.mark.parametrize(
    "scores",
    [
        {"en": {"a": [None], "control": [None]}},
        {"en": {"control": [1, 2]}},
        {
            "en": {
                "a": [nan] * 6,
                "b": [inf] * 6,
                "c": [-inf] * 6,
                "d": [0] * 6,
                "control": [inf] * 6,
            }
        },
    ],
    ids=["no scores", "only a control", "no finite scores"],
)
def test_a_degenerate_run_still_gives_a_report(tmp_path, scores):
    run = saved(made_run(scores, folder=tmp_path))
    assert "Mean scores" in reports.write_report(run, everything=True, dpi=50).read_text(
        encoding="utf-8"
    )
    assert all(path.exists() for path in reports.draw_run_figures(run))


def test_a_second_report_redraws_what_changed_and_touches_only_its_own_files(tmp_path):
    run, out = saved(made_run(SMALL, folder=tmp_path / "run")), tmp_path / "paper"
    mine = out / "figures/network.pdf"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    curves = out / "figures/per-pair.png"
    reports.write_report(run, out, ablation="a", dpi=50)
    stamp = curves.stat().st_mtime_ns
    reports.write_report(run, out, regions=[(1, 1, 8, 8)], dpi=50)
    assert curves.stat().st_mtime_ns == stamp
    assert not list(out.glob("tables/ablation*"))
    reports.write_report(run, out, digits=1, dpi=50)
    assert curves.stat().st_mtime_ns != stamp
    assert mine.read_text() == "mine"


@pytest.mark.parametrize(
    "edited", ["tables/leaderboard.tex", "figures/per-pair.pdf", "report.html", "report.images/*"]
)
def test_an_edited_file_stops_a_second_report_unless_it_is_forced(tmp_path, monkeypatch, edited):
    monkeypatch.setattr(page, "ONE_FILE_BYTES", 0)
    run, out = saved(made_run({"en": {"a": [1]}}, folder=tmp_path / "run")), tmp_path / "paper"
    reports.write_report(run, out, dpi=50)
    first, file = contents_of(out), next(out.glob(edited))
    file.write_text("my edit")
    before = contents_of(out)
    with pytest.raises(InputError, match=rf"{file.name} was edited.*--force"):
        reports.write_report(run, out, dpi=50, digits=1)
    assert contents_of(out) == before
    reports.write_report(run, out, dpi=50, force=True)
    assert contents_of(out) == first


@pytest.mark.parametrize("force", [False, True])
def test_an_edited_table_that_is_no_longer_asked_for_is_kept(tmp_path, force):
    run = saved(made_run({"en": {"a": [1]}}, folder=tmp_path))
    reports.write_report(run, ablation="a", dpi=50)
    (tmp_path / "tables/ablation.tex").write_text("my edit")
    with pytest.warns(UserWarning) as said:
        reports.write_report(run, dpi=50, force=force)
    assert any("tables/ablation.tex" in str(warning.message) for warning in said)
    assert [path.read_text() for path in tmp_path.glob("tables/ablation.*")] == ["my edit"]


def test_a_report_says_that_it_lacks_sources_that_have_moved(tmp_path):
    with pytest.warns(UserWarning, match="sources of made have moved"):
        reports.write_report(saved(made_run({"en": {"a": [None]}}, folder=tmp_path)), dpi=50)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"report\.tex was edited, or not written by"),
        ({"reference": "c"}, "Unknown method 'c'"),
        ({"regions": ["0,0,99,99"]}, "does not lie within"),
        ({"digits": -1}, "decimals"),
    ],
)
def test_a_refused_report_writes_nothing(tmp_path, options, message):
    run, out = saved(made_run(SMALL, folder=tmp_path / "run")), tmp_path / "paper"
    out.mkdir()
    (out / "report.tex").write_text("my thesis")
    with pytest.raises(InputError, match=message):
        reports.write_report(run, out, **options)
    assert names_in(out) == {"report.tex"}
    assert (out / "report.tex").read_text() == "my thesis"


@pytest.mark.parametrize(
    "choices", [{"metrics": "sf"}, {"methods": "c"}], ids=["no metric", "no method"]
)
def test_choices_may_leave_nothing_of_one_dataset(tmp_path, choices):
    first = saved(made_run(SMALL, folder=tmp_path / "1"))
    second = saved(made_run({"sf": {"c": [1]}}, folder=tmp_path / "2", dataset="ct"))
    reports.write_report([first, second], tmp_path / "out", dpi=50, **choices)
    assert "| c | 1.0000 |" in (tmp_path / "out/tables/ct/leaderboard.md").read_text("utf-8")


def test_a_default_report_is_small_and_each_part_can_be_written_alone(tmp_path):
    run = saved(made_run(SMALL, folder=tmp_path / "run"))
    parts = {}
    for part in ("tables", "figures", "page"):
        reports.write_report(run, tmp_path / part, only=part, dpi=50)
        parts[part] = names_in(tmp_path / part)
    assert parts["page"] == {"report.html"}
    assert parts["figures"] == {
        f"figures/{name}{ending}"
        for name in ("comparison", "per-pair", "cumulative")
        for ending in (".pdf", ".png", ".tex", "-caption.txt")
    }
    assert len(parts["tables"]) == 16 and "tables/leaderboard-tabular.tex" in parts["tables"]

    reports.write_report(run, tmp_path / "figures", only="tables")
    assert names_in(tmp_path / "figures") == parts["figures"] | parts["tables"]


def test_the_rows_of_an_ablation_need_not_be_in_the_other_tables(tmp_path):
    run = saved(made_run({"en": {"a": [1], "b": [2], "variant": [3]}}, folder=tmp_path))
    reports.write_report(run, only="tables", methods=["a", "b"], ablation=["b", "variant"])
    assert "variant" in (tmp_path / "tables/ablation.tex").read_text("utf-8")
    assert "variant" not in (tmp_path / "tables/leaderboard.tex").read_text("utf-8")
