"""`fusionmetrics score`, and the shell round it."""

import csv
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from command_line import call, refusal
from pictures import mean_of, save, scene
from running import run

import fusionmetrics as fm
from fusionmetrics.benchmark import score_folders
from fusionmetrics.images import load_image

A, B = scene(1), scene(2)
FUSED = mean_of(A, B)
FEW = ("--metrics", "en,crr")


@pytest.fixture
def files(tmp_path):
    return [save(tmp_path / f"{name}.png", p) for name, p in {"ir": A, "vi": B, "f": FUSED}.items()]


@pytest.fixture
def folders(tmp_path):
    for number in range(1, 13):
        a, b = scene(number), scene(100 + number)
        save(tmp_path / f"ir/{number}.png", a)
        save(tmp_path / f"vi/{number:03}.bmp", b)
        save(tmp_path / f"mine/{number:02}.png", mean_of(a, b))
    return [tmp_path / name for name in ("ir", "vi", "mine")]


def test_csv_holds_the_library_s_values_and_the_signature_goes_to_stderr(files):
    status, out, err = call("score", *files, "--format", "csv")
    expected = fm.score(A, B, fused=FUSED)
    heading, *rows = csv.reader(out.splitlines())
    assert (status, heading) == (0, ["pair", "metric", "value"])
    assert {metric: float(value) for _, metric, value in rows} == dict(expected)
    assert expected.signature in err


@pytest.mark.parametrize("format", ["table", "markdown", "latex", "html"])
def test_tables_show_values_and_signature(format, files):
    out = call("score", *files, *FEW, "--format", format).out
    assert f"{fm.en(FUSED):.4f}" in out
    assert "colour:luma" in out


def test_folders_come_in_natural_order_whatever_the_threads(folders, monkeypatch):
    outputs = []
    for threads in ("1", "3"):
        monkeypatch.setenv("FUSIONMETRICS_THREADS", threads)
        outputs.append(json.loads(call("score", *folders, *FEW, "--format", "json").out))
    assert outputs[0] == outputs[1]
    expected = {str(n): fm.en(mean_of(scene(n), scene(100 + n))) for n in range(1, 13)}
    assert [(pair, row["en"]) for pair, row in outputs[0]["pairs"].items()] == [*expected.items()]
    assert outputs[0]["mean"]["en"] == pytest.approx(np.mean([*expected.values()]))


def test_there_is_no_mean_over_some_of_the_pairs_unless_it_is_asked_for(folders):
    (folders[2] / "07.png").unlink()
    status, out, err = call("score", *folders, *FEW)
    assert (status, "Mean" in out, "--common-pairs" in err) == (1, False, True)
    assert all("missing for 1 of 12 pairs: 7." in text for text in (out, err))
    assert json.loads(call("score", *folders, *FEW, "--format", "json").out)["mean"] is None
    status, out, _ = call("score", *folders, *FEW, "--common-pairs")
    assert (status, "Mean" in out) == (0, True)
    with pytest.warns(fm.InputWarning), pytest.raises(fm.InputError, match="no mean"):
        score_folders(*folders[:2], fused=folders[2], metrics="en").mean()


def test_an_undefined_value_is_named_and_averaged_as_in_a_run(folders, tmp_path):
    save(folders[2] / "03.png", A * 0)
    _, out, err = call("score", *folders, *FEW)
    for text in (out, err):
        assert text.count("pair 3: CRR is undefined (NaN)") == 1
        assert "pair 3: The result is constant" in text
        assert "mean of CRR is over the 11 of 12 pairs" in text
    rows = csv.DictReader(call("score", *folders, *FEW, "--format", "csv").out.splitlines())
    assert [row["pair"] for row in rows if math.isnan(float(row["value"]))] == ["3"]

    with pytest.warns(fm.InputWarning):
        scored = score_folders(*folders[:2], fused=folders[2], metrics=FEW[1])
    finished = run(tmp_path, None, tmp_path / "run", results=folders[2], metrics=FEW[1])
    assert scored.scores.equals(finished.scores)
    assert scored.mean() == pytest.approx(finished.scores.groupby("metric").value.mean().to_dict())


def test_results_of_other_pairs_are_refused_unless_they_are_trusted(folders):
    for number in range(1, 13):
        save(folders[2] / f"{number:02}.png", scene(number + 1))
    assert "--trust-results" in refusal("score", *folders, *FEW)
    assert call("score", *folders, *FEW, "--trust-results").status == 0
    with pytest.raises(fm.InputError, match="trust"):
        run(folders[0].parent, None, folders[0].parent / "run", results=folders[2])


def test_maps(files, tmp_path):
    assert call("score", *files, "--metrics", "en,qabf", "--maps", tmp_path / "maps").status == 0
    (drawn,) = (tmp_path / "maps").iterdir()
    assert (drawn.name, load_image(drawn).pixels.ndim) == ("ir_qabf.png", 3)
    drawn.write_bytes(b"edited")
    assert "--force" in refusal("score", *files, "--metrics", "qabf", "--maps", drawn.parent)
    assert "qabf" in refusal("score", *files, *FEW, "--maps", tmp_path / "maps")


@pytest.mark.parametrize(
    "ranges",
    [
        ["a=1020", "fused=-1,1"],
        ["a=0:1020,fused=-1:1"],
        ["1020", "255", "-1,1"],
        ["1020,255,-1:1"],
    ],
)
def test_a_range_for_each_image(ranges, files, tmp_path):
    a = save(tmp_path / "a.png", A.astype(np.uint16) * 4)
    fused = save(tmp_path / "f.tif", FUSED / 127.5 - 1)
    given = [part for text in ranges for part in ("--data-range", text)]
    document = json.loads(call("score", a, files[1], fused, *FEW, *given, "--format", "json").out)
    assert document["mean"] == dict(fm.score(A, B, fused=FUSED, metrics=FEW[1]))
    assert "0..1020" in document["signature"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (("--metrics", "qabff"), "Did you mean 'qabf'"),
        (("--profile", "nobody"), "standard"),
        (("--format", "xls"), "json"),
        (("--data-range", "wide"), "Cannot read --data-range"),
        (("--data-range", "0"), "positive maximum"),
        (("--data-range", "c=1"), "a, b, fused"),
        (("--data-range", "1", "--data-range", "a=1"), "once for all"),
        (("--window", "40"), "Cannot read --window"),
        (("--window", "40,0"), "width"),
        (("--window", "40,400"), "neither source"),
        (("--fit", "pad"), "crop, resize"),
        (("--max-pixels", "3000"), "--max-pixels 3072"),
    ],
)
def test_a_wrong_option_gets_one_message(option, message, files):
    assert message in refusal("score", *files, *option)


def test_files_and_folders_do_not_mix(files, folders):
    assert "only folders" in refusal("score", files[0], folders[1], files[2])
    assert "a result for each" in refusal("score", *folders[:2], files[2])


def test_several_methods_are_not_taken_for_one(folders, tmp_path):
    for method in ("ADF", "GFF"):
        save(tmp_path / f"flat/1_{method}.png", FUSED)
    assert "ADF, GFF" in refusal("score", *folders[:2], tmp_path / "flat")


def modules_loaded_by(*arguments):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from fusionmetrics.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    return set(done.stderr.decode().split())


def test_score_loads_nothing_heavy_that_it_does_not_need(files):
    assert not modules_loaded_by("score", *files, *FEW) & {"torch", "pandas", "matplotlib"}


@pytest.mark.parametrize(
    "command", ["--help", "list metrics", "list profiles", "list methods", "list datasets"]
)
def test_help_and_list_load_nothing_heavy(command):
    heavy = {"numba", "torch", "pandas", "scipy", "matplotlib"}
    assert not modules_loaded_by(*command.split()) & heavy


@pytest.mark.parametrize(
    "names", ["ours ir vis", "fused near2 x", "results/1 left/1 right/1", "net/1 ir/1 vi/1"]
)
def test_a_fused_image_that_is_given_first_is_refused(names, tmp_path):
    pictures = zip(names.split(), (FUSED, A, B), strict=True)
    files = [save(tmp_path / f"{name}.png", pixels) for name, pixels in pictures]
    assert "the fused image last" in refusal("score", *files, *FEW)
    assert call("score", *files, *FEW, "--trust-results").status == 0


@pytest.mark.parametrize(
    "names", ["out-of-focus sharp x", "fusion/l fusion/r x", "ir vis vis", "x ir fused-vis"]
)
def test_other_names_do_not_make_a_source_the_fused_image(names, tmp_path):
    pictures = zip(names.split(), (A, B, FUSED), strict=True)
    files = [save(tmp_path / f"{name}.png", pixels) for name, pixels in pictures]
    assert call("score", *files, *FEW).status == 0
