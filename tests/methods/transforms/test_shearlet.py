import numpy as np
import plain_fusion as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference_pairs import HARVARD, needs_references, reference, sources
from scipy import ndimage
from shared_files import SHARED, needs

from fusionmetrics.errors import InputError
from fusionmetrics.methods.transforms.shearlet import Shearlet, shearing_filters


@needs("data/harvard-ct-mri", "reference/classical/nsst-16003-mri.npz")
def test_bands_and_filters_are_the_toolboxes():
    stored = np.load(SHARED / "reference/classical/nsst-16003-mri.npz")
    image = sources(HARVARD)[1] / 255
    shearlet = Shearlet(image.shape)
    low, levels = shearlet.decompose(image)
    ours = {"low": low[4::8, 4::8]} | {f"level{j}": x[:, 4::8, 4::8] for j, x in enumerate(levels)}
    ours |= {f"shear_n{n}_k{n}": shearing_filters(n, n) for n in (8, 16)}
    assert set(ours) == set(stored)
    for name, values in ours.items():
        np.testing.assert_allclose(values, stored[name], rtol=0, atol=1e-14)
    assert np.abs(shearlet.reconstruct(low, levels) - image).max() < 1e-10


@needs_references
def test_fusing_band_by_band_gives_the_toolboxes_image():
    a, b = (x / 255 for x in sources(HARVARD))
    fused = Shearlet(a.shape).fuse(a, b, lambda x, y: (x + y) / 2, plain.larger)
    np.testing.assert_array_equal(plain.quantise(255 * fused), reference("NSST-max", HARVARD))


@pytest.mark.parametrize(("directions", "size"), [(2, 8), (4, 8), (8, 8), (16, 16)])
def test_shearing_filters_follow_the_plain_statement(directions, size):
    expected = [plain.shearing_filter(k, directions, size) for k in range(directions)]
    np.testing.assert_allclose(shearing_filters(directions, size), expected, atol=1e-14)


def test_the_pyramid_follows_the_whole_maxflat_filters():
    expected_low = image = np.random.default_rng(0).random((21, 30))
    low, levels = Shearlet(image.shape).decompose(image)
    for level, bands in enumerate(levels):
        expected_low, expected_band = plain.maxflat_analysis(expected_low, level)
        np.testing.assert_allclose(bands.sum(axis=0), expected_band, atol=1e-13)
    np.testing.assert_allclose(low, expected_low, atol=1e-13)


@given(st.tuples(st.integers(1, 70), st.integers(1, 70)))
def test_any_shape_is_reconstructed(shape):
    image = np.random.default_rng(0).random(shape)
    shearlet = Shearlet(shape)
    assert np.abs(shearlet.reconstruct(*shearlet.decompose(image)) - image).max() < 1e-10


@pytest.mark.parametrize("shape", [(32, 20), (37, 23), (7, 41)])
def test_directions_are_periodic_convolutions(shape):
    _, (bands,) = Shearlet(shape, [(4, 8)]).decompose(np.random.default_rng(0).random(shape))
    for band, shear in zip(bands, shearing_filters(4, 8), strict=True):
        expected = ndimage.convolve(bands.sum(axis=0), np.pad(shear, (0, 1)), mode="wrap")
        np.testing.assert_allclose(band, expected, atol=1e-13)


@pytest.mark.parametrize("level", [(3, 8), (16, 8), (4, 12), (0, 8)])
def test_impossible_levels_are_refused(level):
    with pytest.raises(InputError, match="powers of two"):
        Shearlet((32, 32), [level])
