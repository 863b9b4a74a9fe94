"""`fusionmetrics fuse`."""

import json
from dataclasses import replace
from unittest.mock import ANY

import numpy as np
import pytest
from command_line import call, refusal
from pictures import save, save_all, scene

import fusionmetrics as fm
from fusionmetrics.benchmark import fuse_folders
from fusionmetrics.images import load_image
from fusionmetrics.methods import Choice, fuse, resolve

A, B = scene(1), scene(2)


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "ir.png", A), save(tmp_path / "vi.png", B)


def test_the_names_of_the_sources_choose_the_task_as_they_do_in_a_run(tmp_path):
    lp = resolve("lp").method
    by_task = Choice("lp", replace(lp, options_by_task={"medical": {"levels": 1}}))
    sources = save(tmp_path / "ct.png", A), save(tmp_path / "mri.png", B)
    for task, options in (None, {"levels": 1}), ("multi-focus", {}):
        (file,) = fuse_folders(by_task, *sources, out=tmp_path / "f.png", task=task)
        np.testing.assert_array_equal(load_image(file).pixels, fuse("lp", A, B, **options))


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
    assert (list(scored["pairs"]), scored["notes"]) == (["1", "2", "10"], [ANY])
    assert "source A" in scored["notes"][0]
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


def test_a_source_of_another_split_is_not_overwritten_even_by_force(tmp_path):
    save_all(
        tmp_path, [f"{role}/{split}/1.png" for role in ("ir", "vi") for split in ("test", "train")]
    )
    sources, victim = (tmp_path / "ir", tmp_path / "vi"), tmp_path / "ir/train/1.png"
    before = victim.read_bytes()
    assert "the source" in refusal("fuse", "max", *sources, "-o", victim.parent, "--force")
    assert victim.read_bytes() == before


def test_only_our_own_unchanged_result_is_replaced_without_force(files, tmp_path):
    out = tmp_path / "f.png"
    assert [call("fuse", method, *files, "-o", out).status for method in ("max", "dwt")] == [0, 0]
    save(out, scene(9))
    assert "--force" in refusal("fuse", "max", *files, "-o", out)
    np.testing.assert_array_equal(load_image(out).pixels, scene(9))
    assert call("fuse", "max", *files, "-o", out, "--force").status == 0
    np.testing.assert_array_equal(load_image(out).pixels, np.maximum(A, B))


def test_the_python_entry_takes_a_function_and_notes_a_flat_result(files, tmp_path):
    with pytest.warns(fm.InputWarning, match="constant"):
        (written,) = fuse_folders(lambda a, b: 0 * a + 0.2, *files, out=tmp_path / "f.png")
    assert (load_image(written).pixels == 51).all()


def test_an_output_that_cannot_be_is_refused(files, tmp_path):
    assert ".png, .tif" in refusal("fuse", "max", *files, "-o", tmp_path / "f.jpg")
    assert "ir.png" in refusal("fuse", "max", *files, "-o", files[0] / "f.png")
    both = save_all(tmp_path / "both", ["IR1.png", "IR2.png", "VIS1.png", "VIS2.png"])
    assert "Name a folder" in refusal("fuse", "max", both, both, "-o", tmp_path / "f.png")
    assert "Did you mean 'adf'" in refusal("fuse", "addf", *files, "-o", tmp_path / "f.png")
