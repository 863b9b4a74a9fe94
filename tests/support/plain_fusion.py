"""The classical methods' formulas, written plainly and slowly, to check the fast code against."""

import numpy as np
from scipy import fft, ndimage


def quantise(values):
    return np.clip(np.floor(values + 0.5), 0, 255).astype(np.uint8)


def corner_zero(image, margin):
    padded = np.pad(image, margin, "reflect")
    for rows in np.s_[:margin], np.s_[-margin:]:
        padded[rows, :margin] = padded[rows, -margin:] = 0
    return padded


def consistency(x, y):
    peak_x, peak_y = (
        ndimage.maximum_filter(corner_zero(np.abs(band), 1), 3, mode="constant") for band in (x, y)
    )
    votes = ndimage.correlate((peak_x > peak_y).astype(int), np.ones((3, 3), int))[1:-1, 1:-1]
    return np.where(votes >= 5, x, y)


def larger(x, y):
    return np.where(np.abs(x) >= np.abs(y), x, y)


def dwt(a, b, levels, rule):
    import pywt

    if levels == 0:
        return (a + b) / 2
    # These taps give the Haar bands with no irrational factor to round.
    haar = pywt.Wavelet(filter_bank=([0.5, 0.5], [-0.5, 0.5], [1, 1], [1, -1]))
    (low_a, details_a), (low_b, details_b) = (pywt.dwt2(x, haar, "constant") for x in (a, b))
    details = tuple(map(rule, details_a, details_b))
    fused = pywt.idwt2((dwt(low_a, low_b, levels - 1, rule), details), haar, "constant")
    return fused[: a.shape[0], : a.shape[1]]


def dct(a, b, whole_blocks):
    height, width = a.shape
    a, b = (np.pad(x, ((0, -height % 8), (0, -width % 8)), "edge") for x in (a, b))
    fused = np.empty(a.shape)
    for row, column in np.ndindex(len(a) // 8, a.shape[1] // 8):
        block = np.s_[8 * row : 8 * row + 8, 8 * column : 8 * column + 8]
        x, y = fft.dctn(a[block], norm="ortho"), fft.dctn(b[block], norm="ortho")
        terms = np.where(np.abs(x) >= np.abs(y) - 1e-9, x, y)
        terms[0, 0] = (x[0, 0] + y[0, 0]) / 2
        if whole_blocks:
            terms = x if (x.ravel()[1:] ** 2).sum() >= (y.ravel()[1:] ** 2).sum() - 1e-6 else y
        fused[block] = fft.idctn(terms, norm="ortho")
    return fused[:height, :width] + 1e-10


def diffuse(image):
    height, width = image.shape
    for _ in range(10):
        padded, change = np.pad(image, 1), 0
        for row, column in np.ndindex(3, 3):
            delta = padded[row : row + height, column : column + width] - image
            change += (1 if 1 in (row, column) else 0.5) * delta * np.exp(-((delta / 30) ** 2))
        image = image + 0.15 * change
    return image


def firings(stimulus, iterations=200, linking=3):
    link, threshold, fired, counts = np.zeros((4, *stimulus.shape))
    r = 0.5**0.5
    for _ in range(iterations):
        heard = ndimage.correlate(fired, [[r, 1, r], [1, 0, 1], [r, 1, r]], mode="constant")
        link = np.exp(-1) * link + heard
        threshold = np.exp(-0.2) * threshold + 20 * fired
        fired = (stimulus * (1 + linking * link) > threshold).astype(float)
        counts += fired
    return counts


def spatial_frequency(band):
    padded = np.pad(band, ((1, 0), (1, 0)), "edge")
    squares = (band - padded[:-1, 1:]) ** 2 + (band - padded[1:, :-1]) ** 2
    return np.sqrt(ndimage.correlate(squares, np.ones((3, 3)) / 9, mode="nearest"))


def pcnn_rule(x, y):
    stimuli = np.array([spatial_frequency(x), spatial_frequency(y)])
    count_x, count_y = map(firings, stimuli / stimuli.max())
    return np.where(count_x >= count_y, x, y)


def sparse_code(atoms, image):
    """Wohlberg's ADMM with an FFT for every map. Returns M×H×W maps and the steps taken."""
    d, h = fft.fft2(atoms.astype(float), image.shape), fft.fft2(image)
    y, u = np.zeros((2, *d.shape))
    rho, xi = 1.5, 1 + 18.3**-1
    norm = np.linalg.norm
    for step in range(1, 501):
        r = d.conj() * h + rho * fft.fft2(y - u)
        x = fft.ifft2(r - d.conj() * (d * r).sum(0) / (rho + (abs(d) ** 2).sum(0))).real / rho
        z = 1.8 * x - 0.8 * y + u
        previous, y = y, np.sign(z) * np.maximum(np.abs(z) - 0.01 / rho, 0)
        u = z - y
        e, f = norm(x - y) / max(norm(x), norm(y)), norm(y - previous) / norm(u)
        if e <= 1e-3 and f <= 1e-3:
            break
        t = np.sqrt(e / (xi * f))
        mu = min(max(t, 1 / t), 100)
        if step > 1 and e > 1.2 * xi * f:
            rho, u = rho * mu, u / mu
        elif step > 1 and f > 1.2 * e / xi:
            rho, u = rho / mu, u * mu
    return y, step
