"""What holds for every metric and variant in the catalogue."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from triples import CONVENTIONS, KEYS, disagreements, everything, photographs

import fusionmetrics as fm
from fusionmetrics.numerics import tiles

SYMMETRIC = [c.key for c in CONVENTIONS if c.symmetric and c.compares_with != "truth"]


@st.composite
def triples(draw):
    shape = draw(st.integers(1, 70)), draw(st.integers(1, 70))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    kinds = {
        "noise": lambda: random.integers(0, 256, shape),
        "binary": lambda: 255 * random.integers(0, 2, shape),
        "sparse": lambda: random.integers(0, 256, shape) * (random.random(shape) < 0.03),
        "constant": lambda: np.full(shape, random.integers(0, 256)),
        "photograph": lambda: photographs(*shape)[random.integers(3)],
    }
    return [kinds[draw(st.sampled_from(list(kinds)))]().astype(np.uint8) for _ in range(3)]


def out_of_range(scores):
    return {
        c.key: scores[c.key]
        for c in CONVENTIONS
        if not (
            c.key in scores.undefined or c.range[0] - 1e-6 <= scores[c.key] <= c.range[1] + 1e-6
        )
    }


def undefined(a, b, fused):
    scores = everything(a, b, fused)
    assert out_of_range(scores) == {}
    assert {key for key in scores if math.isnan(scores[key])} == set(scores.undefined)
    assert not any("formula" in reason for reason in scores.undefined.values())
    return {key for key in scores.undefined if ":" not in key}


@given(triples())
def test_values_lie_in_the_declared_range_or_have_a_reason(triple):
    assert out_of_range(everything(*triple)) == {}


@given(triples())
def test_order_of_the_sources_does_not_matter(triple):
    a, b, fused = triple
    swapped = everything(b, a, fused)
    assert disagreements(everything(a, b, fused), {key: swapped[key] for key in SYMMETRIC}) == {}


@given(triples())
def test_a_metric_is_undefined_exactly_below_its_declared_size(triple):
    small = {key for key, why in everything(*triple).undefined.items() if "too small" in why}
    assert small == {c.key for c in CONVENTIONS if min(triple[0].shape) < c.min_size}


@pytest.mark.parametrize("convention", CONVENTIONS, ids=KEYS)
def test_each_function_works_at_its_smallest_size_and_agrees_with_score(convention):
    side = max(convention.min_size, 2)
    a, b, fused = np.random.default_rng(0).integers(0, 256, (3, side, side), np.uint8)
    function, variant = getattr(fm, convention.metric.id), convention.variant or None
    if convention.metric.needs_sources:
        truth = a if convention.compares_with == "truth" else None
        value = function(a, b, fused=fused, truth=truth, variant=variant)
    else:
        value = function(fused, variant=variant)
    assert type(value) is float
    assert value == everything(a, b, fused)[convention.key]
    assert convention.description in " ".join(function.__doc__.split())


FORMS = {
    "16-bit": (lambda x: x.astype(np.uint16) * 257, None),
    "big-endian": (lambda x: (x.astype(np.uint16) * 257).astype(">u2"), None),
    "float32 on 0..1": (lambda x: x.astype(np.float32) / 255, 1.0),
    "float64 on -1..1": (lambda x: x / 127.5 - 1, (-1, 1)),
    "int64": (lambda x: x.astype(np.int64), 255),
    "column-major": (np.asfortranarray, None),
    "strided": (lambda x: np.repeat(x, 2, axis=1)[:, ::2], None),
    "reversed": (lambda x: x[::-1].copy()[::-1], None),
    "grey as RGB": (lambda x: np.dstack([x, x, x]), None),
}


@pytest.mark.parametrize("form", FORMS)
def test_scores_do_not_depend_on_dtype_or_layout_and_inputs_stay_unchanged(form):
    convert, data_range = FORMS[form]
    images = [convert(image) for image in photographs()]
    before = [image.copy() for image in images]
    assert dict(everything(*images, data_range=data_range)) == dict(everything(*photographs()))
    assert all(map(np.array_equal, images, before))


def test_values_between_grey_levels_are_not_rounded():
    a, b, fused = (image.astype(np.float64) for image in photographs())
    a, b, fused = a // 2, b // 2, fused // 2
    whole = everything(a, b, fused, data_range=255)
    shifted = everything(a + 0.25, b + 0.25, fused + 0.25, data_range=255)
    blind_to_a_shift = "en sf ag ei sd crr scd mi mse nabf labf fmi_pixel ms_ssim vif viff qsf qcv"
    assert disagreements(shifted, {key: whole[key] for key in blind_to_a_shift.split()}) == {}
    assert fm.mse(a, a, fused=a + 0.25, data_range=255) == 0.0625


def test_twelve_bit_data_keeps_its_flat_directions():
    # Qabf does not depend on scale, so the same integers score alike under any range.
    images = photographs()
    deep = [image.astype(np.uint16) for image in images]
    scores = everything(*deep, data_range=4095)
    assert disagreements(scores, {"qabf": everything(*images)["qabf"]}) == {}


def test_thread_count_does_not_change_a_bit(monkeypatch):
    triple = photographs(300, 410)
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "1")
    alone = dict(everything(*triple))
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "3")
    assert dict(everything(*triple)) == alone


def test_tiling_does_not_change_a_score(monkeypatch):
    expected = dict(everything(*photographs()))
    cut = tiles.tiles
    monkeypatch.setattr(tiles, "tiles", lambda shape, _: cut(shape, (23, 40)))
    monkeypatch.setattr(tiles, "_BAND_PIXELS", 3000)
    assert dict(everything(*photographs())) == pytest.approx(expected, rel=1e-9)


def test_which_metrics_are_undefined_on_constant_images():
    a, b, fused = photographs()
    black, grey = np.zeros_like(a), np.full_like(a, 90)
    any_constant = {"crr", "qcb", "qp", "fmi_dct", "fmi_w"}
    one_source = any_constant | {"scd", "vif"}
    assert undefined(a, b, grey) == any_constant
    assert undefined(grey, a, fused) == one_source
    assert undefined(grey, b, fused) == one_source | {"qm"}  # the moon's pixels are doubled
    assert undefined(a, grey, grey) == one_source | {"qmi"}
    assert undefined(grey, black, fused) == one_source | {"qcv", "qsf", "qm"}
    assert undefined(black, black, black) == one_source | {"qcv", "qsf", "qm", "qmi", "qabf"}
    assert undefined(a, b, a) == {"scd"}


@pytest.mark.filterwarnings("ignore:The result")
def test_opposite_sources():
    a, b, _ = photographs()
    assert undefined(a, 255 - a, b) == set()
    assert fm.crr(a, 255 - a, fused=a) == pytest.approx(0, abs=1e-12)
    # The desired patch is zero, which a constant image matches.
    assert fm.ms_ssim(a, 255 - a, fused=np.full_like(a, 128)) == pytest.approx(1)


def test_three_equal_images_score_perfectly():
    a = photographs()[0]
    scores = everything(a, a, a)
    ones = "crr ssim ms_ssim ms_ssim:wang fmi_pixel fmi_dct fmi_w q0 qs qw qe qy qc qcb viff"
    expected = dict.fromkeys(ones.split(), 1) | dict.fromkeys(
        ["mse", "nabf", "ce", "qcv", "qsf"], 0
    )
    assert disagreements(scores, expected) == {}
    assert scores["psnr"] == math.inf


def test_an_undefined_value_warns_with_its_reason_and_spares_the_others():
    with pytest.warns(fm.UndefinedWarning, match="ms_ssim is NaN: .*40×30.*44 pixels") as caught:
        a, b, fused = photographs(30, 40)
        scores = fm.score(a, b, fused=fused)
    assert [warning.filename for warning in caught] == [__file__]
    assert [key for key in scores if math.isnan(scores[key])] == ["ms_ssim"]
