import numpy as np
import plain_fusion as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import scene
from scipy import ndimage
from substitute_weights import substitute_atoms

from fusionmetrics.methods.transforms.guided import guided_filter
from fusionmetrics.methods.transforms.selection import select
from fusionmetrics.methods.transforms.sparse_coding import encode, synthesise
from fusionmetrics.methods.transforms.tikhonov import tikhonov_split

sizes = st.tuples(st.integers(1, 30), st.integers(1, 30))


def noise(size, seed=0):
    return np.random.default_rng(seed).random(size)


@given(sizes, st.integers(1, 45))
def test_guided_filter_follows_its_formula(size, radius):
    guide, p = noise(size), noise(size, 1)
    expected = plain.guided_filter(guide, p, radius, 0.01)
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
    atoms = substitute_atoms(6)
    detail = tikhonov_split(scene(1, size) / 255)[1]
    expected, expected_steps = plain.sparse_code(atoms, detail)
    maps, steps = encode(atoms, detail)
    assert steps == expected_steps
    np.testing.assert_allclose(maps.swapaxes(0, 1), expected, atol=1e-4)
    rebuilt = np.fft.ifft2(np.fft.fft2(atoms, size) * np.fft.fft2(expected)).real.sum(axis=0)
    np.testing.assert_allclose(synthesise(atoms, maps), rebuilt, atol=1e-4)
