"""Kovesi's phase congruency, as Liu's toolbox computes it.

All of it is float64. Qp compares these maps with a threshold and with each other, and one pixel
that float32 put on the wrong side would move the score in its fifth digit.
"""

import math
from functools import partial

import numpy as np

from fusionmetrics._support.jit import kernel
from fusionmetrics.numerics.elementary import larger, precise_exp
from fusionmetrics.numerics.fourier import Plan, invert_transposed, room_for
from fusionmetrics.numerics.log_gabor import DIRECTIONS, SCALES, LogGaborBank
from fusionmetrics.numerics.log_gabor_responses import Responses
from fusionmetrics.numerics.strips import empty_aligned, empty_strips, paste_strip, share_strips
from fusionmetrics.numerics.tiles import flat

EPSILON = 1e-4
# The mean and two standard deviations of Rayleigh noise, over Kovesi's empirical 1.7.
NOISE_FACTOR = (math.sqrt(math.pi / 2) + 2 * math.sqrt(2 - math.pi / 2)) / 1.7
SPREAD_STEEPNESS, SPREAD_MIDPOINT = 10, 0.5

_FEATURES = _CONGRUENCY, _MAXIMUM_MOMENT, _MINIMUM_MOMENT = range(3)
# The sums over the directions.
_SUMS = _ENERGIES, _AMPLITUDES, _XX, _YY, _XY = range(5)


def phase_features(pixels: np.ndarray, bank: LogGaborBank) -> np.ndarray:
    """Three layers: the phase congruency, and its largest and smallest moment over directions."""
    sums = _sum_directions(pixels, bank)
    out = np.empty((len(_FEATURES), *bank.shape))

    def finish(start: int, stop: int) -> None:
        strip = empty_aligned(len(_FEATURES), *sums.shape[2:])
        for n in range(start, stop):
            _features(flat(sums[n]), flat(strip))
            paste_strip(strip, n, out)

    share_strips(finish, len(sums))
    return out


def _sum_directions(pixels: np.ndarray, bank: LogGaborBank) -> np.ndarray:
    responses, sums = Responses(pixels, bank), empty_strips(bank.shape, len(_SUMS))
    sums.fill(0)

    def add(direction: float, threshold: float, start: int, stop: int) -> None:
        finest, halfway = responses.finest, responses.halfway
        room, coarser = room_for(bank.down), empty_aligned(len(halfway), *finest.shape[1:])
        work = bank.down, room, coarser, start, stop
        _add_direction(flat(finest), halfway, direction, threshold, *work, flat(sums))

    for direction, noise_gain in zip(DIRECTIONS, bank.noise_gains, strict=True):
        median_power = _median(responses.filter_finest(direction), pixels.size)
        threshold = NOISE_FACTOR * math.sqrt(median_power / math.log(2) * noise_gain)
        responses.filter_coarser()
        share_strips(partial(add, direction, threshold), len(sums))
    return sums


def _median(values: np.ndarray, count: int) -> float:
    """Of the `count` largest, as the rest are padding. `np.median` would partition three times."""
    middle = len(values) - count + count // 2
    values.partition(middle)
    return values[middle] if count % 2 else (values[:middle].max() + values[middle]) / 2


@kernel
def _add_direction(
    finest: np.ndarray,
    halfway: np.ndarray,
    direction: float,
    threshold: float,
    plan: Plan,
    room: np.ndarray,
    coarser: np.ndarray,
    start: int,
    stop: int,
    sums: np.ndarray,
) -> None:
    for n in range(start, stop):
        for k in range(len(halfway)):
            invert_transposed(halfway[k], n, plan, room, coarser[k])
        _add_strip(finest[n], coarser.reshape(len(halfway), 2, -1), direction, threshold, sums[n])


@kernel(inline=True)
def _response(finest: np.ndarray, coarser: np.ndarray, scale: int, j: int) -> tuple[float, float]:
    if scale == 0:
        return finest[0, j], finest[1, j]
    return coarser[scale - 1, 0, j], coarser[scale - 1, 1, j]


@kernel
def _add_strip(
    finest: np.ndarray, coarser: np.ndarray, direction: float, threshold: float, sums: np.ndarray
) -> None:
    cosine, sine = math.cos(direction), math.sin(direction)
    for j in range(sums.shape[1]):
        even = odd = amplitude = largest = 0.0
        for scale in range(SCALES):
            x, y = _response(finest, coarser, scale, j)
            length = np.sqrt(x * x + y * y)
            even, odd = even + x, odd + y
            amplitude, largest = amplitude + length, larger(largest, length)
        # Division is slow, so the energy stays multiplied by `norm` until the one below.
        energy = even * even + odd * odd
        norm = np.sqrt(energy) + EPSILON
        for scale in range(SCALES):
            x, y = _response(finest, coarser, scale, j)
            energy -= abs(y * even - x * odd)
        excess, spread = energy - threshold * norm, amplitude / (SCALES * (largest + EPSILON))
        penalty = 1 + precise_exp(SPREAD_STEEPNESS * (SPREAD_MIDPOINT - spread))
        congruency = excess / (norm * penalty * amplitude) if excess > 0 else 0.0
        sums[_ENERGIES, j] += congruency * amplitude
        sums[_AMPLITUDES, j] += amplitude
        sums[_XX, j] += (congruency * cosine) ** 2
        sums[_YY, j] += (congruency * sine) ** 2
        sums[_XY, j] += congruency**2 * cosine * sine


@kernel
def _features(sums: np.ndarray, out: np.ndarray) -> None:
    for j in range(sums.shape[1]):
        x, y, crossed = sums[_XX, j] * (1 / 3), sums[_YY, j] * (1 / 3), sums[_XY, j] * (1 / 6)
        difference = np.sqrt(crossed**2 + (x - y) ** 2) + EPSILON
        out[_CONGRUENCY, j] = sums[_ENERGIES, j] / (sums[_AMPLITUDES, j] + EPSILON)
        out[_MAXIMUM_MOMENT, j] = (x + y + difference) / 2
        out[_MINIMUM_MOMENT, j] = (x + y - difference) / 2
