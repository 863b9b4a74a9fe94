import numpy as np
import plain_fusion as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import scene
from scipy import ndimage, signal

from fusionmetrics.methods.transforms.filters import box_mean, correlate
from fusionmetrics.methods.transforms.guided import guided_filter
from fusionmetrics.methods.transforms.selection import select
from fusionmetrics.methods.transforms.sparse_coding import encode, synthesise
from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

sizes = st.tuples(st.integers(1, 30), st.integers(1, 30))
NUMPY_MODES = {"zero": "constant", "replicate": "edge", "half-sample": "symmetric"}


def noise(size, seed=0):
    return np.random.default_rng(seed).random(size)


@pytest.mark.parametrize("padding", [*NUMPY_MODES, "corner-zero"])
@given(sizes, st.sampled_from([1, 2]))
def test_correlate_agrees_with_scipy(padding, size, step):
    image, taps = noise(size), np.array([1, 0, 3, -4, 2])
    mode = NUMPY_MODES.get(padding)
    padded = np.pad(image, 2, mode) if mode else plain.corner_zero(image, 2)
    expected = signal.correlate2d(padded, np.outer(taps, taps), "valid")[::step, ::step]
    np.testing.assert_allclose(correlate(image, taps, padding, step), expected, atol=1e-12)


@given(sizes, st.integers(0, 45))
def test_box_mean_agrees_with_scipy(size, radius):
    image = noise(size)
    expected = ndimage.uniform_filter(image, 2 * radius + 1, mode="nearest")
    np.testing.assert_allclose(box_mean(image, radius, "replicate"), expected, atol=1e-12)


@given(sizes, st.integers(1, 45))
def test_guided_filter_follows_its_formula(size, radius):
    def mean(x):
        inside = ndimage.uniform_filter(np.ones(size), 2 * radius + 1, mode="constant")
        return ndimage.uniform_filter(x, 2 * radius + 1, mode="constant") / inside

    guide, p = noise(size), noise(size, 1)
    slope = (mean(guide * p) - mean(guide) * mean(p)) / (mean(guide**2) - mean(guide) ** 2 + 0.01)
    expected = mean(slope) * guide + mean(mean(p) - slope * mean(guide))
    np.testing.assert_allclose(guided_filter(guide, p, radius, 0.01), expected, atol=1e-10)


@given(sizes, st.sampled_from([3, 1000]))
def test_consistency_rule_with_many_ties_and_few(size, levels):
    x, y = np.random.default_rng(0).integers(-levels, levels, (2, *size)).astype(float)
    np.testing.assert_array_equal(select(x, y, "consistency"), plain.consistency(x, y))


def test_tikhonov_base_solves_its_normal_equations():
    image = noise((31, 44))
    base, detail = tikhonov_split(image)
    np.testing.assert_allclose(base + detail, image)
    np.testing.assert_allclose(
        (base - 5 * ndimage.laplace(base))[1:-1, 1:-1], image[1:-1, 1:-1], atol=1e-12
    )


@pytest.mark.parametrize("size", [(8, 8), (21, 26)])
def test_sparse_coding_follows_the_solver_that_transforms_every_map(size):
    atoms = np.random.default_rng(0).normal(size=(6, 8, 8)).astype(np.float32)
    atoms /= np.linalg.norm(atoms, axis=(1, 2), keepdims=True)
    detail = tikhonov_split(scene(1, size) / 255)[1]
    expected, expected_steps = plain.sparse_code(atoms, detail)
    maps, steps = encode(atoms, detail)
    assert steps == expected_steps
    np.testing.assert_allclose(maps.swapaxes(0, 1), expected, atol=1e-4)
    rebuilt = np.fft.ifft2(np.fft.fft2(atoms, size) * np.fft.fft2(expected)).real.sum(axis=0)
    np.testing.assert_allclose(synthesise(atoms, maps), rebuilt, atol=1e-4)
