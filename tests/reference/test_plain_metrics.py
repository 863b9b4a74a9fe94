"""The plain statements against the reference values, and the kernels against the statements."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_metrics import feature_information, phase, plain_score, statement
from shared_files import REPOSITORY, SHARED, needs
from triples import (
    CONVENTIONS,
    KEYS,
    ON_PHOTOGRAPHS,
    RULES,
    disagreements,
    everything,
    photographs,
    real_cases,
)

from fusionmetrics.images import grey, load_image
from fusionmetrics.numerics.log_gabor import LogGaborBank
from fusionmetrics.numerics.meyer import meyer_transform
from fusionmetrics.numerics.phase_congruency import phase_features
from fusionmetrics.numerics.tiles import Tile
from fusionmetrics.numerics.window_information import window_scores


def plain_scores(images, keys=KEYS):
    return {c.key: plain_score(c, *images) for c in CONVENTIONS if c.key in keys}


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape).astype(float)


@pytest.mark.parametrize("convention", CONVENTIONS, ids=KEYS)
def test_each_statement_is_where_the_help_says_and_takes_what_the_metric_declares(convention):
    function = inspect.unwrap(statement(convention))
    assert (REPOSITORY / convention.plain_statement).samefile(inspect.getfile(function))
    forms = {"sources": ["a b f", "sources f"], "truth": ["truth f"], "nothing": ["f"]}
    if convention.differentiable:
        forms = {"sources": ["s f variant"], "truth": ["s f variant"], "nothing": ["f variant"]}
    assert " ".join(inspect.signature(function).parameters) in forms[convention.compares_with]


@pytest.mark.parametrize("case", ON_PHOTOGRAPHS, ids="-".join)
def test_the_statements_give_the_reference_values_on_photographs(case):
    a, b, rows, columns, rule = case
    expected = ON_PHOTOGRAPHS[case]
    plain = plain_scores(photographs(int(rows), int(columns), a, b, rule), expected)
    assert plain == pytest.approx(expected, rel=1e-8, abs=1e-12)


@pytest.mark.slow
@needs("reference/metrics.csv", "reference/fused", "data")
def test_the_statements_give_the_reference_values_on_real_triples():
    for files, expected in real_cases().items():
        images = [grey(load_image(SHARED / file).pixels) for file in files]
        assert disagreements(plain_scores(images, expected), expected) == {}, files


@settings(max_examples=8)
@given(
    st.integers(3, 70),
    st.integers(3, 70),
    st.sampled_from(["camera", "grass", "brick"]),
    st.sampled_from(list(RULES)),
)
def test_the_kernels_follow_the_statements_at_any_size(rows, columns, source, rule):
    triple = photographs(rows, columns, source, "gravel", rule)
    scores = everything(*triple)
    defined = set(scores) - set(scores.undefined)
    assert disagreements(scores, plain_scores(triple, defined)) == {}


def test_the_kernels_follow_the_statements_across_tiles():
    triple = photographs(161, 400, "grass", "camera", "max")
    assert disagreements(everything(*triple), plain_scores(triple)) == {}


def test_the_kernels_follow_the_statements_on_a_stack():
    a, b, fused = photographs(91, 48)
    stack = [a, b, photographs(91, 48, "grass")[0], fused]
    stack = [np.pad(image, [(0, 0), (0, 14)], constant_values=40) for image in stack]
    scores = everything(*stack)
    keys = {c.key for c in CONVENTIONS if c.takes(3) and c.min_size <= 62}
    # On the flat margin that tests the equal weights, fmi_w scores rounding noise.
    assert disagreements(scores, plain_scores(stack, keys - {"fmi_w"})) == {}


@pytest.mark.parametrize("shape", [(3, 4), (57, 120), (131, 801)])
def test_the_meyer_transform_is_pywavelets_with_the_long_filter(shape):
    expected = feature_information.meyer_bands(noise(*shape))
    np.testing.assert_allclose(meyer_transform(noise(*shape)), expected, atol=1e-10)


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize("shape", [(11, 12), (64, 40), (37, 131), (139, 50)])
def test_each_pixel_of_the_phase_features_follows_the_statement(shape, threads, monkeypatch):
    """Qp compares them with a threshold, so they need far more digits than its own value does."""
    monkeypatch.setenv("FUSIONMETRICS_THREADS", threads)
    pixels = photographs(*shape, "grass")[0].copy()
    pixels[: shape[0] // 2, : shape[1] // 2] = 0
    ours = phase_features(pixels, LogGaborBank(shape))
    np.testing.assert_allclose(ours, phase.features(pixels), rtol=0, atol=1e-11)


@pytest.mark.parametrize("levels", [2, 3, 256])
def test_each_fmi_window_follows_the_statement(levels):
    a, b, fused = noise(3, 12, 80) % levels + 1000
    fused[:5, :20], b[6:, 60:], fused[8:, 70:] = a[:5, :20], 3, 7
    x, y, f = (feature_information.windows(image).reshape(-1, 9) for image in (a, b, fused))
    expected = np.mean([feature_information.window_scores(s, f) for s in (x, y)], axis=0)
    ours = window_scores([a, b], fused, Tile(0, 0, 10, 78))
    np.testing.assert_allclose(ours.ravel(), expected, rtol=0, atol=2e-5)
