"""Qm (Wang and Liu 2008), as in Liu's toolbox."""

import numpy as np


def haar(x):
    """The next level's image, and the three details. An odd last row or column is dropped."""
    x = x[: len(x) // 2 * 2, : x.shape[1] // 2 * 2]
    p, q, r, s = x[::2, ::2], x[::2, 1::2], x[1::2, ::2], x[1::2, 1::2]
    return (p + q + r + s) / 2, np.array([p + q - r - s, p - q + r - s, p - q - r + s]) / 2


def qm(sources, f):
    images, product = (*sources, f), 1
    for exponent in (2 / 3, 1 / 3):
        images, (*of_sources, of_f) = zip(*map(haar, images), strict=True)
        kept = [np.exp(-abs(details - of_f)).sum(axis=0) for details in of_sources]
        weights = [np.sum(details**2, axis=0) for details in of_sources]
        product *= np.average(kept, weights=weights) ** exponent
    return product
