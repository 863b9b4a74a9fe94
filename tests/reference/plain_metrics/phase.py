"""Qp (Zhao, Laganière and Liu 2007), on Kovesi's phase congruency, as in Liu's toolbox."""

import numpy as np

from plain_metrics.blocks import GAUSS_11, blur, divide, sigmoid

EPSILON = 1e-4
DIRECTIONS = np.arange(6) * np.pi / 6


def qp(a, b, f):
    a, b, f = map(features, (a, b, f))
    candidates = a, b, np.where(a[0] > b[0], a, b)
    masks = [candidate[0] > 0.1 for candidate in candidates]
    product = 1
    for k in range(3):
        scores = [m * correlation(m * c[k], f[k]) for c, m in zip(candidates, masks, strict=True)]
        product *= np.max(scores, axis=0).sum() / masks[2].sum()
    return product


def correlation(x, y):
    def covariance(x, y):
        return blur(x * y, GAUSS_11) - blur(x, GAUSS_11) * blur(y, GAUSS_11)

    deviations = np.sqrt(abs(covariance(x, x) * covariance(y, y)))
    return (covariance(x, y) + EPSILON) / (deviations + EPSILON)


def filters(shape, direction):
    """The four scales of one direction. Odd sides have the toolbox's two quirks."""

    def signed(i, n):
        return np.where(i < n / 2, i, i - n)

    v, u = np.ix_(*(signed(np.arange(n), n) / (n - n % 2) for n in shape))
    y, x = np.ix_(*(signed((np.arange(n) + n % 2) % n, n) / n for n in shape))
    low_pass = 1 / (1 + (np.hypot(x, y) / 0.45) ** 30)
    turn = np.angle(np.exp(1j * (np.arctan2(-v, u) - direction)))
    spread = np.exp(-(turn**2) / (2 * (np.pi / 7.2) ** 2))
    with np.errstate(divide="ignore"):  # the gain at frequency 0 is 0
        logs = np.array([np.log(3 * 2.1**scale * np.hypot(u, v)) for scale in range(4)])
    return low_pass * np.exp(-(logs**2) / (2 * np.log(0.55) ** 2)) * spread


def energy_and_amplitude(image, direction):
    h = filters(image.shape, direction)
    z = np.fft.ifft2(h * np.fft.fft2(image))
    total, amplitude = z.sum(axis=0), abs(z).sum(axis=0)
    turned = z * np.conj(total) / (abs(total) + EPSILON)
    energy = np.sum(turned.real - abs(turned.imag), axis=0)
    gain = image.size * np.sum(np.fft.ifft2(h.sum(axis=0)).real ** 2) / np.sum(h[0] ** 2)
    tau = np.sqrt(np.median(abs(z[0]) ** 2) / np.log(2) * gain)
    threshold = tau * (np.sqrt(np.pi / 2) + 2 * np.sqrt(2 - np.pi / 2)) / 1.7
    weight = sigmoid(amplitude / (4 * (abs(z).max(axis=0) + EPSILON)), 10, 0.5)
    return np.maximum(energy - threshold, 0) * weight, amplitude


def features(image):
    """The phase congruency, and its largest and smallest moment."""
    energy, amplitude = np.stack([energy_and_amplitude(image, d) for d in DIRECTIONS], axis=1)
    squared = np.moveaxis(divide(energy, amplitude, 0) ** 2, 0, -1)
    cos, sin = np.cos(DIRECTIONS), np.sin(DIRECTIONS)
    x, y, w = squared @ cos**2 / 3, squared @ sin**2 / 3, squared @ (cos * sin) / 6
    d = np.sqrt(w**2 + (x - y) ** 2) + EPSILON
    congruency = energy.sum(axis=0) / (amplitude.sum(axis=0) + EPSILON)
    return np.array([congruency, (x + y + d) / 2, (x + y - d) / 2])
