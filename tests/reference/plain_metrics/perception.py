"""Qcb (Chen and Blum 2009) and Qcv (Chen and Varshney 2007)."""

import numpy as np

from plain_metrics.blocks import blur, divide, gradient, length, ratio, stretch


def filtered(x, sensitivity, divisor):
    u, v = np.meshgrid(*(np.fft.fftfreq(n, 1 / n) for n in x.shape), indexing="ij")
    return np.fft.ifft2(np.fft.fft2(x) * sensitivity(2 * np.hypot(u, v) / divisor)).real


def qcb(sources, f):
    def sensitivity(r):
        return np.exp(-((r / 15.387) ** 2)) - 0.7622 * np.exp(-((r / 1.3456) ** 2))

    def density(sigma):
        return np.exp(-0.5 * (np.arange(-15, 16) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))

    def masked_contrast(x):
        visible = filtered(stretch(x), sensitivity, divisor=30)
        contrast = abs(divide(blur(visible, density(2)), blur(visible, density(4)), 1) - 1)
        return contrast**3 / (contrast**2 + 1e-4)

    *cs, cf = map(masked_contrast, (*sources, f))
    shares = divide(np.square(cs), np.sum(np.square(cs), axis=0), 1 / len(sources))
    return np.mean(np.sum(shares * ratio(cs, cf, both_zero=1), axis=0))


def qcv(sources, f):
    def sensitivity(r):
        return 2.6 * (0.0192 + 0.144 * r) * np.exp(-((0.144 * r) ** 1.1))

    def block_sums(x):
        x = np.pad(x, [(0, -side % 16) for side in x.shape])
        return x.reshape(len(x) // 16, 16, -1, 16).sum(axis=(1, 3))

    *sources, f = map(stretch, (*sources, f))
    saliences = [block_sums(length(*gradient(s, "zero")) ** 5) for s in sources]
    errors = [block_sums(filtered(s - f, sensitivity, divisor=8) ** 2) / 256 for s in sources]
    return np.average(errors, weights=saliences)
