import re
import shutil
import subprocess

import pytest
from latex import compiled_text, needs_latex
from made_runs import made_run

from fusionmetrics import catalogue
from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.methods import methods
from fusionmetrics.reports.bibliography import report_bibliography


def run_of(origins, dataset="/data/mine"):
    info = {name: {"origin": origin} for name, origin in origins.items()}
    scores = {"qabf": {name: [1] for name in origins}}
    return made_run(scores, info=info, options={"dataset": dataset})


def keys_in(*runs):
    return re.findall(r"^@\w+\{(.*),$", report_bibliography(runs), re.MULTILINE)


METRIC = [source.key for source in catalogue.citations(["qabf"])]


def test_metrics_methods_and_datasets_are_each_cited_once():
    new = run_of({"a": {"id": "gff", "revision": 1}}, "tno21")
    old = run_of({"b": {"id": "gff", "revision": 1, "citation": "Li, Kang and Hu"}}, "tno21")
    sources = [methods()["gff"].citation, *datasets()["tno21"].citation]
    assert len(sources) > 1
    assert keys_in(new, old) == METRIC + [source.key for source in sources]


def test_a_namesake_of_a_built_in_method_or_dataset_is_not_cited_as_that():
    assert keys_in(run_of({"gff": {"id": "gff", "citation": ""}}, "/data/tno21")) == METRIC


@needs_latex
@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs bibtex")
def test_every_source_compiles_and_a_users_citation_stays_text(tmp_path):
    origins = {id: {"id": id, "revision": 1} for id, it in methods().items() if it.builtin}
    origins["融合 {1}"] = {"id": "mine", "citation": r"Petrović & Li, 50% } \input{x} @a"}
    runs = [run_of(origins, dataset) for dataset in datasets()]
    (tmp_path / "report.bib").write_text(report_bibliography(runs), encoding="utf-8")
    paper = tmp_path / "paper.tex"
    paper.write_text(
        r"\documentclass{article}\begin{document}Text\nocite{*}"
        r"\bibliographystyle{plain}\bibliography{report}\end{document}"
    )
    compiled_text(paper)
    done = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    text = compiled_text(paper)
    assert r"& Li, 50% } \input{x} @a" in text
    assert f"[{len(keys_in(*runs))}]" in text
