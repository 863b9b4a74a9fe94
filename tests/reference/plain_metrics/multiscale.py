"""MEF-SSIM (Ma, Zeng and Wang 2015) and classic MS-SSIM (Wang, Simoncelli and Bovik 2003)."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from plain_metrics.blocks import GAUSS_11, divide, halve, ssim_factors

EXPONENTS = 0.0448, 0.2856, 0.3001, 0.2363, 0.1333
EPSILON = 2.0**-52


def ms_ssim(a, b, f):
    product = 1
    for exponent in EXPONENTS[:3]:
        rows = zip(*(sliding_window_view(x, (11, 11)) for x in (a, b, f)), strict=True)
        score = np.mean([patch_scores(*(x.reshape(-1, 121) for x in row)) for row in rows])
        product *= max(score, 0) ** (exponent / 0.6305)
        a, b, f = map(halve, (a, b, f))
    return product


def patch_scores(a, b, f):
    """One score for each row of 121 pixels."""
    a, b = a - a.mean(axis=1, keepdims=True), b - b.mean(axis=1, keepdims=True)
    consistency = np.minimum((norm(a + b) + EPSILON) / (norm(a) + norm(b) + EPSILON), 1 - EPSILON)
    power = np.minimum(np.tan(np.pi * consistency / 2), 10)
    ea, eb = norm(a) + 0.001, norm(b) + 0.001
    wa, wb = (ea / 11) ** power + EPSILON, (eb / 11) ** power + EPSILON
    desired = (wa * a / ea + wb * b / eb) / (wa + wb)
    desired *= divide(np.maximum(ea, eb), norm(desired), 0)

    weights = np.outer(GAUSS_11, GAUSS_11).ravel()
    d, f = desired - (desired @ weights)[:, None], f - (f @ weights)[:, None]
    return (2 * (d * f) @ weights + 7.65**2) / (d**2 @ weights + f**2 @ weights + 7.65**2)


def norm(patches):
    return np.linalg.norm(patches, axis=1, keepdims=True)


def ms_ssim_wang(a, b, f):
    def against(s, f):
        product = 1
        for scale, exponent in enumerate(EXPONENTS, 1):
            luminance, cs = ssim_factors(s, f)
            product *= max(np.mean(luminance * cs if scale == 5 else cs), 0) ** exponent
            s, f = halve(s), halve(f)
        return product

    return (against(a, f) + against(b, f)) / 2


def ms_ssim_truth(truth, f):
    return ms_ssim_wang(truth, truth, f)
