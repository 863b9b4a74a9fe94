"""Files as people have them, through `score`, `fuse` and `run` alike."""

import csv
import struct
import subprocess
import sys
import zlib

import numpy as np
import PIL.Image
import pytest
from command_line import call, refusal
from pictures import FORMS, mean_of, save, save_all, save_as, scene

import fusionmetrics as fm
from fusionmetrics import reports
from fusionmetrics.images import grey, load_image

A, B, COLOUR = scene(1), scene(2), scene(3, colour=True)
FUSED = mean_of(A, B)
METRICS = "en,sf,qabf,nabf,crr"


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr(reports, "draw_run_figures", lambda run: None)


def arguments(verb, root):
    """One job for any verb: the sources are in data/ir and data/vi, and the results in mine."""
    sources, out = (root / "data/ir", root / "data/vi"), root / "out"
    return {
        "score": ("score", *sources, root / "mine", "--metrics", METRICS, "--format", "csv"),
        "fuse": ("fuse", "max", *sources, "-o", out),
        "run": (
            *("run", "--dataset", root / "data", "--results", f"mine={root / 'mine'}"),
            *("--metrics", METRICS, "--no-controls", "--jobs", "1", "--out", out),
        ),
    }[verb]


def scores(verb, root, *options, method="mine"):
    status, out, err = call(*arguments(verb, root), *options)
    assert status == 0, err
    text = out if verb == "score" else (root / "out/scores.csv").read_text(encoding="utf-8")
    rows = [row for row in csv.DictReader(text.splitlines()) if row.get("method", method) == method]
    return {(row["pair"], row["metric"]): float(row["value"]) for row in rows}


def expected(pair, a, b, fused, **options):
    values = fm.score(a, b, fused=fused, metrics=METRICS, **options)
    return {(pair, metric): value for metric, value in values.items()}


def lay_out(root, a=A, b=B, fused=FUSED, name="1.png"):
    folders = {"data/ir": a, "data/vi": b, "mine": fused}
    return [save(root / folder / name, pixels) for folder, pixels in folders.items()]


def said_in_report(root):
    return (root / "out/leaderboard.md").read_text(encoding="utf-8").replace("\\", "")


@pytest.fixture
def every_form(tmp_path):
    """One pair for each form, with all three of its images in that form."""
    for number, form in enumerate(FORMS):
        for folder, pixels in {"data/ir": A, "data/vi": B, "mine": FUSED}.items():
            path = save_as(form, tmp_path / "scratch", pixels)
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            path.rename(tmp_path / folder / f"{number} {path.name}")
    return tmp_path


@pytest.mark.parametrize("verb", ["score", "run"])
def test_one_picture_scores_the_same_in_every_form(verb, every_form):
    found, clean = scores(verb, every_form), expected("", A, B, FUSED)
    assert len(found) == len(FORMS) * len(clean)
    assert found == {(pair, metric): clean["", metric] for pair, metric in found}


def test_one_picture_fuses_the_same_in_every_form(every_form):
    assert call(*arguments("fuse", every_form)).status == 0
    results = [load_image(path).pixels for path in (every_form / "out").iterdir()]
    np.testing.assert_array_equal(results, [np.maximum(A, B)] * len(FORMS))


DEEP = {
    "12-bit": ("1.png", 4095, lambda pixels: pixels.astype(np.uint16) * 16 + pixels[::-1] % 16),
    "float TIFF": ("1.tif", 1, lambda pixels: (pixels / 256).astype(np.float32)),
}


@pytest.mark.parametrize("verb", ["score", "fuse", "run"])
@pytest.mark.parametrize("kind", DEEP)
def test_deep_data_asks_for_its_range_and_is_right_with_it(kind, verb, tmp_path):
    name, white, deepen = DEEP[kind]
    a, b, fused = map(deepen, (A, B, FUSED))
    lay_out(tmp_path, a, b, fused, name)
    assert "--data-range" in refusal(*arguments(verb, tmp_path))
    assert not (tmp_path / "out").exists()
    if verb == "fuse":
        call(*arguments(verb, tmp_path), "--data-range", white)
        result = load_image(tmp_path / "out/1.png", 4095 if kind == "12-bit" else None)
        np.testing.assert_allclose(result.pixels, np.maximum(a, b) * (255 / white), atol=0.003)
    else:
        on_255 = [values.astype(float) * 255 / white for values in (a, b, fused)]
        right = pytest.approx(expected("1", *on_255, data_range=255))
        assert scores(verb, tmp_path, "--data-range", white) == right


@pytest.mark.parametrize("verb", ["score", "run"])
def test_grey_infrared_with_colour_visible_and_a_colour_result(verb, tmp_path):
    fused = mean_of(COLOUR, A[..., None])
    lay_out(tmp_path, A, COLOUR, fused)
    assert scores(verb, tmp_path) == expected("1", A, grey(COLOUR), grey(fused))


@pytest.mark.parametrize("verb", ["fuse", "run"])
def test_pet_and_mri_fuse_in_colour_with_the_methods_luma(verb, tmp_path):
    lay_out(tmp_path, COLOUR, B)
    call(*arguments(verb, tmp_path), *(("--methods", "max") if verb == "run" else ()))
    result = tmp_path / ("out/1.png" if verb == "fuse" else "out/fused/data/max/1.png")
    pixels = load_image(result).pixels
    assert pixels.shape == COLOUR.shape
    np.testing.assert_array_equal(grey(pixels), np.maximum(grey(COLOUR), B))


@pytest.mark.parametrize("verb", ["score", "run"])
@pytest.mark.parametrize("fit", ["crop", "resize"])
def test_a_result_of_another_size_is_fitted_only_on_request(fit, verb, tmp_path):
    a, b = scene(1, (440, 320)), scene(2, (440, 320))
    whole = mean_of(a, b)
    shrunk = np.asarray(PIL.Image.fromarray(whole).resize((320, 432)))
    fused = whole[:432] if fit == "crop" else shrunk
    lay_out(tmp_path, a, b, fused)
    message = refusal(*arguments(verb, tmp_path))
    assert all(part in message for part in ("1.png is 320×432", "320×440", "--fit"))
    assert not (tmp_path / "out").exists()
    if fit == "crop":
        right = expected("1", a[:432], b[:432], fused)
    else:
        right = expected("1", a, b, PIL.Image.fromarray(fused).resize((320, 440)))
    assert scores(verb, tmp_path, "--fit", fit) == right
    record = "from 320×440 to 320×432" if fit == "crop" else "from 320×432 to 320×440"
    assert record in call(*arguments(verb, tmp_path), "--fit", fit).err
    assert verb == "score" or record in said_in_report(tmp_path)


@pytest.mark.parametrize("verb", ["score", "run"])
def test_names_pair_and_surplus_results_are_named(verb, tmp_path):
    right = {}
    for number in range(1, 45):
        a, b, fused = (scene(3 * number + offset, (16, 16)) for offset in range(3))
        save(tmp_path / f"mine/{number:02}_Hybrid_MSD.png", fused)
        if number <= 42:
            save(tmp_path / f"data/ir/{number}.png", a)
            save(tmp_path / f"data/vi/{number:03}.bmp", b)
            right |= expected(str(number), a, b, fused)
    for folder in ("data/ir", "mine"):
        (tmp_path / folder / "Thumbs.db").write_bytes(b"\xd0\xcf")
    assert list(scores(verb, tmp_path).items()) == list(right.items())
    err = call(*arguments(verb, tmp_path)).err
    assert "43_Hybrid_MSD.png, 44_Hybrid_MSD.png" in err
    assert "Thumbs" not in err


@pytest.mark.parametrize("verb", ["score", "fuse", "run"])
@pytest.mark.parametrize("fault", ["truncated", "unequal", "empty folder", "no folder"])
def test_a_faulty_source_gets_one_message_that_names_it(fault, verb, tmp_path):
    _, path, _ = lay_out(tmp_path)
    if fault == "truncated":
        path.write_bytes(path.read_bytes()[:900])
    elif fault == "unequal":
        save(path, B[:40])
    else:
        path.unlink()
        path = path.parent
    if fault == "no folder":
        path.rmdir()
        path = path.parent
    assert str(path) in refusal(*arguments(verb, tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory with ulimit")
@pytest.mark.parametrize("verb", ["score", "fuse", "run"])
def test_an_image_over_the_limit_is_refused_under_a_memory_cap(verb, tmp_path):
    for path in lay_out(tmp_path):
        content = bytearray(path.read_bytes())
        content[16:24] = struct.pack(">II", 40_000, 40_000)
        content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
        path.write_bytes(content)
    capped = ["bash", "-c", 'ulimit -v 1000000; exec "$@"', "-", sys.executable, "-m"]
    command = [*capped, "fusionmetrics", *arguments(verb, tmp_path)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "1600 megapixels" in done.stderr


def test_a_spreadsheets_manifest_runs(tmp_path):
    lay_out(tmp_path, name="seven.png")
    text = "\ufeffPair;A;B\r\n;;\r\nseven;IR\\Seven.PNG;vi/seven.png\r\n\r\n"
    (tmp_path / "data/manifest.csv").write_bytes(text.encode())
    assert scores("run", tmp_path) == expected("seven", A, B, FUSED)


def test_what_would_mislead_is_said_in_the_report(tmp_path):
    save_all(tmp_path / "data/ir", ["1.png", "2.png"])
    save_all(tmp_path / "data/vi", ["1.png", "2.png"])
    save(tmp_path / "data/vi/2.png", scene(7, (16, 16)))
    save_all(tmp_path, ["mine/1.png", "lossy/1.jpg", "lossy/2.jpg"])
    for name in ("1.png", "2.png"):
        save(tmp_path / "flat" / name, np.full((16, 16), 9, np.uint8))
    (tmp_path / "m.py").write_text(
        "def loud(a, b):\n    return a * 255\ndef void(a, b):\n    return a * float('nan')\n"
    )
    status, _, err = call(
        *arguments("run", tmp_path),
        *("--results", f"lossy={tmp_path / 'lossy'}", "--results", f"flat={tmp_path / 'flat'}"),
        *("--methods", f"{tmp_path}/m.py:loud,{tmp_path}/m.py:void"),
    )
    assert status == 1, err
    lines = said_in_report(tmp_path).splitlines()
    for words in [
        ("The sources are the same",),
        ("mine", "missing"),
        ("flat", "constant"),
        ("lossy", "JPEG"),
        ("loud", "0..1"),
        ("void", "NaN"),
    ]:
        assert any(all(word in line for word in words) for line in lines), words
