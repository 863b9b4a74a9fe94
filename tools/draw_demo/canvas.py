"""Paint one scene as two sensors see it."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

# Scenes are painted this many times too large and then reduced, which smooths their edges.
ZOOM = 3

Field = float | np.ndarray
Point = tuple[float, float]


class Canvas:
    """Images `a` and `b` on 0..1. Shapes are masks, placed in pixels of the finished pair."""

    def __init__(self, width: int, height: int, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.y, self.x = np.mgrid[: height * ZOOM, : width * ZOOM] / ZOOM
        self.a = np.zeros_like(self.x)
        self.b = np.zeros_like(self.x)

    def paint(self, mask: Field, *, a: Field | None = None, b: Field | None = None) -> None:
        """Cover the mask. A sensor that is given no value does not see the shape."""
        if a is not None:
            self.a += mask * (a - self.a)
        if b is not None:
            self.b += mask * (b - self.b)

    def ellipse(self, x: float, y: float, across: float, down: float) -> np.ndarray:
        return self._radius(x, y, across, down) < 1

    def glow(self, x: float, y: float, across: float, down: float) -> np.ndarray:
        return np.exp(-self._radius(x, y, across, down))

    def box(self, left: float, top: float, right: float, bottom: float) -> np.ndarray:
        return self.polygon((left, top), (right, top), (right, bottom), (left, bottom))

    def polygon(self, *points: Point) -> np.ndarray:
        return self._mask(lambda pen: pen.polygon(_zoomed(points), fill=1))

    def line(self, *points: Point, width: float) -> np.ndarray:
        thick = max(1, round(width * ZOOM))
        return self._mask(lambda pen: pen.line(_zoomed(points), 1, thick, joint="curve"))

    def noise(self, across: float, down: float | None = None) -> np.ndarray:
        """Smooth noise of unit variance, with features of about the given size."""
        sigma = (ZOOM * (down or across), ZOOM * across)
        field = gaussian_filter(self.random.standard_normal(self.x.shape), sigma)
        return (field - field.mean()) / field.std()

    def blur(self, mask: np.ndarray, sigma: float) -> np.ndarray:
        return gaussian_filter(mask.astype(float), ZOOM * sigma)

    def expose(self, image: np.ndarray, *, blur: float, grain: Field) -> np.ndarray:
        """What a sensor records of `image`: blurred, sampled, noisy and 8-bit."""
        seen = self.blur(image, blur) + grain * self.noise(0.3)
        sampled = seen[ZOOM // 2 :: ZOOM, ZOOM // 2 :: ZOOM]
        return np.rint(255 * sampled.clip(0, 1)).astype(np.uint8)

    def _radius(self, x: float, y: float, across: float, down: float) -> np.ndarray:
        return ((self.x - x) / across) ** 2 + ((self.y - y) / down) ** 2

    def _mask(self, draw: Callable[[ImageDraw.ImageDraw], None]) -> np.ndarray:
        mask = Image.new("1", self.x.shape[::-1])
        draw(ImageDraw.Draw(mask))
        return np.array(mask)


def _zoomed(points: tuple[Point, ...]) -> list[Point]:
    return [(ZOOM * x, ZOOM * y) for x, y in points]
