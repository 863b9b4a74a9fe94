"""Slices through an imaginary head: `a` shows bone, as CT does, and `b` soft tissue, as MRI."""

import numpy as np
from canvas import Canvas

SIDE = 192


def head(
    seed: int, ventricles: float, lesion: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """One slice, with ventricles of the given relative size and a lesion at (x, y)."""
    c = Canvas(SIDE, SIDE, seed)
    across, down = abs(c.x - SIDE / 2), c.y - SIDE / 2
    # 0 at the centre and 1 on the skin; the head narrows towards the forehead.
    depth = np.hypot(across / (73 + 0.07 * down), down / 88) + 0.003 * c.noise(6)
    fine = c.noise(0.8)

    c.paint(depth < 1, a=0.24, b=0.62 + 0.08 * c.noise(1.5))
    c.paint(depth < 0.955, a=0.98, b=0.05)
    c.paint(abs(depth - 0.915) < 0.01 + 0.005 * c.noise(3), a=0.78 + 0.06 * fine, b=0.25)
    c.paint(depth < 0.875, a=0.17, b=0.85)

    # The zero crossings of band-limited noise wind about as the folds of the cortex do.
    texture = c.noise(2.6)
    folds = texture - c.blur(texture, 4)
    folds = abs(folds) / folds.std() + 9 * np.maximum(0.66 - depth, 0)
    folds = np.minimum(folds, 0.3 * across + np.maximum(34 - abs(down), 0) / 5)
    brain = depth < 0.862 - 0.03 * np.exp(-3 * folds)
    c.paint(brain, a=0.28, b=0.3 + 0.012 * fine)
    c.paint(brain * c.blur((folds < 0.7) | (depth > 0.82), 0.7), a=0.32, b=0.5 + 0.02 * fine)
    c.paint(brain * c.blur(folds < 0.13, 0.4), a=0.2, b=0.9)

    nuclei = np.hypot((across - 24) / 7, (down + 2) / 15) < 1
    c.paint(c.blur(nuclei, 1.5), a=0.32, b=0.43 + 0.02 * fine)
    arc = 5 + down**2 / 85 + 0.4 * c.noise(3)
    horns = np.hypot((across - arc) / (4.5 * ventricles), (down - 2) / (23 + 7 * ventricles)) < 1
    c.paint(horns, a=0.12, b=0.95)
    c.paint(np.hypot(across - 10, (down - 20) / 1.6) < 1.8, a=0.95)

    ragged = 1 + 0.15 * c.noise(2)
    c.paint(c.blur(c.glow(*lesion, 15, 17) * ragged > 0.4, 1.3), a=0.25, b=0.76)
    c.paint(c.blur(c.glow(*lesion, 7, 8) * ragged > 0.4, 0.6), a=0.3, b=0.42 + 0.07 * fine)
    c.paint(c.ellipse(lesion[0] + 2, lesion[1] - 1, 2.2, 1.6), a=0.9)

    grain = 0.012 * (depth < 1)
    return c.expose(c.a, blur=0.55, grain=grain), c.expose(c.b, blur=0.45, grain=grain)
