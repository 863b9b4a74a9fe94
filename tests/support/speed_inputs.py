"""Inputs for the benchmarks, made from the photographs that scikit-image ships."""

from functools import cache

import numpy as np
import pytest
from PIL import Image
from skimage import data
from skimage.metrics import structural_similarity

from fusionmetrics.methods import methods

SIZES = {
    "256x256": (256, 256),
    "640x480": (480, 640),
    "1280x1024": (1024, 1280),
    "12MP": (3000, 4000),
}
KINDS = ("natural", "medical", "colour", "16-bit", "float")
HOME = "natural", "640x480"
READY = [id for id, method in methods().items() if not method.missing_weights]


def grid(quick=lambda kind, size: kind == HOME[0] or size == HOME[1]):
    """Parametrise a benchmark by every kind and size. Those that are not `quick` are slow."""
    cells = sorted(((kind, size) for kind in KINDS for size in SIZES), key=HOME.__ne__)
    cases = [pytest.param(*cell, marks=[] if quick(*cell) else pytest.mark.slow) for cell in cells]
    return pytest.mark.parametrize(("kind", "size"), cases)


def at_home(kind, size):
    return (kind, size) == HOME


@cache
def triple(kind, shape):
    """Two sources and their mean. The 16-bit and float ones lie between the 8-bit levels."""
    a, b = _fill(data.camera(), shape), _fill(data.astronaut(), shape)
    if kind == "colour":
        return a, b, ((a[..., None] + b.astype(np.uint16) + 1) // 2).astype(np.uint8)
    b = np.asarray(Image.fromarray(b).convert("L"))
    if kind == "medical":
        y, x = np.ogrid[-1 : 1 : shape[0] * 1j, -1 : 1 : shape[1] * 1j]
        a, b = (image * (x * x + y * y < 0.4) for image in (a, b))
    images = a, b, ((a + b.astype(np.uint16) + 1) // 2).astype(np.uint8)
    if kind in ("natural", "medical"):
        return images
    noise = np.random.default_rng(0)
    unit = [(image + noise.random(shape, np.float32)) / 256 for image in images]
    return tuple(x if kind == "float" else (x * 65535).astype(np.uint16) for x in unit)


def data_range(kind):
    return 1.0 if kind == "float" else None


@cache
def unit(shape):
    """The yardstick of the speed budgets: one scikit-image SSIM at this size."""
    a, _, fused = (image.astype(np.float64) for image in triple("natural", shape))
    settings = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return lambda: structural_similarity(a, fused, data_range=255, **settings)


def _fill(picture, shape):
    """Mirror the picture until it fills the shape, so that the detail per pixel stays the same."""
    margins = [(0, max(0, n - have)) for n, have in zip(shape, picture.shape, strict=False)]
    filled = np.pad(picture, margins + [(0, 0)] * (picture.ndim - 2), "symmetric")
    return np.ascontiguousarray(filled[: shape[0], : shape[1]])
