"""What users and their editors learn about each metric."""

import ast
import doctest
import inspect
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest
from shared_files import REPOSITORY
from triples import CONVENTIONS, KEYS

import fusionmetrics as fm
from fusionmetrics import catalogue
from fusionmetrics.catalogue.functions import MetricOfOneImage, MetricOfSources
from fusionmetrics.numerics.fusion import Fusion, GreyImage

METRICS = [c.metric for c in CONVENTIONS if not c.variant]
each_metric = pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.id)


@each_metric
def test_the_help_has_a_formula_the_facts_and_an_example_that_runs(metric):
    text = metric.function.__doc__
    formula = text.split("\n\n")[1]
    assert formula.startswith("    ") and " = " in formula
    assert "Compares with: " in text and "Range: " in text
    example = doctest.DocTestParser().get_doctest(text, {}, metric.id, None, None)
    assert f"fm.{metric.id}(" in example.examples[-1].source and example.examples[-1].want
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("convention", CONVENTIONS, ids=KEYS)
def test_a_computation_takes_what_its_metric_compares_with(convention):
    taken, _ = get_type_hints(convention.compute).values()
    assert taken is (GreyImage if convention.compares_with == "nothing" else Fusion)


def test_the_stub_lists_every_metric_and_alias():
    stub = ast.parse(Path(fm.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = [line for line in stub.body if isinstance(line, ast.ImportFrom)]
    listed = [n.name for line in imports if line.module.startswith("metrics.") for n in line.names]
    declared = {name: m.function for m in METRICS for name in (m.id, *m.aliases)}
    assert {name: getattr(fm, name) for name in listed} == declared


@each_metric
def test_editors_are_told_the_signature_that_runs(metric):
    def shape(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    told = MetricOfSources if metric.needs_sources else MetricOfOneImage
    assert shape(metric.function) == shape(told.__call__)[1:]


@pytest.mark.slow
def test_a_type_checker_finds_wrong_calls():
    right = ["fm.qabf(x, x, fused=x, variant='vifb')", "fm.cc(x, x, fused=x)", "fm.en(x)"]
    wrong = ["fm.qabf(x, x, x)", "fm.fmi_w(x, x)", "fm.en(x, x, fused=x)", "fm.qabff"]
    lines = ["import fusionmetrics as fm", "x = 'image.png'", *right, *wrong]
    as_a_user = "--config-file=", "--follow-imports=silent"
    command = [sys.executable, "-m", "mypy", *as_a_user, "-c", "\n".join(lines)]
    output = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True).stdout
    faulty = {int(line.split(":")[1]) for line in output.splitlines() if ": error:" in line}
    assert [lines[number - 1] for number in sorted(faulty)] == wrong


def test_bibtex_has_each_source_once():
    text = catalogue.bibtex(["fmi_dct", "fmi_w", "nabf:petrovic", "somebody's own"])
    assert text.count("@") == 4
    assert "Computers \\& Electrical" in text and "10.1109/ICAICT.2014.7036000" in text
    sources = catalogue.citations(KEYS)
    assert len({source.key for source in sources}) == len(sources)


def test_a_chapter_is_cited_as_one():
    entry = catalogue.bibtex(["qncie"])
    assert entry.startswith("@incollection{wang2008")
    assert "booktitle = {Image Fusion" in entry and "pages = {469--492}" in entry
    assert "In T. Stathaki (ed.), Image Fusion" in catalogue.citations(["qncie"])[0].full_text()
