"""`fusionmetrics list`, `--help` and `--version`."""

import csv
import subprocess
import sys

import pytest
from command_line import call, refusal

from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.catalogue import metrics
from fusionmetrics.cli.app import VERBS
from fusionmetrics.methods import methods
from fusionmetrics.profiles import profiles
from fusionmetrics.version import VERSION


@pytest.mark.parametrize("declared", [metrics, profiles, methods, datasets])
def test_everything_declared_is_listed(declared):
    _, *rows = csv.reader(call("list", declared.__name__, "--format", "csv").out.splitlines())
    assert [row[0] for row in rows] == list(declared())


def test_a_method_without_its_weights_stays_listed_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_WEIGHTS", str(tmp_path))
    assert f"dlf: {methods()['dlf'].missing_weights}" in call("list", "methods").out


def test_an_unknown_list():
    assert "Did you mean 'metrics'" in refusal("list", "metric")


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(verb):
    assert f"Usage: fusionmetrics {verb}" in call(verb, "--help").out


def test_the_package_runs_as_a_module():
    command = [sys.executable, "-m", "fusionmetrics", "--version"]
    assert subprocess.check_output(command, text=True) == f"fusionmetrics {VERSION}\n"


def test_metrics_say_what_they_compare_with_and_what_they_are_for_a_stack():
    lines = call("list", "metrics", "--format", "csv").out.splitlines()
    rows = {line.partition(",")[0]: line for line in lines}
    assert "the sources,our own extension" in rows["qabf"]
    assert "the sources,no form" in rows["nabf"]
    assert "nothing,unchanged" in rows["en"]


def test_datasets_are_listed_with_their_task():
    rows = csv.DictReader(call("list", "datasets", "--format", "csv").out.splitlines())
    assert {row["Title"]: row["Task"] for row in rows}["MSRS"] == "infrared-visible"


def test_the_methods_of_a_task_are_listed_with_the_defaults_that_a_run_gives_them():
    lines = call("list", "methods", "--task", "medical", "--format", "csv").out.splitlines()
    assert "model=medical" in next(line for line in lines if line.startswith("sdnet,"))
