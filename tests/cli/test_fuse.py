"""`fusionmetrics fuse`."""

import json

import numpy as np
import pytest
from command_line import call, refusal
from pictures import save, save_all, scene

import fusionmetrics as fm
from fusionmetrics.images import load_image
from fusionmetrics.methods import fuse

A, B = scene(1), scene(2)


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "ir.png", A), save(tmp_path / "vi.png", B)


@pytest.mark.parametrize("name", ["f.png", "new/f.tif", "f.BMP"])
def test_a_file_holds_what_the_library_gives(name, files, tmp_path):
    assert call("fuse", "dwt[output=stretch]", *files, "-o", tmp_path / name).status == 0
    expected = fuse("dwt", A, B, output="stretch")
    np.testing.assert_array_equal(load_image(tmp_path / name).pixels, expected)


def test_a_folder_is_named_so_that_score_finds_it(tmp_path):
    both = save_all(tmp_path / "both", [f"{m}{n}.png" for m in ("IR", "VIS") for n in (1, 2, 10)])
    assert call("fuse", "source-a", both, both, "-o", tmp_path / "out").status == 0
    arguments = "--metrics", "en", "--format", "json"
    scored = json.loads(call("score", both, both, tmp_path / "out", *arguments).out)
    assert (list(scored["pairs"]), scored["notes"]) == (["1", "2", "10"], [])
    written = load_image(tmp_path / "out/10.png").pixels
    np.testing.assert_array_equal(written, load_image(both / "IR10.png").pixels)


@pytest.mark.parametrize(("dtype", "white"), [(np.float32, 1), (np.uint16, 1020)])
def test_a_deep_result_scores_with_the_range_that_fused_it(dtype, white, tmp_path):
    files = [
        save(tmp_path / f"{n}.tif", (p / 255 * white + 1e-9).astype(dtype))
        for n, p in enumerate((A, B))
    ]
    call("fuse", "max", *files, "-o", tmp_path / "f.png", "--data-range", white)
    arguments = "--data-range", white, "--metrics", "sf", "--format", "json"
    scored = json.loads(call("score", *files, tmp_path / "f.png", *arguments).out)
    assert scored["mean"]["sf"] == fm.sf(np.maximum(A, B))


def test_a_users_function(files, tmp_path):
    (tmp_path / "mine.py").write_text("def darker(a, b):\n    return a * (a < b) + b * (a >= b)\n")
    call("fuse", f"{tmp_path}/mine.py:darker", *files, "-o", tmp_path / "f.png")
    np.testing.assert_array_equal(load_image(tmp_path / "f.png").pixels, np.minimum(A, B))


def test_sources_are_never_overwritten(files, tmp_path):
    assert "overwrite" in refusal("fuse", "max", *files, "-o", files[1])
    save_all(tmp_path, ["ir/1.png", "vi/1.png"])
    assert "overwrite" in refusal(
        "fuse", "max", tmp_path / "ir", tmp_path / "vi", "-o", tmp_path / "vi"
    )
    np.testing.assert_array_equal(load_image(files[1]).pixels, B)


def test_an_output_that_cannot_be_is_refused(files, tmp_path):
    assert ".png, .tif" in refusal("fuse", "max", *files, "-o", tmp_path / "f.jpg")
    assert "ir.png" in refusal("fuse", "max", *files, "-o", files[0] / "f.png")
    both = save_all(tmp_path / "both", ["IR1.png", "IR2.png", "VIS1.png", "VIS2.png"])
    assert "Name a folder" in refusal("fuse", "max", both, both, "-o", tmp_path / "f.png")
    assert "Did you mean 'adf'" in refusal("fuse", "addf", *files, "-o", tmp_path / "f.png")
