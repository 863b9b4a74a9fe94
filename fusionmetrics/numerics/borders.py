"""How an image goes on beyond its edges.

The names mean what they do in MATLAB, PyTorch and `numpy.pad`. SciPy's "reflect" is "symmetric".
"""

from typing import Any, Literal

import numpy as np

Border = Literal[
    "zero",  # 0 0 | a b c
    "replicate",  # a a | a b c
    "reflect",  # c b | a b c, also called whole-sample
    "symmetric",  # b a | a b c, also called half-sample
]

SCIPY_MODES: dict[Border, Any] = {
    "zero": "constant",
    "replicate": "nearest",
    "reflect": "mirror",
    "symmetric": "reflect",
}
_NUMPY_MODES: dict[Border, Any] = {
    "zero": "constant",
    "replicate": "edge",
    "reflect": "reflect",
    "symmetric": "symmetric",
}


def pad(image: np.ndarray, margins: Any, border: Border) -> np.ndarray:
    """Extend an image by `margins`, which are given as to `numpy.pad`."""
    return np.pad(image, margins, _NUMPY_MODES[border])
