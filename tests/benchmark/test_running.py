import codecs
import csv
import json
import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest
from PIL import Image
from running import make_pairs, picture, run, save

import fusionmetrics as fm
from fusionmetrics import benchmark
from fusionmetrics.benchmark import load_run
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.benchmark.method_groups import default_methods
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import through_jpeg
from fusionmetrics.methods import resolve


@pytest.fixture
def data(tmp_path):
    return make_pairs(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def values(finished, method, pair):
    scores = finished.scores
    rows = scores[(scores.method == method) & (scores.pair == pair)]
    return dict(zip(rows.metric, rows.value, strict=True))


def sources(data, pair):
    return data / "ir" / f"{pair}.png", data / "vi" / f"{pair}.png"


def test_the_folder_holds_the_scores_of_its_stored_images(data, out):
    finished = run(data, ["dwt"], out, metrics="en,ag:central,qabf", controls=True)

    controls = {"average", "max", "source-a", "source-b", "noisy-average"}
    assert {label for label, method in finished.methods.items() if method.control} == controls
    with (out / "scores.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["dataset", "method", "pair", "metric", "value"]
    assert len(rows) == 6 * 3 * 3
    for dataset, method, pair, metric, value in rows:
        stored = out / "fused" / dataset / method / f"{pair}.png"
        assert float(value) == fm.score(*sources(data, pair), fused=stored, metrics=metric)[metric]
    a, b = (np.array(Image.open(file)) for file in sources(data, 2))
    assert np.array_equal(Image.open(finished.image_path("max", "2")), np.maximum(a, b))
    assert np.array_equal(load_run(out).source("2", "b").pixels, b)
    assert finished.signature in (out / "leaderboard.md").read_text(encoding="utf-8")
    assert json.loads((out / "run.json").read_text())["format_version"] == 2
    assert len(finished.times) == 6 * 3
    assert finished.methods["dwt"].device == "cpu"
    assert (out / "leaderboard.csv").read_bytes().startswith(codecs.BOM_UTF8)
    alive = [it for it in psutil.Process().children() if it.status() != psutil.STATUS_ZOMBIE]
    assert not [it for it in alive if "workers.child" in str(it.cmdline())]


def test_the_default_methods_need_no_download():
    baselines = {"adf", "msvd", "dwt", "dct", "lp", "gff", "gtf", "nsst-sf-pcnn"}
    assert {each.label for each in default_methods(open_dataset("demo"))} == baselines | {
        "grpafusion",
        "lsist-cnn",
    }


def test_scores_do_not_depend_on_the_job_count_even_for_a_random_method(data, tmp_path):
    def shaky(a, b):
        return a * 0.9 + np.random.rand(*a.shape) * 0.1  # noqa: NPY002

    one, two = (run(data, ["dwt", shaky], tmp_path / f"{jobs}", jobs=jobs) for jobs in (1, 2))
    assert not one.failures
    assert one.files()["scores.csv"] == two.files()["scores.csv"]


def test_workers_have_one_thread_each(data, out):
    def probe(a, b):
        from threadpoolctl import threadpool_info

        from fusionmetrics._support.threads import thread_count

        assert {thread_count(), *(pool["num_threads"] for pool in threadpool_info())} == {1}
        return a

    assert not run(data, [probe], out).failures


def test_lambdas_and_closures_keep_their_own_rows(data, out):
    def weighted(weight):
        return lambda a, b: weight * a + (1 - weight) * b

    finished = run(data, [weighted(1), weighted(0), "source-a", "source-b"], out)
    assert values(finished, "lambda-1", "1") == values(finished, "source-a", "1")
    assert values(finished, "lambda-2", "1") == values(finished, "source-b", "1")


def test_a_users_function_may_have_the_name_of_a_control(data, out):
    def average(a, b):
        return a

    finished = run(data, [average], out, controls=True)
    assert not finished.methods["average"].control
    assert finished.methods["average (control)"].control


@pytest.mark.slow
def test_a_torch_model_in_an_unguarded_script_beside_the_users_own_benchmark(data, tmp_path):
    (tmp_path / "methods").mkdir()
    (tmp_path / "methods" / "__init__.py").write_text("GAIN = 0.5\n")
    (tmp_path / "benchmark.py").write_text(
        "import torch, methods\n"
        "from fusionmetrics.benchmark import run\n"
        "print('started')\n"
        "class Net(torch.nn.Module):\n"
        "    def __init__(self):\n"
        "        super().__init__()\n"
        "        self.gain = torch.nn.Parameter(torch.tensor(methods.GAIN))\n"
        "    def forward(self, a, b):\n"
        "        print('fusing')\n"
        "        return self.gain * (a + b)\n"
        "run('data', [Net(), 'average'], metrics='en', controls=False, out='out')\n"
    )
    ended = subprocess.run(
        [sys.executable, "benchmark.py"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    finished = load_run(tmp_path / "out")
    assert ended.stdout == "started\n"
    assert values(finished, "Net", "3") == values(finished, "average", "3") != {}


def test_a_users_metric_reaches_the_workers(data, out, monkeypatch):
    monkeypatch.setattr("fusionmetrics.catalogue._metrics", fm.catalogue.metrics())
    fm.register_metric("corner", direction="lower")(lambda a, b, fused: fused[0, 0])
    finished = run(data, ["source-a"], out, metrics="corner")
    assert list(finished.scores.value) == [1, 2, 3]
    assert load_run(out).metrics["corner"].direction == "lower"


def test_a_method_that_cannot_be_pickled_is_refused_with_a_remedy(data, out):
    lock = threading.Lock()

    def locked(a, b):
        with lock:
            return a

    with pytest.raises(InputError, match=r"locked cannot be sent.*file\.py:function"):
        run(data, [locked], out)


def test_warm_up_is_kept_out_of_the_time(data, out):
    state = []

    def slow_starter(a, b):
        import time

        if not state:
            state.append(time.sleep(0.2))
            return a
        return b

    finished = run(data, [slow_starter, "source-b"], out)
    # The first call's result is told apart by being source A, and goes with its time.
    assert values(finished, "slow_starter", "1") == values(finished, "source-b", "1")


def test_any_label_stays_text_and_inside_the_folder(data, out):
    labels = ["../../up", "/abs", "a/b", "a_b", "A_B", "..", "=1+1", "融合", "NA", "007", "x" * 300]
    labels += ['say "hi",\n', "nul"]
    finished = run(data, dict.fromkeys(labels, "average"), out, limit=1)

    assert list(load_run(out).scores.method.unique()) == labels
    folders = {finished.image_path(label, "1").resolve().parent for label in labels}
    assert len({str(folder).lower() for folder in folders}) == len(labels)
    assert {folder.parent for folder in folders} == {out.resolve() / "fused" / "data"}
    assert all(finished.image_path(label, "1").is_file() for label in labels)
    assert ",'=1+1," in (out / "scores.csv").read_text(encoding="utf-8")


def test_a_label_cannot_be_used_twice(data, out):
    with pytest.raises(InputError, match="'Mine' is empty or used twice"):
        run(data, ["Mine=dwt", "Mine=dct"], out)


@pytest.mark.parametrize("name", ["thesis.tex", "scores.csv", "run.json"])
def test_a_folder_that_is_not_a_run_is_left_alone(data, out, name):
    out.mkdir()
    (out / name).write_text('{"mine": 1}')
    with pytest.raises(InputError, match="not a run folder"):
        run(data, ["average"], out)
    assert {file.name: file.read_text() for file in out.iterdir()} == {name: '{"mine": 1}'}
    with pytest.raises(InputError, match="not a run folder"):
        run(data, ["average"], out / name)


@pytest.mark.parametrize(
    "mistake",
    [
        {"jobs": 0},
        {"timeout": 0},
        {"jpeg": 101},
        {"metrics": "qabff"},
        {"results": "X=nowhere"},
    ],
)
def test_a_mistake_is_refused_before_the_folder_is_made(data, out, mistake):
    with pytest.raises(InputError):
        run(data, ["average"], out, **mistake)
    assert not out.exists()


def test_a_folder_of_results_scores_as_its_files_do(data, out, tmp_path):
    folder = tmp_path / "lr=0.1"
    for number in (1, 2, 9):
        save(folder / f"{number}.jpg", picture(number + 50))
    finished = run(data, ["dwt"], out, results=f"a=b/c={folder}", trust_results=True)

    expected = fm.score(
        *sources(data, 2), fused=np.array(Image.open(folder / "2.jpg")), metrics="en,sf"
    )
    assert values(finished, "a=b/c", "2") == dict(expected)
    assert finished.failures == [("a=b/c", "3", "its result file is missing")]
    report = (out / "leaderboard.md").read_text(encoding="utf-8")
    assert "9.jpg" in report
    assert "JPEG results (a=b/c) are ranked beside lossless ones (dwt)" in report


def test_results_alone_run_no_default_method(data, out):
    assert list(run(data, None, out, results={"Mine": data / "vi"}).methods) == ["Mine"]


def test_a_run_does_not_read_from_the_folder_that_it_tidies(data, out):
    folder = run(data, ["dwt"], out).image_path("dwt", "1").parent
    with pytest.raises(InputError, match="inside this run's own folder"):
        run(data, None, out, results={"Again": folder})
    assert len(list(folder.iterdir())) == 3


def test_twelve_bit_sources_are_scored_on_their_range(tmp_path, out):
    for role, seed in (("ir", 1), ("vi", 2)):
        save(tmp_path / "deep" / role / "1.png", picture(seed).astype(np.uint16) * 13 + 5)
    with pytest.raises(InputError, match="range"):
        run(tmp_path / "deep", ["average"], out)
    finished = run(tmp_path / "deep", ["average"], out, metrics="qabf", data_range=4095)
    ranges = {"a": 4095, "b": 4095, "fused": 65535}
    stored = finished.image_path("average", "1")
    direct = fm.score(
        *sources(tmp_path / "deep", 1), fused=stored, data_range=ranges, metrics="qabf"
    )
    assert values(finished, "average", "1") == dict(direct)
    assert "range:0..4095" in finished.signature
    assert load_run(out).source("1", "a").range == (0, 4095)


def test_the_jpeg_round_trip_is_scored_and_signed_but_not_stored(data, out):
    finished = run(data, ["source-a"], out, jpeg=75)
    a, b = sources(data, 1)
    lossy = through_jpeg(picture(1), 75)
    assert values(finished, "source-a", "1") == dict(fm.score(a, b, fused=lossy, metrics="en,sf"))
    assert "jpeg:75" in finished.signature
    assert np.array_equal(Image.open(finished.image_path("source-a", "1")), picture(1))


def test_odd_results_are_said_plainly_in_the_report(data, out):
    methods = {
        "flat": lambda a, b: np.full_like(a, 0.5),
        "over": lambda a, b: a / a.max() * 1.05,
        "wide": lambda a, b: a * 255,
        "hole": lambda a, b: np.where(a > 0.3, np.nan, a),
    }
    with pytest.warns(InputWarning) as warned:
        finished = benchmark.run(data, methods, metrics="en,crr", out=out, controls=False, jobs=1)

    assert {failure.method for failure in finished.failures} == {"wide", "hole"}
    assert np.isnan(values(finished, "flat", "1")["crr"])
    report = (out / "leaderboard.md").read_text(encoding="utf-8")
    for said in ("result is constant", "is undefined (NaN):", "clipped", "out of scale", "NaN or"):
        assert said in report
    assert any("6 of 12 results failed" in str(warning.message) for warning in warned)


def test_the_same_folder_for_both_sources_is_said_in_the_report(data, out):
    (data / "manifest.csv").write_text("pair,a,b\n1,ir/1.png,ir/1.png\n")
    run(data, ["average"], out)
    assert "The sources are the same" in (out / "leaderboard.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("trained_on", "split", "flagged"),
    [
        ("data:train", "train", True),
        ("data:train", "all", True),
        ("data:train", "test", False),
        ("Data", "test", True),
        ("other", "test", False),
    ],
)
def test_a_method_trained_on_these_pairs_is_flagged(data, out, trained_on, split, flagged):
    from dataclasses import replace

    (data / "manifest.csv").write_text(
        "pair,split,a,b\n1,train,ir/1.png,vi/1.png\n2,test,ir/2.png,vi/2.png\n"
    )
    choice = resolve(lambda a, b: a)
    learned = replace(choice, method=replace(choice.method, trained_on=(trained_on,)))
    finished = run(data, [learned], out, split=split)
    assert finished.methods["lambda"].trained_on_these_pairs is flagged
    assert ("been trained on" in (out / "leaderboard.md").read_text(encoding="utf-8")) is flagged


def test_a_truncated_source_is_named_once_the_other_pairs_are_done(data, out):
    file = data / "ir" / "2.png"
    file.write_bytes(file.read_bytes()[:400])
    with pytest.raises(InputError, match=r"2\.png.*truncated"):
        run(data, ["average", "max"], out)
    assert set(load_run(out).scores.pair) == {"1", "3"}


def test_state_set_in_the_users_modules_reaches_the_workers(data, out, tmp_path, monkeypatch):
    (tmp_path / "own_settings.py").write_text("WEIGHT = 0.0\n")
    (tmp_path / "own_model.py").write_text(
        "import own_settings\n"
        "def fuse(a, b): return own_settings.WEIGHT * a + (1 - own_settings.WEIGHT) * b\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    model = __import__("own_model")
    model.own_settings.WEIGHT = 1.0
    finished = run(data, [lambda a, b: model.fuse(a, b), "source-a"], out)
    assert values(finished, "lambda", "1") == values(finished, "source-a", "1")


def test_a_module_that_cannot_be_copied_is_never_run_without_its_state(
    data, out, tmp_path, monkeypatch
):
    file = tmp_path / "own_session.py"
    file.write_text(
        "import threading\nLOCK, WEIGHT = threading.Lock(), 0.5\n"
        "def fuse(a, b):\n    with LOCK: return WEIGHT * a\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    session = __import__("own_session")
    assert len(run(data, session.fuse, out, metrics="en").scores) == 3
    session.WEIGHT = 1.0
    with pytest.raises(InputError, match=r"cannot be copied.*file\.py:function"):
        run(data, session.fuse, out)
