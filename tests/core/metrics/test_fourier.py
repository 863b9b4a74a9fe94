"""Our FFT, and the pieces around it, against NumPy."""

import numpy as np
import pytest

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.lanes import LANES
from fusionmetrics.numerics.elementary import precise_exp
from fusionmetrics.numerics.fourier import invert, invert_transposed, plan_for, room_for
from fusionmetrics.numerics.strips import cut_strip, empty_strips, padded, paste_strip


def test_the_inverse_fft_is_numpys_at_every_length():
    """These have every radix, with and without a first stage of 8, and Bluestein's primes."""
    rng = np.random.default_rng(0)
    for length in [*range(2, 300), 480, 640, 8 * 127, 8 * 131, 11 * 13 * 17, 4001, 4096]:
        plan, strip = plan_for(length), np.zeros((2, padded(length), LANES))
        real, imaginary = strip[:, plan.places[:length]] = rng.normal(size=(2, length, LANES))
        invert(strip, plan, room_for(plan))
        expected = np.fft.ifft(real + 1j * imaginary, axis=0, norm="forward")
        error = abs(strip[0, :length] + 1j * strip[1, :length] - expected).max()
        assert error < 1e-14 * length**0.5, length
        assert not strip[:, length:].any()


@pytest.mark.parametrize("shape", [(8, 16), (11, 29), (131, 20)])
def test_two_passes_give_the_transposed_2d_transform(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    down, across = map(plan_for, shape)
    columns, out = empty_strips(shape, 2), np.empty((2, *shape[::-1]))
    for number, strip in enumerate(columns):
        cut_strip(pixels, number, down.places, strip)
        invert(strip, down, room_for(down))
    for number, strip in enumerate(empty_strips(shape[::-1], 2)):
        invert_transposed(columns, number, across, room_for(across), strip)
        paste_strip(strip, number, out)
    np.testing.assert_allclose(
        out[0] + 1j * out[1], np.fft.ifft2(pixels).T * pixels.size, atol=1e-9
    )


@kernel
def _exponentials(values, out):
    for j in range(len(out)):
        out[j] = precise_exp(values[j])


@pytest.mark.parametrize(("reach", "tolerance"), [(40, 1e-14), (700, 2e-13)])
def test_precise_exp_is_numpys(reach, tolerance):
    values, out = np.linspace(-reach, reach, 10_001), np.empty(10_001)
    _exponentials(values, out)
    np.testing.assert_allclose(out, np.exp(values), rtol=tolerance)
