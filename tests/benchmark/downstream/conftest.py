import pytest
from labelled_runs import copy_of, make_labelled_run

from fusionmetrics.benchmark.downstream import resampling


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(resampling, "DRAWS", 3)


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    return make_labelled_run(tmp_path_factory.mktemp("labelled"))


@pytest.fixture
def folder(made, tmp_path, monkeypatch):
    """The run, in a working folder that also holds `data/` and `models.py`."""
    monkeypatch.chdir(tmp_path)
    return copy_of(made, tmp_path)
