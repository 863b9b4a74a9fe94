"""`reproduce` on an invented paper about the demo pairs, and then on the real ones."""

import csv
import hashlib
import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from command_line import call, refusal
from links import link
from mirror import serving
from shared_files import SHARED, needs

import fusionmetrics as fm
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.benchmark.protocols import PROTOCOLS
from fusionmetrics.benchmark.protocols.declaration import OurRow, PaperTable, Protocol, row
from fusionmetrics.benchmark.protocols.grpafusion import DLF_IMAGES
from fusionmetrics.errors import InputWarning
from fusionmetrics.images import through_jpeg
from fusionmetrics.methods import fuse
from fusionmetrics.reports.reproduce import reproduce_paper

pytestmark = pytest.mark.filterwarnings("ignore::fusionmetrics.errors.InputWarning")

TABLE = PaperTable(
    2,
    "Invented",
    (
        row("ADF", "0.9 0.5 9.0 0.1", OurRow("ADF", "adf")),
        row("LP", "0.8 0.5 8.0 0.2", OurRow("LP", "lp")),
        row("DCT", "0.7 0.6 7.0 0.3", OurRow("DCT", "dct")),
        row("Swin", "0.6 0.7 6.0 0.4", OurRow("Swin", "swinfusion")),
    ),
)
INVENTED = Protocol(
    name="invented",
    title="An invented paper",
    introduction=(),
    dataset="demo",
    profile="lsist-cnn",
    jpeg=75,
    tables=(TABLE,),
    main=TABLE,
    figures="bars",
)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reproduce")
    with pytest.MonkeyPatch.context() as patch, serving(patch, folder):
        patch.setitem(PROTOCOLS, "invented", INVENTED)
        with pytest.warns(InputWarning, match=r"Swin is not run.*weights=PATH"):
            return reproduce_paper("invented", folder / "out", limit=2)


def lines(folder, table):
    with (folder / "tables" / f"{table}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def mean_ag(method, step):
    pairs = open_dataset("demo", limit=2).pairs
    return np.mean([fm.ag(step(fuse(method, pair.a.path, pair.b.path))) for pair in pairs])


def test_a_row_has_the_papers_value_ours_and_the_difference(made):
    cells = {(line[0].text, line[1].text): line[4].value for line in made.tables["table-2"].rows}
    ours = mean_ag("lp", through_jpeg)
    assert cells["LP", "paper"] == 8
    assert cells["LP", "our run"] == pytest.approx(ours)
    assert cells["LP", "difference"] == pytest.approx(ours - 8)
    assert cells["Swin", "not run: the weights could not be downloaded"] is None


def test_the_lossless_table_has_both_ranks(made):
    cells = {line[0].text.lower(): line[3] for line in made.tables["lossless"].rows}
    lossless, jpeg = ({m: mean_ag(m, step) for m in cells} for step in (np.asarray, through_jpeg))
    for method, cell in cells.items():
        assert cell.value == pytest.approx(lossless[method])
        ranks = [sum(v >= means[method] for v in means.values()) for means in (jpeg, lossless)]
        assert [rank for _, rank in cell.parts] == ranks


def test_kendalls_tau_counts_agreeing_pairs_in_each_metrics_direction(made):
    means = made.runs.scored.scores.groupby(["metric", "method"])["value"].mean()
    ranking = {line[0].text: line for line in made.tables["ranking"].rows}
    for key, head, sign in [("ag", "AG ↑", 1), ("nabf:petrovic", "Nabf ↓", -1)]:
        adf, lp, dct = sign * means[key][["ADF", "LP", "DCT"]]
        assert ranking[head][1].value == pytest.approx(
            np.sign([adf - lp, adf - dct, lp - dct]).mean()
        )
        assert ranking[head][3].text == "ADF, LP, DCT"
        assert ranking[head][4].text == ", ".join((-sign * means[key]).sort_values().index)


def test_the_report_can_be_passed_on(made):
    text = made.report.read_text(encoding="utf-8")
    assert "a trial on 2 of the 6 pairs" in text
    assert text.count("Upper, grey: the paper") == 1
    assert str(made.report.parents[1]) not in text
    assert text.count("](figures/") == len(list(made.report.parent.glob("figures/*.png"))) == 4


def test_each_table_of_a_trial_says_that_it_is_one(made):
    files = list(made.report.parent.glob("tables/*"))
    assert len(files) == 6
    assert all("a trial on 2 of the 6 pairs" in file.read_text(encoding="utf-8") for file in files)


def test_an_edited_table_is_replaced_only_by_force(tmp_path, monkeypatch):
    table = replace(TABLE, rows=TABLE.rows[1:2])
    paper = replace(INVENTED, jpeg=None, tables=(table,), main=table)
    monkeypatch.setitem(PROTOCOLS, "invented", paper)
    command = "reproduce", "invented", "--limit", 1, "--jobs", 1, "--out", tmp_path
    assert call(*command).status == 0
    file = tmp_path / "tables/table-2.tex"
    file.write_text("my edit")
    assert "--force" in refusal(*command)
    assert file.read_text() == "my edit"
    assert call(*command, "--force").status == 0
    assert "tabular" in file.read_text(encoding="utf-8")


def test_a_method_that_fails_costs_its_own_row(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("def fuse(a, b):\n    raise RuntimeError('no')\n")
    broken = row("Broken", "1 1 1 1", OurRow("Broken", f"{tmp_path}/broken.py:fuse"))
    table = replace(TABLE, rows=(TABLE.rows[0], broken))
    monkeypatch.setitem(PROTOCOLS, "invented", replace(INVENTED, tables=(table,), main=table))
    status, out, _ = call("reproduce", "invented", "--limit", 1, "--out", tmp_path / "out")
    assert status == 1
    assert "not run: no result on 1 of 1 pairs" in out
    assert "our run" in out


def test_a_paper_on_several_datasets_names_what_cannot_be_had(tmp_path, monkeypatch):
    ag = mean_ag("lp", np.asarray)
    rows = (
        row("LP", f"9 9 {ag:.2f} 9", OurRow("LP", "lp")),
        row("Other", "1 1 1 1"),
        TABLE.rows[3],
    )
    tables = tuple(PaperTable(None, name.upper(), rows, dataset=name) for name in ("vifb", "demo"))
    paper = replace(INVENTED, jpeg=None, decimals=2, figures=None, tables=tables, main=tables[0])
    monkeypatch.setitem(PROTOCOLS, "invented", paper)
    out = tmp_path / "out"
    with serving(monkeypatch, tmp_path):
        status, printed, _ = call("reproduce", "invented", "--limit", 2, "--jobs", 1, "--out", out)
    assert status == 0
    assert "VIFB is not run" in printed
    counts = {line["Method"]: line["DEMO"] for line in lines(out, "agreement")}
    assert counts == {"LP": "1 of 4", "Other": "not run", "Swin": "not run"}
    assert "not run: we do not have this method" in [line["Source"] for line in lines(out, "demo")]
    assert not (out / "figures").exists()


@needs("data/tno21", "reference/fused/tno21/DLF")
def test_published_images_come_from_their_archive(tmp_path, monkeypatch):
    image = SHARED / "reference/fused/tno21/DLF/01.png"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.write(image, "results/fused1_VGG_multiLayers.png")
    published = replace(DLF_IMAGES, sha256=hashlib.sha256(content.getvalue()).hexdigest())
    table = replace(TABLE, rows=(row("DLF", "1 1 1 1", OurRow("DLF", published)),))
    paper = replace(INVENTED, dataset="tno21", jpeg=None, tables=(table,), main=table)
    monkeypatch.setitem(PROTOCOLS, "invented", paper)
    with serving(monkeypatch, tmp_path) as mirror:
        (tmp_path / "data").mkdir()
        link(tmp_path / "data/tno21", SHARED / "data/tno21")
        mirror.files[published.url] = content.getvalue()
        ours = reproduce_paper("invented", tmp_path / "out", limit=1).tables["table-2"].rows[1]
    assert ours[1].text == "authors' published images"
    assert ours[4].value == pytest.approx(fm.ag(image))


def test_mistakes_are_refused_before_any_work(tmp_path):
    assert "Did you mean 'grpafusion'" in refusal("reproduce", "grpa-fusio", "--out", tmp_path)
    assert "--dlf-images" in refusal(
        "reproduce", "lsist-cnn", "--dlf-images", ".", "--out", tmp_path
    )
    (tmp_path / "report.md").write_text("mine")
    assert "left as it is" in refusal("reproduce", "grpafusion", "--out", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@needs("data/tno21", "weights")
def test_grpafusion_offline(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_OFFLINE", "1")
    status, out, _ = call("reproduce", "grpafusion", "--limit", 1, "--out", tmp_path)
    assert status == 0
    assert all(f"Table {number}." in out for number in (1, 2, 3))
    not_run = [line["Method"] for line in lines(tmp_path, "table-3") if "not run" in line["Source"]]
    assert not_run == ["DLF", "FusionGAN", "SuperFusion", "SwinFusion"]
    assert len(list(tmp_path.glob("figures/*.png"))) == 8


@needs("data/harvard-ct-mri", "weights")
@pytest.mark.slow
def test_lsist_cnn(tmp_path):
    status, out, _ = call("reproduce", "lsist-cnn", "--limit", 1, "--out", tmp_path)
    assert status == 0
    assert "unknown" in out and "expert study" in out and "not run" not in out
    assert len(lines(tmp_path, "table-3")) == 6 * 3
    assert len(lines(tmp_path, "ranking")) == 5
