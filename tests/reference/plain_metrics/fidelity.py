"""VIF (Sheikh and Bovik 2006, in the pixel domain) and VIFF (Han et al. 2013)."""

import numpy as np

from plain_metrics.blocks import gauss, moments, window_means


def scales(s, f, noise):
    """For each scale, maps of the gain, of the information kept, and of that offered."""
    for size in (17, 9, 5, 3):
        taps = gauss(size, size / 5)
        if size != 17:
            s, f = window_means(s, taps)[::2, ::2], window_means(f, taps)[::2, ::2]
        _, _, vs, vf, c = moments(s, f, taps, floor=1e-10)
        gain = np.maximum(c, 0) / (vs + 1e-10)
        distortion = np.maximum(vf - gain * c, 1e-10)
        yield gain, np.log10(1 + gain**2 * vs / (distortion + noise)), np.log10(1 + vs / noise)


def vif(a, b, f):
    def against(s):
        _, kept, offered = zip(*scales(s, f, noise=2), strict=True)
        return sum(map(np.sum, kept)) / sum(map(np.sum, offered))

    return against(a) + against(b)


def viff(sources, f):
    noise, shares = 0.005 * 255**2, []
    for of_each in zip(*(scales(s, f, noise) for s in sources), strict=True):
        gains, kept, offered = np.stack(of_each[::-1], axis=1)  # so that the last wins a tie
        chosen = np.argmin(gains, axis=0, keepdims=True)
        kept, offered = (np.take_along_axis(x, chosen, axis=0) for x in (kept, offered))
        shares.append(np.sum(kept + 1e-7) / np.sum(offered + 1e-7))
    return np.dot([1, 0, 0.15, 1], shares) / 2.15
