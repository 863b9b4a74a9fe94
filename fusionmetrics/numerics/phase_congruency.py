"""Kovesi's phase congruency, as Liu's toolbox computes it.

All of it is float64. Qp compares these maps with a threshold and with each other, and one pixel
that float32 put on the wrong side would move the score in its fifth digit.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.numerics.elementary import larger
from fusionmetrics.numerics.tiles import Shape, flat, spans

EPSILON = 1e-4
DIRECTIONS = tuple(k * math.pi / 6 for k in range(6))
SCALES = 4
WAVELENGTHS = tuple(3 * 2.1**scale for scale in range(SCALES))
BANDWIDTH = 0.55  # of a log-Gabor filter, as a ratio to its centre frequency
ANGULAR_SIGMA = math.pi / 7.2
LOW_PASS_CUTOFF, LOW_PASS_POWER = 0.45, 30
# The mean and two standard deviations of Rayleigh noise, over Kovesi's empirical 1.7.
NOISE_FACTOR = (math.sqrt(math.pi / 2) + 2 * math.sqrt(2 - math.pi / 2)) / 1.7
SPREAD_STEEPNESS, SPREAD_MIDPOINT = 10, 0.5

FEATURES = CONGRUENCY, MAXIMUM_MOMENT, MINIMUM_MOMENT = range(3)
# What one direction gives at a pixel. Its weight is 1 / (1 + _PENALTY).
_RESPONSE = _ENERGY, _AMPLITUDE, _PENALTY, _FINEST_POWER = range(4)
# The sums over the directions.
_SUMS = _ENERGIES, _AMPLITUDES, _XX, _YY, _XY = range(5)
_BAND = 16  # rows that go through two steps while they are in cache


@dataclass(frozen=True)
class LogGaborBank:
    """Each filter is the radial part of its scale times the angular part of its direction."""

    shape: Shape

    @cached_property
    def radial(self) -> np.ndarray:
        v, u = self._frequencies()
        squared_radius = u * u + v * v
        squared_radius[0, 0] = 1  # this gain becomes 0 below
        log_radius = np.log(squared_radius) / 2
        # On an axis of odd length, the toolbox's low-pass is one bin off centre.
        y, x = np.ix_(*(np.roll(np.fft.fftfreq(n), -(n % 2)) for n in self.shape))
        low_pass = 1 / (1 + ((x * x + y * y) / LOW_PASS_CUTOFF**2) ** (LOW_PASS_POWER / 2))
        low_pass[0, 0] = 0
        gains = np.empty((SCALES, *self.shape))
        for wavelength, gain in zip(WAVELENGTHS, gains, strict=True):
            _gaussian(log_radius + math.log(wavelength), math.log(BANDWIDTH), out=gain)
            gain *= low_pass
        return gains

    @cached_property
    def angular(self) -> np.ndarray:
        v, u = self._frequencies()
        angle = np.arctan2(-v, u)
        gains = np.empty((len(DIRECTIONS), *self.shape))
        for direction, gain in zip(DIRECTIONS, gains, strict=True):
            turn = abs(angle - direction)
            _gaussian(np.minimum(turn, math.tau - turn, out=turn), ANGULAR_SIGMA, out=gain)
        return gains

    @cached_property
    def noise_gains(self) -> list[float]:
        """For each direction, the power of noise in all scales over that in the finest."""
        all_scales, gains = self.radial.sum(axis=0), []
        for angular in self.angular:
            # By Parseval's theorem, the real part of a filter has the power of its even part.
            whole = all_scales * angular
            even = whole + np.roll(whole[::-1, ::-1], 1, axis=(0, 1))
            gains.append(_power(even) / 4 / _power(self.radial[0] * angular))
        return gains

    @property
    def nbytes(self) -> int:
        return self.radial.nbytes + self.angular.nbytes

    def _frequencies(self) -> tuple[np.ndarray, ...]:
        """Down and across. The toolbox divides by n − 1 on an axis of odd length."""
        return np.ix_(*(np.fft.fftfreq(n) * n / (n - n % 2) for n in self.shape))


def phase_features(pixels: np.ndarray, bank: LogGaborBank) -> np.ndarray:
    """Three layers: the phase congruency, and its largest and smallest moment over directions."""
    from scipy import fft

    rows, columns = pixels.shape
    bands = [slice(top, top + count) for top, count in spans(rows, _BAND)]
    spectrum = fft.fft2(pixels.astype(np.float64), norm="forward", workers=thread_count())
    # Where the length of a row is a multiple of 8, columns would compete for the same cache lines.
    padded = np.empty((SCALES, rows, columns + 4 * (columns % 8 == 0)), complex)
    filtered = padded[..., :columns]
    response, sums = (
        np.empty((len(_RESPONSE), rows, columns)),
        np.zeros((len(_SUMS), rows, columns)),
    )

    def invert(values: np.ndarray, axis: int) -> None:
        np.fft.ifft(values, axis=axis, norm="forward", out=values)

    def filter_rows(angular: np.ndarray, band: slice) -> None:
        _multiply(spectrum, bank.radial, angular, band.start, band.stop, padded)
        invert(filtered[:, band], axis=2)

    def measure(band: slice) -> None:
        _measure(padded, band.start, band.stop, response)
        np.exp(response[_PENALTY, band], out=response[_PENALTY, band])

    for direction, angular, noise_gain in zip(
        DIRECTIONS, bank.angular, bank.noise_gains, strict=True
    ):
        thread_map(partial(filter_rows, angular), bands)
        thread_map(partial(invert, axis=0), filtered)
        thread_map(measure, bands)
        noise = math.sqrt(_median(response[_FINEST_POWER]) / math.log(2) * noise_gain)
        _add_direction(flat(response), NOISE_FACTOR * noise, direction, flat(sums))
    out = np.empty((len(FEATURES), rows, columns))
    _features(flat(sums), flat(out))
    return out


def _gaussian(x: np.ndarray, sigma: float, out: np.ndarray) -> None:
    np.multiply(x, x, out=out)
    out *= -0.5 / sigma**2
    np.exp(out, out=out)


def _power(x: np.ndarray) -> float:
    return float(np.einsum("ij,ij", x, x))


def _median(values: np.ndarray) -> float:
    """Reorders the values. `np.median` would partition them three times."""
    values, middle = values.ravel(), values.size // 2
    values.partition(middle)
    return values[middle] if values.size % 2 else (values[:middle].max() + values[middle]) / 2


@kernel
def _multiply(
    spectrum: np.ndarray,
    radial: np.ndarray,
    angular: np.ndarray,
    top: int,
    bottom: int,
    out: np.ndarray,
) -> None:
    for i in range(top, bottom):
        row, angular_gains = spectrum[i], angular[i]
        for scale in range(SCALES):
            radial_gains, target = radial[scale, i], out[scale, i]
            for j in range(len(row)):
                gain = radial_gains[j] * angular_gains[j]
                target[j] = complex(row[j].real * gain, row[j].imag * gain)


@kernel
def _measure(filtered: np.ndarray, top: int, bottom: int, out: np.ndarray) -> None:
    """One direction's response in these rows. The penalty is left as its logarithm."""
    for row in range(bottom - top):
        i = np.uint64(top + row)
        for j in range(out.shape[2]):
            even = odd = amplitude = largest = 0.0
            for scale in range(SCALES):
                z = filtered[scale, i, j]
                length = np.sqrt(z.real * z.real + z.imag * z.imag)
                even, odd = even + z.real, odd + z.imag
                amplitude, largest = amplitude + length, larger(largest, length)
            power = energy = even * even + odd * odd
            for scale in range(SCALES):
                z = filtered[scale, i, j]
                energy -= abs(z.imag * even - z.real * odd)
            spread, finest = amplitude / (SCALES * (largest + EPSILON)), filtered[0, i, j]
            out[_ENERGY, i, j] = energy / (np.sqrt(power) + EPSILON)
            out[_AMPLITUDE, i, j] = amplitude
            out[_PENALTY, i, j] = SPREAD_STEEPNESS * (SPREAD_MIDPOINT - spread)
            out[_FINEST_POWER, i, j] = finest.real * finest.real + finest.imag * finest.imag


@kernel
def _add_direction(
    response: np.ndarray, threshold: float, direction: float, sums: np.ndarray
) -> None:
    cosine, sine = math.cos(direction), math.sin(direction)
    for j in range(response.shape[1]):
        energy = larger(response[_ENERGY, j] - threshold, 0.0) / (1 + response[_PENALTY, j])
        amplitude = response[_AMPLITUDE, j]
        congruency = energy / amplitude if amplitude > 0 else 0.0
        sums[_ENERGIES, j] += energy
        sums[_AMPLITUDES, j] += amplitude
        sums[_XX, j] += (congruency * cosine) ** 2
        sums[_YY, j] += (congruency * sine) ** 2
        sums[_XY, j] += congruency**2 * cosine * sine


@kernel
def _features(sums: np.ndarray, out: np.ndarray) -> None:
    for j in range(sums.shape[1]):
        x, y, crossed = sums[_XX, j] / 3, sums[_YY, j] / 3, sums[_XY, j] / 6
        difference = np.sqrt(crossed**2 + (x - y) ** 2) + EPSILON
        out[CONGRUENCY, j] = sums[_ENERGIES, j] / (sums[_AMPLITUDES, j] + EPSILON)
        out[MAXIMUM_MOMENT, j] = (x + y + difference) / 2
        out[MINIMUM_MOMENT, j] = (x + y - difference) / 2
