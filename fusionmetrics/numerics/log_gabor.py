"""Kovesi's log-Gabor filters, as Liu's toolbox makes them.

Each is the radial gain of its scale times the angular gain of its direction. They lie in strips of
the transposed DFT grid, with the frequencies across in the order that the FFT takes them.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy import uint64

from fusionmetrics._support.jit import kernel
from fusionmetrics._support.lanes import LANES
from fusionmetrics.numerics.elementary import precise_exp, smaller
from fusionmetrics.numerics.fourier import plan_for
from fusionmetrics.numerics.strips import share_strips
from fusionmetrics.numerics.tiles import Shape, flat

DIRECTIONS = tuple(k * math.pi / 6 for k in range(6))
SCALES = 4
SHORTEST_WAVELENGTH, SCALE_FACTOR = 3, 2.1
RADIAL_SIGMA = math.log(0.55)  # of the logarithm of the frequency
ANGULAR_SIGMA = math.pi / 7.2
LOW_PASS_CUTOFF, LOW_PASS_POWER = 0.45, 30

# The radial gains are Gaussians of ln r, each shifted from the last. So scale s + 1 has the gain
# of scale s, times a power of r that is called the ratio, times STEPS[s].
_SHIFT = math.log(SCALE_FACTOR) / RADIAL_SIGMA
STEPS = tuple(math.exp(-(scale + 0.5) * _SHIFT**2) for scale in range(SCALES))
_LAYERS = FINEST, RATIO, ANGLE = range(3)
_NEAR_ZERO = 1e-18  # stands in for the squared radius 0, whose gain is then set to 0


class LogGaborBank:
    """`layers` holds the radial gain of the finest scale, the ratio, and each bin's angle."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.down, self.across = map(plan_for, shape)
        self.layers = self._layers()
        self.noise_gains = self._noise_gains()

    @property
    def nbytes(self) -> int:
        return self.layers.nbytes

    def _layers(self) -> np.ndarray:
        # On an axis of odd length, the toolbox divides by n − 1, and its low-pass is off centre.
        v, u = self._grid(np.fft.fftfreq(n) * n / (n - n % 2) for n in self.shape)
        y, x = self._grid((np.roll(np.fft.fftfreq(n), -(n % 2)) for n in self.shape), np.inf)
        layers, right = np.empty((len(_LAYERS), len(v), len(u) * LANES)), np.repeat(u, LANES)

        def fill(start: int, stop: int) -> None:
            for n in range(start, stop):
                up = np.tile(-v[n], len(u))
                np.arctan2(up, right, out=layers[ANGLE, n])
                logs = np.log(np.maximum(up * up + right * right, _NEAR_ZERO))
                _radial_gains(logs, y[n], x, layers[FINEST, n], layers[RATIO, n])

        share_strips(fill, len(v))
        layers[FINEST, 0, 0] = 0
        return layers

    def _noise_gains(self) -> np.ndarray:
        """For each direction, the power of noise in all scales over that in the finest."""
        v, u = self._grid(-np.arange(n) % n for n in self.shape)
        # The bin of the opposite frequency has the sum of these two as its flat index.
        down, across = v // LANES * len(u) * LANES + v % LANES, self.across.places[u] * LANES
        all_scales, powers = np.empty(self.layers[FINEST].size), np.zeros((len(DIRECTIONS), 2))
        _add_scales(flat(self.layers), all_scales)
        room = np.empty((2, len(u) * LANES))
        _add_powers(self.layers, all_scales, down, across, np.array(DIRECTIONS), room, powers)
        return powers[:, 0] / powers[:, 1]

    def _grid(self, axes: Iterable[np.ndarray], padding: float = 0) -> tuple[np.ndarray, ...]:
        """Lay out a value for each frequency: those down as strips × lanes, and those across."""
        down, across = (np.pad(x, (0, -len(x) % LANES), constant_values=padding) for x in axes)
        return down.reshape(-1, LANES), across[np.argsort(self.across.places)]


@kernel(inline=True)
def angular_gain(angle: float, direction: float) -> float:
    turn = abs(angle - direction)
    return precise_exp(smaller(turn, math.tau - turn) ** 2 * (-0.5 / ANGULAR_SIGMA**2))


@kernel
def _radial_gains(
    logs: np.ndarray, y: np.ndarray, x: np.ndarray, finest: np.ndarray, ratio: np.ndarray
) -> None:
    """Of one strip, from the logarithms of r², and the low-pass filter's own coordinates."""
    for place in range(len(x)):
        for lane in range(LANES):
            finest[place * LANES + lane] = (x[place] ** 2 + y[lane] ** 2) * LOW_PASS_CUTOFF**-2
    for j in range(len(logs)):
        sigmas = (logs[j] / 2 + math.log(SHORTEST_WAVELENGTH)) * (1 / RADIAL_SIGMA)
        finest[j] = precise_exp(-0.5 * sigmas**2) / (1 + finest[j] ** (LOW_PASS_POWER // 2))
        ratio[j] = precise_exp(-_SHIFT * sigmas)


@kernel
def _add_scales(layers: np.ndarray, out: np.ndarray) -> None:
    for j in range(len(out)):
        gain, total = layers[FINEST, j], 0.0
        for scale in range(SCALES):
            gain, total = gain * layers[RATIO, j] * STEPS[scale], total + gain
        out[j] = total


@kernel(fastmath=True)
def _add_powers(
    layers: np.ndarray,
    all_scales: np.ndarray,
    down: np.ndarray,
    across: np.ndarray,
    directions: np.ndarray,
    room: np.ndarray,
    powers: np.ndarray,
) -> None:
    """For each direction, that of the real part of all scales' filter, and that of the finest.

    By Parseval's theorem, the real part of a filter has the power of the even part of its gains.
    """
    size, angles = room.shape[1], layers[ANGLE].ravel()
    opposite_gains, opposite_angles = room[0], room[1]
    for n in range(len(down)):
        for place in range(len(across)):
            for lane in range(LANES):
                j, k = place * LANES + lane, uint64(down[n, lane] + across[place])
                opposite_gains[j], opposite_angles[j] = all_scales[k], angles[k]
        for d in range(len(directions)):
            in_all = in_finest = 0.0
            for j in range(size):
                angular = angular_gain(layers[ANGLE, n, j], directions[d])
                gain = angular * all_scales[uint64(n * size + j)]
                opposite = angular_gain(opposite_angles[j], directions[d]) * opposite_gains[j]
                in_all += gain * (gain + opposite) / 2
                in_finest += (angular * layers[FINEST, n, j]) ** 2
            powers[d, 0] += in_all
            powers[d, 1] += in_finest
