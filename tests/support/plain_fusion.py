"""The classical methods' formulas in plain NumPy and SciPy, to check the package against.

Nothing here imports the package. Whole methods take and return floats on 0..255.
"""

import numpy as np
from scipy import fft, ndimage, signal
from scipy.sparse.linalg import LinearOperator, cg

BINOMIAL = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256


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


def haar(p, q, r, s):
    """From a 2×2 block to its approximation and three details, and back."""
    return (p + q + r + s) / 2, (p + q - r - s) / 2, (p - q + r - s) / 2, (p - q - r + s) / 2


def dwt(a, b, levels, rule):
    if levels == 0:
        return (a + b) / 2
    height, width = a.shape
    a, b = (np.pad(x, ((0, height % 2), (0, width % 2)), "edge") for x in (a, b))
    corners = [np.s_[row::2, column::2] for row, column in np.ndindex(2, 2)]
    (low_a, *details_a), (low_b, *details_b) = (haar(*(x[c] for c in corners)) for x in (a, b))
    bands = dwt(low_a, low_b, levels - 1, rule), *map(rule, details_a, details_b)
    fused = np.empty(a.shape)
    for corner, values in zip(corners, haar(*bands), strict=True):
        fused[corner] = values
    return fused[:height, :width]


def with_zeros(image):
    return np.kron(image, [[1, 0], [0, 0]])


def lp(a, b, levels, rule):
    def blur(image):
        return signal.correlate2d(corner_zero(image, 2), BINOMIAL, "valid")

    if levels == 0:
        return (a + b) / 2
    height, width = a.shape
    a, b = (np.pad(x, ((0, height % 2), (0, width % 2)), "reflect") for x in (a, b))
    low_a, low_b = blur(a)[::2, ::2], blur(b)[::2, ::2]
    band = rule(a - 4 * blur(with_zeros(low_a)), b - 4 * blur(with_zeros(low_b)))
    return (4 * blur(with_zeros(lp(low_a, low_b, levels - 1, rule))) + band)[:height, :width]


def cnn(a, b, weight, contrast):
    """The pyramid's part, for a given weight map."""

    def gaussian_pyramid(image):
        levels = [image]
        while len(levels) < int(np.log2(min(a.shape))):
            levels.append(ndimage.correlate(levels[-1], BINOMIAL, mode="reflect")[::2, ::2])
        return levels

    def up(image, like):
        spread = with_zeros(np.pad(image, 1, "edge"))
        blurred = ndimage.correlate(spread, 4 * BINOMIAL, mode="constant")
        return blurred[2 : 2 + like.shape[0], 2 : 2 + like.shape[1]]

    def rule(x, y, omega):
        ex, ey, cross = (
            signal.correlate2d(corner_zero(product, 1), np.ones((3, 3)), "valid")
            for product in (x * x, y * y, x * y)
        )
        matched = 2 * cross / (ex + ey + 2.0**-52) > 0.6
        return np.where(matched, omega * x + (1 - omega) * y, np.where(ex > ey, x, y))

    xs, ys = (gaussian_pyramid(image / 255 + contrast) for image in (a, b))
    omegas = gaussian_pyramid(weight)
    fused = rule(xs[-1], ys[-1], omegas[-1])
    for j in reversed(range(len(xs) - 1)):
        x, y, up_x, up_y = xs[j], ys[j], up(xs[j + 1], xs[j]), up(ys[j + 1], ys[j])
        if contrast:
            fused = (1 + rule(x / up_x - 1, y / up_y - 1, omegas[j])) * up(fused, x)
        else:
            fused = rule(x - up_x, y - up_y, omegas[j]) + up(fused, x)
    return 255 * (fused - contrast)


def msvd(a, b, aligned):
    height, width = a.shape
    a, b = (np.pad(x, ((0, height % 2), (0, width % 2)), "edge") for x in (a, b))
    corners = [np.s_[row::2, column::2] for column, row in np.ndindex(2, 2)]
    x, y = (np.array([image[corner].ravel() for corner in corners]) for image in (a, b))
    u, v = (np.linalg.svd(blocks, full_matrices=False).U for blocks in (x, y))
    if aligned:
        v = v * np.sign((u * v).sum(axis=0))
    terms = larger(u.T @ x, v.T @ y)
    terms[0] = (u[:, 0] @ x + v[:, 0] @ y) / 2
    fused = np.empty(a.shape)
    for corner, values in zip(corners, (u + v) / 2 @ terms, strict=True):
        fused[corner] = values.reshape(len(a) // 2, -1)
    return fused[:height, :width]


def guided_filter(guide, p, radius, eps):
    inside = ndimage.uniform_filter(np.ones(guide.shape), 2 * radius + 1, mode="constant")

    def mean(x):
        return ndimage.uniform_filter(x, 2 * radius + 1, float, mode="constant") / inside

    mean_guide, mean_p = mean(guide), mean(1.0 * p)
    slope = (mean(guide * p) - mean_guide * mean_p) / (mean(guide**2) - mean_guide**2 + eps)
    return mean(slope) * guide + mean(mean_p - slope * mean_guide)


def gff(a, b):
    sources = np.array([a, b]) / 255
    edges = [abs(ndimage.laplace(x, mode="nearest")) for x in sources]
    of_a, of_b = (ndimage.gaussian_filter(x, 5, mode="nearest", radius=5) for x in edges)
    maps = of_a >= of_b, of_a < of_b

    def weights(radius, eps):
        filtered = [guided_filter(x, p, radius, eps) for x, p in zip(sources, maps, strict=True)]
        stored = quantise(255 * np.array(filtered)) / 255 + 1e-12
        return stored / stored.sum(axis=0)

    bases = ndimage.uniform_filter(sources, (1, 31, 31), mode="nearest")
    return 255 * (weights(45, 0.3) * bases + weights(7, 1e-6) * (sources - bases)).sum(axis=0)


def gradient(image):
    return [np.diff(image, axis=0, append=image[-1:]), np.diff(image, append=image[:, -1:])]


def reweighted_solve(phi, psi, right_side, start):
    """Conjugate gradients on v + φ ∇ᵀ(ψ ∇(φ v)), until a fifth of the residual is left."""

    def multiply(v):
        down, across = gradient(phi * v.reshape(phi.shape))
        divergence = np.diff(psi * down, axis=0, prepend=0) + np.diff(psi * across, prepend=0)
        return v - (phi * divergence).ravel()

    matrix = LinearOperator((phi.size, phi.size), multiply, dtype=float)
    enough = np.linalg.norm(right_side.ravel() - multiply(start.ravel())) / 5
    v, _ = cg(matrix, right_side.ravel(), start.ravel(), rtol=0, atol=enough, maxiter=500)
    return v.reshape(phi.shape)


def gtf(a, b):
    def centres_from(z, share):
        centres = np.linspace(z.min(), z.max(), 1000)
        counts = np.bincount(np.searchsorted((centres[1:] + centres[:-1]) / 2, z.ravel()))
        return centres[np.argmax(counts.cumsum() / z.size > share) :]

    u = s = (a - b) / 255
    for number in range(5):
        phi = np.full(s.shape, 2 * np.sqrt(0.1))
        if number > 0:
            phi = np.sqrt(np.maximum(abs(u - s), centres_from(abs(u - s), 0.05)[1]) / 2)
        z = np.square(gradient(u)).sum(axis=0)
        centres = centres_from(z, 0.01)
        psi = 2 / np.sqrt(np.maximum(z, centres[0] if centres[0] > 0 else centres[1]))
        u = phi * reweighted_solve(phi, 4 * psi, s / phi, u / phi)
    return 255 * u + b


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


def adf(a, b):
    bases = np.array([diffuse(a), diffuse(b)])
    details = [a, b] - bases
    component = np.linalg.eigh(np.cov(details.reshape(2, -1))).eigenvectors[:, -1]
    return bases.mean(axis=0) + np.tensordot(component / component.sum(), details, 1)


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


def maxflat_analysis(image, level):
    """The low-pass image and the band, by the whole 13×13 and 19×19 filters."""
    p = np.array([-1, 0, 9, 16, 9, 0, -1]) / 32
    t = fft.fft2(np.roll(np.pad(np.outer(p, p), (0, 12)), -3, (0, 1))).real
    s, u = 2 * 2**0.5 - 2, 1 - t
    responses = t * (1 + s - s * t), u * (1 + (2 - s) * (1 - u) - s**2 * (1 - u) ** 2)
    step = 2**level
    padded, spaced = np.pad(image, 9 * step, "symmetric"), np.zeros((2, *[18 * step + 1] * 2))
    spaced[:, ::step, ::step] = fft.fftshift(fft.ifft2(responses).real, (1, 2))
    return [signal.correlate(padded, taps, "valid") for taps in spaced]


def shearing_filter(k, directions, n):
    def meyer(t):
        z = 3 * abs(t - 0.5) - 1
        nu = z**4 * (35 - 84 * z + 70 * z**2 - 20 * z**3)
        return 1 if z < 0 else 0 if z > 1 else np.cos(np.pi / 2 * nu) ** 2

    def c(t, j):
        return int(np.floor(t + (n - 2 * t) * j / n + 0.5))

    width = 2 * n // directions
    span = range(-width // 2, 3 * width // 2)
    values = {(k * width + u) % (2 * n): meyer(u / width) for u in span}
    total, visits = np.zeros((2, n, n))
    for i, j in np.ndindex(n, n):
        for line, cell in (i, (j, c(n - 1 - i, j))), (n + i, (min(c(i + 1, j), n - 1), j)):
            total[cell] += values.get(line, 0)
            visits[cell] += 1
    return fft.fftshift(fft.ifft2(fft.fftshift(total / visits))).real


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
        e, f = norm(x - y) / max(norm(x), norm(y)), norm(y - previous) / norm(u) + 1e-30
        if e <= 1e-3 and f <= 1e-3:
            break
        t = np.sqrt(e / (xi * f))
        mu = min(max(t, 1 / t), 100)
        if step > 1 and e > 1.2 * xi * f:
            rho, u = rho * mu, u / mu
        elif step > 1 and f > 1.2 * e / xi:
            rho, u = rho / mu, u * mu
    return y, step


def tikhonov_base(image):
    padded = np.pad(image, 16, "symmetric")
    u, v = np.meshgrid(*map(fft.fftfreq, padded.shape), indexing="ij")
    divisor = 1 + 5 * (4 - 2 * np.cos(2 * np.pi * u) - 2 * np.cos(2 * np.pi * v))
    return fft.ifft2(fft.fft2(padded) / divisor).real[16:-16, 16:-16]


def csr(a, b, atoms, multifocus):
    base_a, base_b = tikhonov_base(a / 255), tikhonov_base(b / 255)
    x, y = sparse_code(atoms, a / 255 - base_a)[0], sparse_code(atoms, b / 255 - base_b)[0]
    window = np.ones((19, 19) if multifocus else (7, 7))
    active_a, active_b = (signal.correlate2d(abs(m).sum(axis=0), window, "same") for m in (x, y))
    maps = np.where(active_a > active_b, x, y)
    detail = fft.ifft2(fft.fft2(atoms, a.shape) * fft.fft2(maps)).real.sum(axis=0)
    base = np.where(active_a > active_b, base_a, base_b) if multifocus else (base_a + base_b) / 2
    return 255 * (base + detail)


def with_chroma(luma, top, colours):
    """The sources' chroma, averaged by saturation and cut down to the gamut, on whole levels."""
    chromas = [x - (x @ [0.299, 0.587, 0.114])[..., None] for x in colours]
    chroma = chromas[0]
    if len(chromas) == 2:
        own, other = (np.hypot(x[..., 2:] / 1.772, x[..., :1] / 1.402) for x in chromas)
        chroma = chroma + other / np.maximum(own + other, 1e-9) * (chromas[1] - chroma)
    red, green, blue = np.moveaxis(chroma, 2, 0)
    rise = np.maximum(np.maximum(red, green), blue).clip(1e-30)
    fall = (-np.minimum(np.minimum(red, green), blue)).clip(1e-30)
    gain = np.minimum((top - luma + 0.5) / rise, (luma + 0.4999) / fall).clip(max=top / 255)
    return (luma[..., None] + gain[..., None] * chroma + (0.5 - 1e-6)).astype(luma.dtype)
