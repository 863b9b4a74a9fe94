import pytest
from command_line import call, refusal
from running import make_pairs

from fusionmetrics.benchmark import load_run

CHEAP = "--metrics", "en", "--no-controls", "--jobs", 1


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A researcher's folder, with a `benchmark.py` and a `methods/` of its own."""
    monkeypatch.chdir(tmp_path)
    make_pairs(tmp_path / "data", 2)
    (tmp_path / "benchmark.py").write_text("raise SystemExit('not to be imported')\n")
    (tmp_path / "methods").mkdir()
    (tmp_path / "methods" / "rules.py").write_text("def half(x): return x / 2\n")
    (tmp_path / "mine.py").write_text(
        "from methods.rules import half\n"
        "def blend(a, b): return half(a + b)\n"
        "def broken(a, b): raise KeyError('gain')\n"
    )


def test_a_run_prints_its_leaderboard_and_draws_its_figures(tmp_path, caplog):
    methods = "--methods", "a/b=mine.py:blend,dwt[levels=2,rule=max]", "--methods", "dct"
    arguments = "run", "--dataset", "data", *methods, "--results", "Theirs=data/vi", *CHEAP
    status, out, _ = call(*arguments)

    finished = load_run(tmp_path / "runs" / "data")
    assert status == 0
    assert list(finished.methods) == ["a/b", "dwt[levels=2,rule=max]", "dct", "Theirs"]
    assert all(label in out for label in (*finished.methods, finished.signature))
    assert "8 results to compute" in caplog.text
    assert "to compute" not in out
    assert len(list(finished.folder.glob("plots/*.png"))) == 2
    caplog.clear()
    again = call(*arguments)
    assert again.out == out
    assert "to compute" not in caplog.text


def test_each_dataset_gets_a_run_folder_though_two_are_called_test(tmp_path):
    for name, count in (("MSRS", 1), ("M3FD", 2)):
        make_pairs(tmp_path / name / "test", count)
    datasets = "--dataset", "MSRS/test", "--dataset", "M3FD/test", "--dataset", "data"
    status, out, _ = call("run", *datasets, "--methods", "max", "--out", "all", *CHEAP)

    runs = [load_run(folder) for folder in sorted((tmp_path / "all").iterdir(), key=str)]
    assert status == 0
    assert [(it.folder.name, len(it.pairs)) for it in runs] == [
        ("M3FD-test", 2),
        ("MSRS-test", 1),
        ("data", 2),
    ]
    assert all(f"Mean scores on {it.folder.name}" in out for it in runs)
    assert "nowhere" in refusal("run", *datasets, "--dataset", "./nowhere", "--out", "none")
    assert not (tmp_path / "none").exists()


def test_a_second_dataset_called_test_does_not_take_the_first_ones_folder(tmp_path):
    for name in ("MSRS", "M3FD"):
        make_pairs(tmp_path / name / "test", 1)
        call("run", "--dataset", f"{name}/test", "--methods", "max", *CHEAP)
    assert {folder.name for folder in (tmp_path / "runs").iterdir()} == {"test", "M3FD-test"}


@pytest.mark.parametrize("methods", ["mine.py:broken,max", "mine.py:broken"])
def test_failed_cells_give_status_one(methods):
    status, out, err = call("run", "--dataset", "data", "--methods", methods, *CHEAP)
    assert status == 1
    assert "KeyError: 'gain' (mine.py, line 3)" in out
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--methods", "adff"], "Did you mean 'adf'"),
        (["--methods", "benchmark.py:f"], "benchmark.py does not load"),
        (["--methods", "mine.py:blend[gain=2]"], "Unknown blend option 'gain'"),
        (["--dataset", "tno"], "tno21"),
        (["--results", "Mine=nowhere"], "no folder nowhere"),
        (["--methods", "max", "--out", "data"], "not a run folder"),
        (["--methods", "max", "--out", "mine.py/run"], "Cannot write"),
        (["--jobs", "0"], "1 or more"),
    ],
)
def test_a_mistake_gets_one_message(arguments, said, tmp_path):
    assert said in refusal("run", *arguments)
    assert not (tmp_path / "runs").exists()
