"""Filtering through the DFT, by a gain that depends on the frequency's magnitude alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fusionmetrics._support.threads import thread_count, thread_map
from fusionmetrics.numerics.tiles import Shape, spans

Gain = Callable[[np.ndarray], np.ndarray]  # of frequencies in cycles per image

_BAND_MULTIPLE = 16  # a band starts at a multiple of this many rows
_BAND = 64  # rows transformed at a time
_NO_GAIN = 1e-15  # below the rounding errors of the FFT


@dataclass(frozen=True)
class RadialFilter:
    shape: Shape
    gain: Gain

    @cached_property
    def gains(self) -> np.ndarray:
        """The gain at each bin of a real 2-D DFT, up to the last column that has any.

        A large image has many columns beyond that one, and they need no work.
        """
        rows, columns = self.shape
        last = np.flatnonzero(self.gain(np.arange(columns // 2 + 1.0)) > _NO_GAIN)[-1]
        u, v = np.ogrid[: rows // 2 + 1.0, : last + 1.0]
        upper = self.gain(np.sqrt(u * u + v * v))
        return np.concatenate([upper, upper[(rows - 1) // 2 : 0 : -1]])

    @property
    def nbytes(self) -> int:
        return self.gains.nbytes

    def apply(self, pixels: np.ndarray, use: Callable[[slice, np.ndarray], Any]) -> list[Any]:
        """`use(rows, values)` for each band of the filtered image, while it is in cache."""
        from scipy import fft

        gains, (height, width) = self.gains, self.shape
        bands = [slice(top, top + rows) for top, rows in spans(height, _BAND, _BAND_MULTIPLE)]
        spectrum = np.empty(gains.shape, complex)

        def transform(band: slice) -> None:
            spectrum[band] = fft.rfft(pixels[band].astype(np.float64))[:, : gains.shape[1]]

        thread_map(transform, bands)
        with fft.set_workers(thread_count()):
            spectrum = fft.fft(spectrum, axis=0, overwrite_x=True)
            spectrum *= gains
            spectrum = fft.ifft(spectrum, axis=0, overwrite_x=True)
        return thread_map(lambda band: use(band, fft.irfft(spectrum[band], width)), bands)
