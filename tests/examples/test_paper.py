"""`examples/paper`: two commands, then pdfLaTeX and BibTeX, with no edit."""

import shutil
import subprocess

import pytest
from command_line import call, refusal
from latex import compiled_text, needs_latex
from shared_files import REPOSITORY

from fusionmetrics.cli.config import read_config

EXAMPLE = REPOSITORY / "examples/paper"
# Each network takes a process that loads PyTorch, on each dataset. So the quick test runs it
# once, and lets wavelets stand in for its other seeds.
STAND_INS = [
    "--methods",
    "adf,dwt,lp,full-1=dwt[levels=1],full-2=dwt[levels=2],full-3=dwt[levels=3]",
    "--methods-for",
    "data/street=no-detail-1=net.py:fuse[weights=weights/no-detail-1.safetensors],"
    "no-detail-2=lp[levels=1],no-detail-3=lp[levels=2]",
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    made = shutil.ignore_patterns("runs", "results", "*.aux", "*.bbl")
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "paper", ignore=made))
    return tmp_path / "paper"


@needs_latex
@pytest.mark.parametrize(
    "options",
    [pytest.param(STAND_INS, id="quick"), pytest.param([], id="whole", marks=pytest.mark.slow)],
)
def test_the_manuscript_compiles_cleanly(folder, options):
    ran = call("run", "--config", "paper.toml", "--jobs", 1, *options)
    assert ran.status == 0, ran.err
    assert call("report", "--config", "paper.toml", "--dpi", 50).status == 0

    compiled_text(folder / "manuscript.tex")
    subprocess.run(["bibtex", "manuscript"], check=True, capture_output=True)
    compiled_text(folder / "manuscript.tex")
    text = " ".join(compiled_text(folder / "manuscript.tex").split())
    log = (folder / "manuscript.log").read_text(errors="replace")
    assert not any(fault in log for fault in ("Overfull", "undefined", "multiply defined"))
    for words in (
        "Table 1: Cost on Street",
        "Table 2: Mean scores on Street, Forest and Harbour",
        "Table 3: Ablation on Street",
        "Figure 1: Results on Street",
        "Figure 3: Scores on Street, as cumulative",
        "As reported in",
        "Mean of 3 runs",
        "No detail branch",
        "Infrared",
        "Xydeas",
    ):
        assert words in text
    assert "full-1" not in text and ":script" not in text


@pytest.mark.parametrize(
    ("line", "named"), [("our = 'Ours'", "'our'"), ("dpi = 'high'", "dpi"), ("", "run --config")]
)
def test_a_mistake_in_the_config_is_named(folder, line, named):
    with (folder / "paper.toml").open("a") as config:
        config.write(line)
    assert named in refusal("report", "--config", "paper.toml")


def test_the_config_for_real_data_is_valid():
    assert read_config(EXAMPLE / "real/paper.toml")["report"]["layout"] == "stacked"
