"""Volumes through `score`, `fuse` and `run`."""

import csv
import json
import sys

import numpy as np
import pytest
from command_line import call, refusal
from scans import AFFINE, PATIENT, SERIES, in_units, nibabel, save_nifti, save_series, stack

import fusionmetrics as fm

CT, MRI = stack(1), stack(2)
FUSED = np.maximum(CT, MRI)
RIGHT = [fm.crr(a, b, fused=f) for a, b, f in zip(CT, MRI, FUSED, strict=True)]


@pytest.fixture
def sources(tmp_path):
    return save_series(tmp_path / "data/CT/p1", CT), save_series(tmp_path / "data/MRI/p1", MRI)


@pytest.mark.parametrize("window", [(), ("--window", "155.5,511")])
@pytest.mark.parametrize("name", ["f.nii", "f.nii.gz", "f.tif", "slices"])
def test_what_fuse_writes_scores_right_with_the_same_options(name, window, sources, tmp_path):
    assert call("fuse", "max", *sources, "-o", tmp_path / name, *window).status == 0
    out = call(
        "score", *sources, tmp_path / name, "--metrics", "crr", "--format", "json", *window
    ).out
    assert json.loads(out)["pairs"] == {f"p1_00{n}": {"crr": v} for n, v in enumerate(RIGHT, 1)}


def test_a_fused_nifti_lies_on_the_sources_grid(sources, tmp_path):
    call("fuse", "max", *sources, "-o", tmp_path / "f.nii")
    volume = nibabel.load(tmp_path / "f.nii")
    np.testing.assert_allclose(volume.affine, AFFINE)
    np.testing.assert_array_equal(volume.get_fdata().T, FUSED.astype(int) * 257)


def test_a_run_groups_by_volume_records_the_window_and_leaks_no_tag(sources, tmp_path):
    from fusionmetrics.benchmark import load_run

    out = tmp_path / "out"
    options = "--methods", "max", "--metrics", "crr", "--no-controls", "--jobs", "1"
    done = [
        call("run", "--dataset", tmp_path / "data", *options, "--out", out),
        call("fuse", "max", *sources, "-o", out / "f.nii"),
        call("score", *sources, out / "f.nii", "--metrics", "crr"),
    ]
    assert [one.status for one in done] == [0, 0, 0]
    rows = csv.DictReader((out / "scores.csv").read_text().splitlines())
    assert [float(row["value"]) for row in rows] == RIGHT
    assert set(load_run(out).groups.values()) == {"p1"}
    assert "centre 155.5, width 511" in (out / "run.json").read_text(encoding="utf-8")
    written = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    for tag in (*PATIENT.values(), SERIES, "Zebedee"):
        assert tag.encode() not in written + repr(done).encode()


def test_other_grids_are_refused_by_every_verb(sources, tmp_path):
    save_series(sources[1], MRI, x=3.0)
    for arguments in (
        ("score", *sources, sources[0]),
        ("fuse", "max", *sources, "-o", tmp_path / "f.tif"),
        ("run", "--dataset", tmp_path / "data", "--methods", "max", "--out", tmp_path / "out"),
    ):
        assert "different grids" in refusal(*arguments)


def test_without_the_extra_the_remedy_is_given(sources, monkeypatch):
    monkeypatch.delitem(sys.modules, "fusionmetrics.images.medical.dicom", raising=False)
    monkeypatch.setitem(sys.modules, "pydicom", None)
    assert "extra 'medical'" in refusal("score", *sources, sources[0])


SHARED_WINDOW = ("--window", "155.5,511")
SOURCES_HEADER = {"cal_min": -100, "cal_max": 410}


@pytest.mark.parametrize(
    ("values", "header", "options"),
    [
        (FUSED, SOURCES_HEADER, ()),
        (in_units(FUSED), {}, SHARED_WINDOW),
        (in_units(FUSED), SOURCES_HEADER, ()),
        (FUSED / 255, {}, (*SHARED_WINDOW, "--data-range", "fused=1")),
        (FUSED / 255, {}, (*SHARED_WINDOW, "--data-range", "1")),
        (FUSED / 1.0, SOURCES_HEADER, ("--data-range", "fused=255")),
        (FUSED / 1.0, {"cal_max": 255}, ()),
    ],
)
def test_a_result_goes_through_the_window_once(values, header, options, sources, tmp_path):
    result = save_nifti(tmp_path / "f.nii", values, **header)
    out = call("score", *sources, result, "--metrics", "sd", "--format", "json", *options).out
    assert json.loads(out)["mean"]["sd"] == pytest.approx(FUSED.std(axis=(1, 2)).mean())


@pytest.mark.parametrize(("header", "options"), [({}, SHARED_WINDOW), (SOURCES_HEADER, ())])
@pytest.mark.parametrize(
    ("values", "fitting"),
    [
        (FUSED / 255, "fused=1"),
        (FUSED / 127.5 - 1, "fused=-1,1"),
        (FUSED.astype(np.int16), "fused=255"),
        (FUSED.astype(np.uint16) * 257, "fused=65535"),
    ],
)
def test_grey_levels_never_take_the_sources_window(
    values, fitting, header, options, sources, tmp_path
):
    result = save_nifti(tmp_path / "f.nii", values, **header)
    assert f"--data-range {fitting} " in refusal("score", *sources, result, *options)


@pytest.mark.parametrize(("header", "options"), [({}, SHARED_WINDOW), (SOURCES_HEADER, ())])
def test_a_normalised_source_does_not_take_a_window_in_other_units(
    header, options, sources, tmp_path
):
    mri = save_nifti(tmp_path / "mri.nii", MRI / 255, **header)
    arguments = "fuse", "max", sources[0], mri, "-o", tmp_path / "f.nii", *options
    assert "--data-range b=1 " in refusal(*arguments)
    assert call(*arguments, "--data-range", "b=1").status == 0
    np.testing.assert_array_equal(nibabel.load(tmp_path / "f.nii").get_fdata().T / 257, FUSED)
