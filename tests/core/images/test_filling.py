"""Ranges and windows that the data do not fill, through every entry."""

import json
import re

import numpy as np
import pytest
from command_line import call, refusal
from pictures import mean_of, save, scene

import fusionmetrics as fm
from fusionmetrics.benchmark.pairing import ReadOptions, pair_sources
from fusionmetrics.images import load_image
from fusionmetrics.methods import fuse

A, B = scene(1), scene(2)
A[0, :2] = 0, 255
F = mean_of(A, B)
THERMAL = 27315 + 8 * A.astype(np.uint16)
BINARY = (F > 127).astype(np.uint8)

# The images, the range given, and the one that the refusal must name.
FAULTS = {
    "radiometric": ((THERMAL, B, F), None, "a=27315,29355"),
    "14-bit counts": ((7000 + 2 * A.astype(np.uint16), B, F), 16383, "a=7000,7510"),
    "radiometric floats": ((0.5 + A / 12750, B, F), 1, "a=0.5,0.52"),
    "12 bits in 16": ((A.astype(np.uint16) * 16, B, F), None, "a=4095"),
    "12 bits under 65535": ((A.astype(np.uint16) * 16, B, F), 65535, "a=4095"),
    "levels under 4095": ((A.astype(np.uint16) * 16, B.astype(np.int32), F), 4095, "b=255"),
    "levels under 1023": ((A.astype(np.uint16) * 4, B, F / np.float32(1)), 1023, "fused=255"),
    "0..1 under 255": ((A, B, F / 255), 255, "fused=1"),
    "0 and 1": ((A, B, BINARY), None, "fused=1"),
}


def lay_out(root, images, count=2):
    for folder, pixels in zip(("ir", "vi", "mine"), images, strict=True):
        for number in range(count):
            save(root / folder / f"{number}.tif", pixels)
    return root / "ir", root / "vi", root / "mine"


@pytest.mark.parametrize("fault", FAULTS)
def test_every_entry_refuses_and_names_the_range_that_fits(fault, tmp_path):
    (a, b, f), given, fitting = FAULTS[fault]
    folders = lay_out(tmp_path, (a, b, f))
    files = [folder / "0.tif" for folder in folders]
    entries = [
        lambda: fm.qabf(a, b, fused=f, data_range=given),
        lambda: fm.score([a, a], [b, b], fused=[f, f], data_range=given),
        lambda: fm.score(*files[:2], fused=files[2], data_range=given),
        lambda: fm.Scorer(a, b, data_range=given)(f),
        lambda: (
            fm.en(f, data_range=given)
            if "fused" in fitting
            else fuse("max", a, b, data_range=given)
        ),
    ]
    for entry in entries:
        with pytest.raises(fm.InputError, match=re.escape(f"--data-range {fitting} ")):
            entry()
    option = ("--data-range", given) if given else ()
    assert f"--data-range {fitting} " in refusal("score", *folders, *option)


def test_the_range_that_was_named_gives_the_right_number(tmp_path):
    right = fm.qabf(A, B, fused=F)
    assert fm.qabf(THERMAL, B, fused=F, data_range={"a": (27315, 29355)}) == right
    assert fm.sd(BINARY, data_range={"fused": 1}) == fm.sd(BINARY * 255)
    options = "--data-range", "a=27315,29355", "--metrics", "qabf", "--format", "json"
    out = call("score", *lay_out(tmp_path, (THERMAL, B, F)), *options).out
    assert json.loads(out)["mean"]["qabf"] == pytest.approx(right)


def test_dead_pixels_and_a_black_border_do_not_hide_a_narrow_band():
    frame = THERMAL.copy()
    frame[-4:], frame[9, 9], frame[20, 20] = 0, 65535, 300
    with pytest.raises(fm.InputError, match=r"a=27315,29355.*stray values"):
        fm.qabf(frame, B, fused=F)


def test_a_stuck_pixel_does_not_hide_twelve_bits():
    frame = A.astype(np.uint16) * 16
    frame[0, 2] = 65535
    with pytest.raises(fm.InputError, match=r"a=4095.*stray values"):
        fm.qabf(frame, B, fused=F)


def test_a_range_for_that_very_role_is_believed():
    dark = A.astype(np.uint16)
    assert fm.sd(dark, data_range={"fused": 65535}) == pytest.approx(dark.std() / 257)
    assert fm.sd(BINARY, data_range={"fused": 255}) == pytest.approx(BINARY.std())
    assert 0 < fm.qabf(dark, B, fused=F, data_range=(4095, None, None)) < 1
    assert load_image(THERMAL, 65535).range == (0, 65535)


def test_poor_results_and_dark_eight_bit_scenes_are_scored():
    untrained = 0.5 + F / 50_000
    scores = fm.score(A / 255, B / 255, fused=untrained, metrics="sd", data_range=1)
    assert scores["sd"] == pytest.approx(255 * untrained.std(), rel=1e-4)
    night = B // 40
    right = fm.qabf(A, night, fused=F)
    assert fm.qabf(A, night / 255, fused=F, data_range=1) == right
    assert fm.qabf(A, night.astype(np.uint16) * 257, fused=F) == right


def test_one_image_vouches_for_its_batch_but_only_for_its_own_type():
    assert fm.sd([BINARY, F])[0] == pytest.approx(BINARY.std())
    assert len(fm.sd([THERMAL, F.astype(np.uint16) * 256])) == 2
    with pytest.raises(fm.InputError, match="batch 'fused' has values from 27315"):
        fm.sd([F, THERMAL, 0 * THERMAL])


def test_judging_a_folder_decodes_no_file_twice(tmp_path, monkeypatch):
    from fusionmetrics.images.formats import tiff

    decoded, decode = [], tiff._decode
    monkeypatch.setattr(tiff, "_decode", lambda *given: decoded.append(given) or decode(*given))
    a, b, _ = lay_out(tmp_path, (A.astype(np.uint16) * 256, B, F), count=4)
    dataset = pair_sources([a, b], ReadOptions())
    assert len(decoded) == 1
    for pair in dataset.pairs:
        pair.a.read(), pair.b.read()
    assert len(decoded) == len(set(decoded)) == 8
