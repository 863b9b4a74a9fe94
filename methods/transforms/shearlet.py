"""The non-subsampled shearlet transform (Easley, Labate and Lim, 2008), for any image size.

A non-subsampled pyramid (da Cunha, Zhou and Do, 2006) parts the scales. Small shearing filters,
which sum to the unit impulse, then part each scale into directions. Every band is H×W.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
from numpy.polynomial import Polynomial
from scipy import fft, signal

from fusionmetrics._support.threads import thread_count
from fusionmetrics.errors import InputError
from fusionmetrics.numerics.filters import correlate

Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]

# (directions, filter size) from fine to coarse, as in Yin, Liu, Liu and Chen, 2019.
DEFAULT_LEVELS = ((16, 16), (16, 16), (8, 8), (8, 8))

# The four "maxflat" filters are polynomials in one separable low-pass filter P, so three passes of
# P stand in for kernels of 13×13 and 19×19.
_LOW_PASS = np.array([-1, 0, 9, 16, 9, 0, -1]) / 32
_SIGMA = 2 * 2**0.5 - 2
_P = Polynomial([0, 1])
_ALPHA = _P * (1 + _SIGMA - _SIGMA * _P)
_BETA = _P * (1 + (2 - _SIGMA) * (1 - _P) - _SIGMA**2 * (1 - _P) ** 2)
_ANALYSIS = np.array([[*_ALPHA.coef, 0], _BETA(1 - _P).coef])
_SYNTHESIS = np.array([_BETA.coef, [*_ALPHA(1 - _P).coef, 0]])


class Shearlet:
    """The transform for images of one shape.

    `levels` holds, from fine to coarse, the number of directions and the size of the shearing
    filters: both powers of two, with no more directions than the size.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        levels: Sequence[tuple[int, int]] = DEFAULT_LEVELS,
    ) -> None:
        self.shape = tuple(shape)
        self._shears = [shearing_filters(directions, size) for directions, size in levels]

    def decompose(self, image: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the low-pass image and, from fine to coarse, each level's K×H×W bands."""
        low, levels = image, []
        for level in range(len(self._shears)):
            low, band = self._split(low, level)
            levels.append(np.stack(list(self._directions(band, level))))
        return low, levels

    def reconstruct(self, low: np.ndarray, levels: Sequence[np.ndarray]) -> np.ndarray:
        """The inverse of `decompose`."""
        return self._merge(low, [directions.sum(axis=0) for directions in levels])

    def fuse(self, a: np.ndarray, b: np.ndarray, low_rule: Rule, band_rule: Rule) -> np.ndarray:
        """Decompose both, merge each pair of bands by its rule, and reconstruct.

        One pair of directional bands is in memory at a time.
        """
        fused = []
        for level in range(len(self._shears)):
            (a, band_a), (b, band_b) = self._split(a, level), self._split(b, level)
            pairs = map(band_rule, self._directions(band_a, level), self._directions(band_b, level))
            del band_a, band_b
            total = np.zeros(self.shape)
            for band in pairs:
                total += band
            fused.append(total)
        return self._merge(low_rule(a, b), fused)

    def _smooth(self, image: np.ndarray, level: int) -> np.ndarray:
        spaced = np.zeros((len(_LOW_PASS) - 1) * 2**level + 1)
        spaced[:: 2**level] = _LOW_PASS
        return correlate(image, spaced, "symmetric")

    def _split(self, image: np.ndarray, level: int) -> tuple[np.ndarray, np.ndarray]:
        if image.shape != self.shape:
            raise InputError(f"This transform is for shape {self.shape}, not {image.shape}.")
        low, band = (np.multiply(image, gain, dtype=np.float64) for gain in _ANALYSIS[:, 0])
        for low_gain, band_gain in _ANALYSIS.T[1:]:
            image = self._smooth(image, level)
            low += low_gain * image
            band += band_gain * image
        return low, band

    def _merge(self, low: np.ndarray, bands: Sequence[np.ndarray]) -> np.ndarray:
        for level, band in reversed(list(enumerate(bands))):
            total = _SYNTHESIS[0, -1] * low
            for low_gain, band_gain in _SYNTHESIS.T[-2::-1]:
                total = self._smooth(total, level)
                total += low_gain * low
                total += band_gain * band
            low = total
        return low

    def _directions(self, band: np.ndarray, level: int) -> Iterator[np.ndarray]:
        """The periodic convolution of `band` with each shearing filter in turn."""
        shears = self._shears[level]
        origin = shears.shape[-1] // 2
        periodic = np.pad(band, (origin - 1, origin), "wrap")
        for shear in shears:
            with fft.set_workers(thread_count()):
                direction = signal.fftconvolve(periodic, shear, "valid")
            yield direction


@cache
def shearing_filters(directions: int, size: int) -> np.ndarray:
    """The K×n×n filters, with their origin at (n/2, n/2): Meyer windows over digital lines."""
    if directions.bit_count() != 1 or size.bit_count() != 1 or not 2 <= directions <= size:
        raise InputError(
            f"A shearlet level cannot have {directions} directions and size {size}. Both must be "
            "powers of two, with at least 2 directions and no more than the size."
        )
    line, step = np.indices((size, size))

    def crossing(start: np.ndarray) -> np.ndarray:
        return np.floor(start + (size - 2 * start) * step / size + 0.5).astype(int)

    rows = np.vstack([step, np.minimum(crossing(line + 1), size - 1)])
    columns = np.vstack([crossing(size - 1 - line), step])
    width = 2 * size // directions
    offsets = np.arange(-width // 2, 3 * width // 2)
    windows = np.zeros((directions, size, size))
    for direction, window in enumerate(windows):
        lines = (direction * width + offsets) % (2 * size)
        np.add.at(window, (rows[lines], columns[lines]), _meyer(offsets / width)[:, None])
    windows /= windows.sum(axis=0)
    return fft.fftshift(fft.ifft2(fft.fftshift(windows, (1, 2))), (1, 2)).real


def _meyer(t: np.ndarray) -> np.ndarray:
    z = np.clip(3 * np.abs(t - 0.5) - 1, 0, 1)
    return np.cos(np.pi / 2 * z**4 * (35 - 84 * z + 70 * z**2 - 20 * z**3)) ** 2
