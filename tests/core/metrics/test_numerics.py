"""The tuned building blocks against libraries and plain statements."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import fusionmetrics as fm
from fusionmetrics._support.jit import kernel
from fusionmetrics.metrics import perception
from fusionmetrics.numerics import tiles
from fusionmetrics.numerics.borders import SCIPY_MODES, pad
from fusionmetrics.numerics.elementary import log_ratio
from fusionmetrics.numerics.filters import correlate, filter_patch, gaussian
from fusionmetrics.numerics.radial_filter import RadialFilter
from fusionmetrics.numerics.tiles import Tile

BORDERS = list(SCIPY_MODES)


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@given(st.integers(2, 9), st.integers(2, 9), st.integers(0, 25), st.sampled_from(BORDERS))
def test_borders_are_numpys(rows, columns, margin, border):
    pixels = noise(rows, columns)
    tile = Tile(0, 0, rows, columns).grown(margin)
    assert np.array_equal(tiles.read(pixels, tile, border), pad(pixels, margin, border))


@pytest.mark.parametrize("size", [3, 5, 7, 9, 11, 15, 17, 31])
def test_filter_is_scipys(size):
    pixels, taps, half = noise(301, 830), gaussian(size, size / 5), size // 2
    down = ndimage.correlate1d(pixels.astype(float), taps, 0)
    expected = ndimage.correlate1d(down, taps, 1)[half:-half, half:-half]
    np.testing.assert_allclose(filter_patch(pixels.astype(float), taps), expected, rtol=1e-14)
    np.testing.assert_allclose(correlate(pixels, taps, None, 2), expected[::2, ::2], rtol=1e-14)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(("shape", "step"), [((1, 1), 1), ((2, 3), 2), ((270, 801), 2)])
def test_filter_with_a_border_is_scipys(shape, step, border):
    pixels, taps = noise(*shape).astype(float), gaussian(11, 2)
    expected = ndimage.correlate(pixels, np.outer(taps, taps), mode=SCIPY_MODES[border])
    np.testing.assert_allclose(correlate(pixels, taps, border, step), expected[::step, ::step])


@pytest.mark.parametrize("shape", [(70, 4001), (131, 3000)])
@pytest.mark.parametrize("eye", [perception._difference_of_gaussians, perception._mannos_sakrison])
def test_leaving_out_invisible_frequencies_gives_the_whole_transforms_result(eye, shape):
    pixels = noise(*shape)
    u, v = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in shape), indexing="ij")
    expected = np.fft.ifft2(np.fft.fft2(pixels) * eye(np.hypot(u, v))).real
    radial = RadialFilter(shape, eye)
    assert radial.gains.shape[1] < shape[1] // 2
    bands = radial.apply(pixels, lambda rows, values: values)
    np.testing.assert_allclose(np.concatenate(bands), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("rows", [63, 64, 65, 1100])
def test_the_largest_8_bit_differences_are_summed_exactly(rows):
    board = (np.indices((rows, 9)).sum(axis=0) % 2 * 255).astype(np.uint8)
    differences = (rows - 1) * 9 + rows * 8
    assert fm.sf(board) == np.sqrt(255**2 * differences / board.size)


@pytest.mark.parametrize("columns", [33_025, 33_026, 33_027, 70_000])
def test_the_moments_of_a_long_8_bit_row_do_not_overflow(columns):
    pixels = np.full((2, columns), 255, np.uint8)
    pixels[0, :100] = 0
    assert fm.sd(pixels) == pytest.approx(pixels.std(), rel=1e-12)


@pytest.mark.filterwarnings("ignore:The result")
def test_a_constant_result_shares_exactly_no_information():
    pixels = noise(600, 700)
    assert fm.mi(pixels, pixels[::-1], fused=np.full_like(pixels, 7)) == 0


@pytest.mark.parametrize("level", [187.4466, 244.3246])
def test_equal_fractional_differences_do_not_pile_up_rounding_errors(level):
    board = (np.indices((600, 9)).sum(axis=0) % 2 * level).astype(np.float32)
    expected = level * np.sqrt((599 * 9 + 600 * 8) / board.size)
    assert fm.sf(board, data_range=255) == pytest.approx(expected, rel=5e-7)


@kernel
def _log_ratios(x, y, out):
    for j in range(len(out)):
        out[j] = log_ratio(x[j], y[j])


def test_log_ratio_is_numpys():
    x, y = np.float32(10.0 ** np.random.default_rng(0).uniform(-20, 1, (2, 4000)))
    x[:2000] = y[:2000] * np.linspace(-2, 2, 2000)
    ours = np.empty_like(x)
    _log_ratios(x, y, ours)
    np.testing.assert_allclose(ours, np.log(abs(np.float64(x)) / y), rtol=1e-6)
