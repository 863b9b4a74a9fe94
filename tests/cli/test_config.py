import json

import pytest
from command_line import call, refusal
from made_runs import made_run
from running import make_pairs

from fusionmetrics import catalogue, profiles
from fusionmetrics.benchmark import load_run
from fusionmetrics.cli.config import configured_runs
from fusionmetrics.errors import InputError
from fusionmetrics.reports.same_model import check_one_model_per_name

METHOD = """
from pathlib import Path

def blend(a, b, file: Path = None):
    share = float(Path(file or "share.txt").read_text())
    return share * a + (1 - share) * b
"""
CONFIG = """
[run]
dataset = ["one", "./two"]
methods = ["Ours=mine.py:blend"]
metrics = ["en", "sd"]
no-controls = true
jobs = 1
out = "results"
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A project in a folder other than the working one, saved as Notepad does."""
    project = tmp_path / "project"
    make_pairs(project / "one", 2), make_pairs(project / "two", 1)
    (project / "mine.py").write_text(METHOD)
    (project / "share.txt").write_text("0.5")
    (project / "paper.toml").write_text(CONFIG, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(tmp_path)
    return project.relative_to(tmp_path) / "paper.toml"


def runs_of(config):
    return [load_run(folder) for folder in configured_runs(config)]


def test_a_retrained_model_does_not_share_a_row_with_its_old_self(config):
    with pytest.raises(InputError, match=r"no finished run on one, \./two"):
        runs_of(config)
    assert call("run", "--config", config).status == 0
    one, two = runs_of(config)
    assert (one.folder, two.dataset) == (config.absolute().parent / "results" / "one", "two")
    assert (list(one.methods), list(one.metrics), len(one.pairs)) == (["Ours"], ["en", "sd"], 2)
    check_one_model_per_name([one, two])

    config.with_name("share.txt").write_text("0.52")
    flags = "--dataset", "project/two", "--out", two.folder, "--metrics", "en"
    assert call("run", "--config", config, *flags).status == 0
    one, two = runs_of(config)
    assert list(two.metrics) == ["en"]
    with pytest.raises(InputError, match=r"Ours is not the same model on one and on two.*images"):
        check_one_model_per_name([one, two])


OWN = """
import fusionmetrics as fm
fm.register_metric("brightest", direction="higher")(lambda a, b, fused: float(fused.max()))
fm.register_profile("brightest-alone", ["brightest"])
"""


@pytest.mark.parametrize(
    ("keys", "metrics"),
    [
        ('profile = "cddfuse"\nmetrics = ["ag:default", "own.py:brightest"]', ["ag", "brightest"]),
        ('profile = "own.py:brightest-alone"', ["brightest"]),
    ],
)
def test_a_file_of_metrics_lies_beside_the_config_and_changes_no_other_name(
    config, keys, metrics, monkeypatch
):
    monkeypatch.setattr(catalogue, "_metrics", catalogue.metrics())
    monkeypatch.setattr(profiles, "_registered", {})
    config.with_name("own.py").write_text(OWN)
    config.write_text(f'[run]\ndataset = "two"\nmethods = "max"\ncontrols = false\n{keys}')
    assert call("run", "--config", config).status == 0
    assert list(runs_of(config)[0].metrics) == metrics


def test_a_function_is_not_the_built_in_method_of_its_name():
    def run(dataset, **origin):
        info = {"dwt": {"origin": {"id": "dwt", **origin}}}
        return made_run({"en": {"dwt": [1.0]}}, dataset=dataset, info=info)

    with pytest.raises(InputError, match="dwt is not the same model"):
        check_one_model_per_name([run("one", revision=1), run("two", probe="")])


def test_the_runs_of_a_project_from_windows_are_found(config):
    config.write_text('[run]\ndataset = "two"\nmethods = "max"\nmetrics = "en"\ncontrols = false')
    assert call("run", "--config", config).status == 0
    file = config.absolute().parent / "runs/two/run.json"
    record = json.loads(file.read_bytes())
    record["options"]["dataset"] = r"D:\project\two"
    file.write_text(json.dumps(record))
    assert configured_runs(config) == [file.parent]


def test_no_datasets_means_the_demo_for_a_report_as_for_a_run(tmp_path):
    (tmp_path / "paper.toml").write_text("[run]\ndataset = []")
    assert "no finished run on demo" in refusal("report", "--config", tmp_path / "paper.toml")


def test_one_dataset_of_a_config_is_run_into_its_own_folder(config):
    config.write_text(CONFIG.replace("Ours=mine.py:blend", "max") + 'methods-for = { one = "lp" }')
    assert call("run", "--config", config, "--dataset", "project/two").status == 0
    assert [path.name for path in config.with_name("results").iterdir()] == ["two"]
    assert list(load_run(config.with_name("results") / "two").methods) == ["max"]


def test_a_row_may_be_given_a_model_for_each_dataset(config):
    config.with_name("other.txt").write_text("0.9")
    own = '[run.methods-for]\none = "Ours=dwt"\ntwo = ["Ours=mine.py:blend[file=other.txt]"]\n'
    config.write_text(CONFIG.replace('"Ours=mine.py:blend"', "") + own)
    assert call("run", "--config", config).status == 0
    runs = runs_of(config)
    assert [run.methods["Ours"].origin["id"] for run in runs] == ["dwt", "blend"]
    check_one_model_per_name(runs)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[run]\ndatasets = "demo"', "Unknown key 'datasets'. Did you mean 'dataset'?"),
        ("[run]\nlimit = 2.5", "limit cannot be 2.5"),
        ("[run]\nlimit = [1, 2]", "limit cannot be [1, 2]"),
        ('[run]\nforce = "no"', "force cannot be 'no'"),
        ("[run]\nout = true", "out cannot be True"),
        ('[run]\nout = ["a", "b"]', "out cannot be"),
        ("[run]\nmax_pixels = 5\nmax-pixels = 6", "given twice"),
        ("[report]\ncolour-of-money = 1", "under [report]: Unknown key"),
        ('dataset = "demo"', "'dataset' is not a section"),
        ('[run]\nout = "C:\\Users"', "single quotes"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, text, said):
    (tmp_path / "paper.toml").write_text(text)
    assert said in refusal("run", "--config", tmp_path / "paper.toml")


def test_a_config_that_is_given_as_a_run_is_pointed_to_its_option(config):
    assert "Write --config" in refusal("report", config)


def test_a_wrong_path_of_a_checkpoint_is_refused_before_any_work(config):
    config.with_name("mine.py").write_text(METHOD.replace("file", "weights"))
    config.write_text(CONFIG.replace("blend", "blend[weights=shore.txt]"))
    assert "shore.txt for the weights of Ours" in refusal("run", "--config", config)
    assert not config.with_name("results").exists()
