"""Two-scale split by Tikhonov regularisation, as CSR and DLF use it."""

import numpy as np
from scipy import fft

from fusionmetrics.numerics.borders import pad

_MARGIN = 16
_SMOOTHNESS = 5


def tikhonov_split(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the base, which minimises ‖base − image‖² + 5‖∇base‖², and the detail left over."""
    padded = pad(image, _MARGIN, "symmetric")
    shape = padded.shape
    down = 2 - 2 * np.cos(2 * np.pi * fft.fftfreq(shape[0]))
    across = 2 - 2 * np.cos(2 * np.pi * fft.rfftfreq(shape[1]))
    spectrum = fft.rfft2(padded)
    del padded
    spectrum *= 1 / (1 + _SMOOTHNESS * (down[:, None] + across))
    base = fft.irfft2(spectrum, shape, overwrite_x=True)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]
    return base, image - base
