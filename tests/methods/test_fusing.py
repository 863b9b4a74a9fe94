"""What a method is given, and what becomes of its result: depth, colour and checks."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pictures import mean_of, scene

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import LUMA, grey, load_images
from fusionmetrics.methods import fuse, register, registry, resolve
from fusionmetrics.methods.levels import to_levels

A, B, COLOUR = scene(1), scene(2), scene(3, colour=True)


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("plain", [11, 20, 51, 100]),
        ("truncate", [10, 20, 50, 100]),
        ("peak", [27, 52, 130, 255]),
        ("stretch", [0, 28, 115, 255]),
    ],
)
def test_steps_to_8_bits(output, expected):
    assert to_levels(np.array([[10.5, 20.4, 50.9, 100]]), 255, output).tolist() == [expected]


def test_levels_are_clipped_and_rounding_noise_is_not_stretched():
    assert to_levels(np.array([[-0.2, 1.2]]), 1, "plain").tolist() == [[0, 255]]
    assert to_levels(np.array([[0.4, 0.4 + 1e-12]]), 1, "stretch").tolist() == [[102, 102]]
    assert to_levels(np.zeros((1, 2)), 1, "peak").tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("facts", "shape", "white"),
    [({}, A.shape, 1), ({"scale": 255}, A.shape, 255), ({"colour": True}, COLOUR.shape, 1)],
)
def test_what_a_user_receives(facts, shape, white):
    def mine(a, b):
        assert a.dtype == b.dtype == np.float32
        assert a.shape == b.shape == shape
        assert a.max() == pytest.approx(A.max() / 255 * white)
        a *= 0
        return b

    a = A.copy()
    np.testing.assert_array_equal(fuse(register(mine, **facts), a, COLOUR), COLOUR)
    np.testing.assert_array_equal(a, A)


def test_float32_does_not_decide_a_users_ties():
    a, b = np.indices((256, 256), np.uint8)
    np.testing.assert_array_equal(fuse(lambda a, b: (a + b) / 2, a, b), mean_of(a, b))
    np.testing.assert_array_equal(fuse(lambda a, b: a, a, b, output="truncate"), a)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a: a[..., None],
        lambda a: np.dstack([a] * 3),
        lambda a: a.tolist(),
        lambda a: a.astype(np.float16),
        lambda a: torch.tensor(a, requires_grad=True)[None, None] * 1,
        lambda a: torch.tensor(a).expand(1, 3, -1, -1),
    ],
)
def test_forms_of_result(wrap):
    np.testing.assert_array_equal(fuse(lambda a, b: wrap(a), A, B), A, strict=True)


@pytest.mark.parametrize(
    ("function", "scale", "message"),
    [
        (lambda a, b: None, 1, "returned NoneType"),
        (lambda a, b: (a, b, a), 1, "returned tuple"),
        (lambda a, b: [a, b[0]], 1, "returned list"),
        (lambda a, b: a + 0j, 1, "complex"),
        (lambda a, b: a[:-8], 1, r"shape \(40, 64\)"),
        (lambda a, b: a.T, 1, r"shape \(64, 48\)"),
        (lambda a, b: np.where(a > 0.5, np.nan, a), 1, "NaN"),
        (lambda a, b: a * 255, 1, "scale=255"),
        (lambda a, b: (a * 255).astype(np.uint8), 1, "scale=255"),
        (lambda a, b: 255 * a * (a > 0.9), 1, "scale=255"),
        (lambda a, b: 2 * a - 1, 1, "range 0..1"),
        (lambda a, b: 0.3 * a - 0.2, 1, "range 0..1"),
        (lambda a, b: a / 255, 1, "range 0..1"),
        (lambda a, b: a / 255, 255, "scale=1"),
        (lambda a, b: a * 257, 255, "range 0..255"),
    ],
)
def test_wrong_results_are_refused(function, scale, message):
    with pytest.raises(InputError, match=f"mine .*{message}"):
        fuse(register("mine", function, scale=scale), A, B)


def test_overshoot_is_clipped_aloud_and_any_scale_may_be_stretched():
    with pytest.warns(InputWarning, match="clipped"):
        assert fuse(lambda a, b: 1.2 * a - 0.05, A, B).max() == 255
    assert np.ptp(fuse(lambda a, b: 1000 * a - 700, A, B, output="stretch")) == 255


def test_a_bright_result_of_a_tanh_is_refused_though_few_of_its_values_are_negative():
    bright = np.where(np.arange(A.shape[1]) < 8, 40, 200 + A // 8).astype(np.uint8)
    with pytest.raises(InputError, match=r"from -0\.68.*out of scale"):
        fuse(lambda a, b: 2 * a - 1, bright, B)


def test_a_dark_result_is_no_error_if_a_source_is_as_dark():
    np.testing.assert_array_equal(fuse(np.minimum, A // 128, B), np.minimum(A // 128, B))
    assert not fuse(lambda a, b: 0 * a, A, B).any()


def test_depth():
    deep = np.random.default_rng(0).integers(0, 65536, A.shape, np.uint16)
    for method in "source-a", lambda a, b: a:
        np.testing.assert_array_equal(fuse(method, deep, B), deep, strict=True)
        np.testing.assert_array_equal(fuse(method, deep / 65535, B, data_range=1), deep)
        np.testing.assert_array_equal(fuse(method, deep >> 4, B, data_range=4095), deep >> 4)
    stored = resolve("source-a").fuse(*load_images({"a": deep >> 4, "b": B}, 4095))
    assert np.abs(stored - (deep >> 4) * (65535 / 4095)).max() < 0.52


def test_sources_are_checked():
    with pytest.raises(InputError, match="data_range"):
        fuse("adf", A / 255, B / 255)
    with pytest.raises(InputError, match="size"):
        fuse("adf", A, B[1:])


@given(st.integers(0, 99), st.booleans(), st.sampled_from([1, 255]))
def test_colour_never_changes_the_luma(seed, both, step):
    random = np.random.default_rng(seed)
    a, b = (random.integers(0, 256 // step + 1, (2, 64, 64, 3)) * step).clip(0, 255).astype("u1")
    a = a if both else a[..., 0]
    for method in "average", "max", "source-a":
        np.testing.assert_array_equal(grey(fuse(method, a, b)), fuse(method, grey(a), grey(b)))
    np.testing.assert_array_equal(fuse("source-b", grey(a), b), b)


def test_chroma_is_the_mean_by_saturation_and_is_reduced_without_changing_hue():
    def chroma(rgb):
        return np.array(rgb) - np.dot(rgb, LUMA)

    def fused(method, *colours):
        return fuse(method, *(np.full((4, 4, 3), each, np.uint8) for each in colours))[0, 0]

    # The second is the opposite hue at a third of the saturation: (3·3 − 1·1) / (3 + 1) = 2.
    mixed = fused("average", (190, 100, 100), (100, 130, 130))
    np.testing.assert_allclose(chroma(mixed), chroma((60, 0, 0)), atol=1)
    bright = fused("source-a", (230, 230, 230), (0, 100, 200))
    assert bright.max() == 255
    shares = chroma(bright) / chroma((0, 100, 200))
    np.testing.assert_allclose(shares, shares[2], atol=0.03)


def test_16_bit_colour():
    deep = np.random.default_rng(0).integers(0, 65536, COLOUR.shape, np.uint16)
    assert np.abs(fuse("source-b", A, deep) - 1.0 * deep).max() <= 2


@pytest.mark.parametrize("method", ["csr", "fusiongan", "superfusion"])
def test_a_pair_that_cannot_fit_in_memory_is_refused_at_once(method, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=10**9))
    image = np.zeros((3000, 4000), np.uint8)
    with pytest.raises(InputError, match=r"needs about \d+ GB for 4000×3000 pixels"):
        fuse(method, image, image, weights=__file__)
