"""An image's responses to the log-Gabor filters, one direction at a time.

A response is *halfway* when its spectrum has been transformed back across, but not yet down. The
coarser scales are left so. Their user finishes one strip at a time, and uses it from the cache.
"""

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.lanes import load, store
from fusionmetrics.numerics.fourier import Plan, invert, invert_transposed, room_for
from fusionmetrics.numerics.log_gabor import (
    ANGLE,
    FINEST,
    RATIO,
    SCALES,
    STEPS,
    LogGaborBank,
    angular_gain,
)
from fusionmetrics.numerics.strips import cut_strip, empty_aligned, empty_strips, share_strips


class Responses:
    """After `filter_finest` and `filter_coarser`, a direction is in `finest` and `halfway`."""

    def __init__(self, pixels: np.ndarray, bank: LogGaborBank) -> None:
        self._bank = bank
        self._spectrum = _spectrum(pixels, bank)
        self.finest = empty_strips(bank.shape, 2)
        self.halfway = empty_aligned(SCALES - 1, *self._spectrum.shape)

    def filter_finest(self, direction: float) -> np.ndarray:
        """Returns |finest|², padding included, which lasts until `filter_coarser`."""
        bank, spectrum = self._bank, self._spectrum
        # The coarser scales do not need all of their space yet.
        second, first, spare = self.halfway
        powers = spare.reshape(2, len(self.finest), -1)[0]

        def across(start: int, stop: int) -> None:
            work = bank.across, room_for(bank.across), start, stop
            _finest_across(spectrum, bank.layers, direction, *work, first, second)

        def down(start: int, stop: int) -> None:
            _finest_down(first, bank.down, room_for(bank.down), start, stop, self.finest, powers)

        share_strips(across, len(spectrum))
        share_strips(down, len(self.finest))
        return powers.ravel()

    def filter_coarser(self) -> None:
        ratios, plan = self._bank.layers[RATIO], self._bank.across

        def across(start: int, stop: int) -> None:
            _coarser_across(ratios, plan, room_for(plan), start, stop, self.halfway)

        share_strips(across, len(self._spectrum))


def _spectrum(pixels: np.ndarray, bank: LogGaborBank) -> np.ndarray:
    """The DFT of an image over its size, times the radial gain of the finest scale."""
    columns, out = empty_strips(bank.shape, 2), empty_strips(bank.shape[::-1], 2)

    def down(start: int, stop: int) -> None:
        room = room_for(bank.down)
        for n in range(start, stop):
            cut_strip(pixels, n, bank.down.places, columns[n])
            invert(columns[n], bank.down, room)

    def across(start: int, stop: int) -> None:
        room, strip = room_for(bank.across), empty_aligned(*out.shape[1:])
        for n in range(start, stop):
            invert_transposed(columns, n, bank.across, room, strip)
            _conjugate(strip, bank.across.places, bank.layers[FINEST, n], pixels.size, out[n])

    share_strips(down, len(columns))
    share_strips(across, len(out))
    return out


@kernel
def _conjugate(
    strip: np.ndarray, places: np.ndarray, gains: np.ndarray, size: int, out: np.ndarray
) -> None:
    """The DFT of a real image is the conjugate of its inverse DFT."""
    for k in range(len(places)):
        store(out, places[k], load(strip, k))
    z = out.reshape(2, -1)
    for part in range(2):
        factor = (-1 if part else 1) / size
        for j in range(len(gains)):
            z[part, j] *= gains[j] * factor


@kernel
def _next_scale(strip: np.ndarray, ratios: np.ndarray, step: float, out: np.ndarray) -> None:
    z, coarser = strip.reshape(2, -1), out.reshape(2, -1)
    for part in range(2):
        for j in range(len(ratios)):
            coarser[part, j] = z[part, j] * ratios[j] * step


@kernel
def _finest_across(
    spectrum: np.ndarray,
    layers: np.ndarray,
    direction: float,
    plan: Plan,
    room: np.ndarray,
    start: int,
    stop: int,
    first: np.ndarray,
    second: np.ndarray,
) -> None:
    """Take the `first` scale halfway, and leave the spectrum of the `second`."""
    for n in range(start, stop):
        z, filtered, angles = spectrum[n].reshape(2, -1), first[n].reshape(2, -1), layers[ANGLE, n]
        for j in range(len(angles)):
            gain = angular_gain(angles[j], direction)
            filtered[0, j], filtered[1, j] = z[0, j] * gain, z[1, j] * gain
        _next_scale(first[n], layers[RATIO, n], STEPS[0], second[n])
        invert(first[n], plan, room)


@kernel
def _finest_down(
    halfway: np.ndarray,
    plan: Plan,
    room: np.ndarray,
    start: int,
    stop: int,
    out: np.ndarray,
    powers: np.ndarray,
) -> None:
    for n in range(start, stop):
        invert_transposed(halfway, n, plan, room, out[n])
        z, power = out[n].reshape(2, -1), powers[n]
        for j in range(len(power)):
            power[j] = z[0, j] * z[0, j] + z[1, j] * z[1, j]


@kernel
def _coarser_across(
    ratios: np.ndarray, plan: Plan, room: np.ndarray, start: int, stop: int, coarser: np.ndarray
) -> None:
    """From the spectrum of the first of these scales, take them all halfway."""
    for n in range(start, stop):
        for k in range(len(coarser)):
            if k + 1 < len(coarser):
                _next_scale(coarser[k, n], ratios[n], STEPS[k + 1], coarser[k + 1, n])
            invert(coarser[k, n], plan, room)
