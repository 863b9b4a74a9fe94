"""Outdoor scenes: `a` is heat and `b` is light. Each hides from one what the other shows."""

from itertools import pairwise

import numpy as np
from canvas import Canvas

WIDTH, HEIGHT = 256, 192


def street() -> tuple[np.ndarray, np.ndarray]:
    """At night: lit windows and road markings, and people in the dark between the lamps."""
    c = Canvas(WIDTH, HEIGHT, seed=1)
    grit, damp = c.noise(0.5), c.noise(9, 3)
    c.paint(1.0, a=0.06 + c.y / 900, b=0.10 + c.y / 330 + 0.025 * c.noise(16, 4))
    c.paint(c.ellipse(146, 24, 7, 7) + 0.3 * c.glow(146, 24, 20, 20), b=0.85)
    walls = pairwise([0, 46, 84, 124, 166, 214, 256])
    for (left, right), top in zip(walls, [20, 46, 32, 64, 40, 14], strict=True):
        _house(c, left, right, top, grit)

    c.paint(c.box(0, 126, 256, 146), a=0.36 + 0.012 * damp, b=0.17 + 0.015 * grit)
    c.paint(c.box(0, 146, 256, 192), a=0.27 + 0.015 * damp, b=0.12 + 0.014 * grit)
    c.paint(c.line((0, 146), (256, 146), width=1.5), a=0.42, b=0.32)
    for x in range(20, 110, 18):
        stripe = c.polygon((x + 8, 150), (x + 16, 150), (1.3 * x, 192), (1.3 * x - 12, 192))
        c.paint(stripe, a=0.29, b=0.36 + 0.04 * grit)
    for x in (30, 200):
        c.b *= 1 + 1.7 * c.glow(x + 10, 146, 38, 30)
        c.paint(c.line((x, 142), (x, 76), (x + 10, 72), width=2), a=0.2, b=0.05)
        c.paint(c.ellipse(x + 10, 74, 4, 2), a=0.75, b=1.0)
        c.paint(0.85 * c.glow(x + 10, 75, 11, 11), b=1.0)

    outline = [(160, 176), (161, 163), (180, 160), (190, 147), (218, 147), (230, 160), (242, 162)]
    c.paint(c.polygon(*outline, (243, 176)), a=0.42 + 0.5 * c.glow(168, 165, 16, 9), b=0.5)
    c.paint(c.polygon((184, 160), (192, 150), (216, 150), (225, 160)), a=0.14, b=0.08)
    c.paint(c.line((204, 149), (204, 174), width=1.2), a=0.36, b=0.3)
    for x in (177, 226):
        c.paint(c.ellipse(x, 176, 8, 8), a=0.8, b=0.03)
        c.paint(c.ellipse(x, 176, 4, 4), a=0.55, b=0.6)
    c.paint(c.glow(160, 167, 7, 4), b=1.0)
    for x, y, height in [(104, 143, 40), (122, 141, 33), (72, 180, 54)]:
        _person(c, x, y, height, light=0.13)
    return _photograph(c)


def forest() -> tuple[np.ndarray, np.ndarray]:
    """A fence and firs, and smoke that hides a walker from the eye alone."""
    c = Canvas(WIDTH, HEIGHT, seed=2)
    needles, grass = c.noise(0.7), c.noise(0.4, 1.3)
    c.paint(1.0, a=0.08 + c.y / 700, b=0.72 + c.y / 700 + 0.05 * c.noise(14, 4))
    ridge = 58 + 13 * np.sin(c.x / 34) + 5 * np.sin(c.x / 13) + 0.8 * c.noise(2)
    c.paint(c.y > ridge, a=0.25 + 0.012 * c.noise(5), b=0.56 + 0.025 * c.noise(2))
    meadow = c.y > 112 + 5 * np.sin(c.x / 50)
    c.paint(meadow, a=0.38 + 0.025 * c.noise(7, 2), b=0.4 + 0.06 * grass + 0.04 * c.noise(8, 2))
    middle = 150 - 0.5 * (c.y - 112) + 9 * np.sin(c.y / 14)
    path = meadow & (abs(c.x - middle) + 1.2 * needles < 0.42 * (c.y - 104))
    c.paint(path, a=0.5 + 0.015 * needles, b=0.68 + 0.035 * needles)

    firs = [(x + c.random.uniform(-5, 5), 119, c.random.uniform(28, 50)) for x in range(4, 256, 17)]
    for x, foot, height in [*firs, (62, 138, 84), (236, 150, 122), (22, 160, 138)]:
        c.paint(c.line((x, foot), (x, foot - height / 2), width=height / 22), a=0.52, b=0.14)
        down = (c.y - foot) / height + 1
        reach = height * (0.17 * down + 0.07 * (6 * down % 1) * np.sqrt(abs(down)))
        crown = (down > 0) & (down < 0.84) & (abs(c.x - x) + 0.9 * needles < reach)
        shade = 0.33 - height / 900 + 0.05 * needles - 0.35 * (c.x - x) / height
        c.paint(crown, a=0.3 + height / 1500 + 0.02 * needles, b=shade)
    for x in range(164, 260, 13):
        c.paint(c.line((x, 160), (x, 188), width=3.5), a=0.42, b=0.85)
    for y in (167, 179):
        c.paint(c.line((160, y), (256, y), width=2), a=0.41, b=0.8)

    _person(c, 134, 156, 54, light=0.25)
    _person(c, 178, 134, 30, light=0.3)
    plume = 1.7 * c.glow(136, 128, 36, 36) + c.glow(176, 92, 42, 26)
    c.paint((plume * (1 + 0.2 * c.noise(5))).clip(0, 0.98), b=0.76 + 0.03 * c.noise(4))
    return _photograph(c)


def harbour() -> tuple[np.ndarray, np.ndarray]:
    """Waves and a striped lighthouse, and a ship whose warm hull shows through the fog."""
    c = Canvas(WIDTH, HEIGHT, seed=3)
    stone = c.noise(1.2)
    c.paint(1.0, a=0.1 + c.y / 600, b=0.5 + c.y / 480 + 0.05 * c.noise(15, 4))
    waves = c.noise(3.5, 0.45) * (c.y - 90) / 100
    c.paint(c.y > 108, a=0.2 + 0.025 * waves, b=0.68 - c.y / 480 + 0.11 * waves)

    c.paint(c.glow(160, 136, 56, 10) * (0.35 + 0.3 * waves), a=0.6, b=0.15)
    engine = 0.5 + 0.42 * c.glow(202, 122, 26, 12)
    c.paint(c.polygon((92, 106), (112, 112), (230, 112), (225, 128), (106, 128)), a=engine, b=0.12)
    for x in range(116, 178, 16):
        for top in (104, 96)[: 1 + (x < 160)]:
            heat, paint = c.random.uniform(0.35, 0.55), c.random.uniform(0.2, 0.7)
            c.paint(c.box(x, top, x + 14.5, top + 7), a=heat, b=paint)
    c.paint(c.box(186, 86, 220, 112) | c.box(182, 80, 208, 87), a=0.64, b=0.85)
    for x in range(189, 217, 6):
        c.paint(c.box(x, 91, x + 3, 94) | c.box(x, 100, x + 3, 103), a=0.3, b=0.15)
    c.paint(c.line((194, 80), (194, 62), width=1) | c.box(188, 68, 200, 69), a=0.55, b=0.2)
    c.paint(c.box(210, 70, 218, 86), a=0.97, b=0.2)
    c.paint((c.glow(226, 60, 16, 8) * (0.6 + 0.15 * c.noise(2))).clip(0, 1), a=0.8)
    c.paint((c.glow(190, 98, 95, 42) * (1.1 + 0.1 * c.noise(14, 5))).clip(0, 0.94), b=0.7)

    rocks = c.y > 138 + (c.x / 13) ** 2 + 2 * c.noise(3)
    c.paint(rocks, a=0.4 + 0.025 * stone, b=0.24 + 0.07 * stone)
    roundness = 1 - (c.x - 24) / 55
    stripes = np.where(c.y // 16 % 2, 0.95, 0.3) * roundness
    c.paint(c.polygon((28, 62), (42, 62), (47, 150), (23, 150)), a=0.5 * roundness, b=stripes)
    c.paint(c.box(29, 50, 41, 61), a=0.7, b=1.0)
    c.paint(c.polygon((26, 50), (35, 41), (44, 50)) | c.box(24, 60, 46, 63), a=0.35, b=0.12)
    _person(c, 62, 168, 34, light=0.2)
    return _photograph(c)


def _house(c: Canvas, left: int, right: int, top: int, grit: np.ndarray) -> None:
    heat, paint = c.random.uniform(0.27, 0.4), c.random.uniform(0.1, 0.22)
    c.paint(c.box(left, top, right, 126), a=heat + (c.y - 90) / 1500, b=paint + 0.012 * grit)
    c.paint(c.box(left, top, right, top + 2), a=heat - 0.08, b=paint + 0.1)
    for x in range(left + 5, right - 7, 10):
        for y in range(top + 8, 112, 14):
            light = c.random.uniform(0.55, 0.95) if c.random.random() < 0.4 else 0.05
            c.paint(c.box(x, y, x + 5, y + 8), a=heat - 0.05, b=light)
            c.paint(c.line((x, y + 3), (x + 5, y + 3), width=0.6), b=paint)


def _person(c: Canvas, x: float, foot: float, height: float, light: float) -> None:
    def limb(width: float, *joints: tuple[float, float]) -> np.ndarray:
        points = [(x + height * across, foot - height * up) for across, up in joints]
        return c.line(*points, width=height * width)

    legs = limb(0.08, (-0.15, 0), (-0.05, 0.26), (0, 0.5), (0.1, 0.27), (0.12, 0))
    arms = limb(0.055, (-0.17, 0.48), (-0.12, 0.64), (0, 0.8), (0.1, 0.63), (0.2, 0.54))
    coat = c.ellipse(x, foot - 0.63 * height, 0.095 * height, 0.22 * height)
    head = c.ellipse(x + 0.01 * height, foot - 0.92 * height, 0.06 * height, 0.075 * height)
    c.paint(legs | arms, a=0.9, b=light)
    c.paint(coat, a=0.82 + 0.03 * c.noise(1.5), b=light)
    c.paint(head, a=1.0, b=light + 0.05)


def _photograph(c: Canvas) -> tuple[np.ndarray, np.ndarray]:
    return c.expose(c.a, blur=0.7, grain=0.008), c.expose(c.b, blur=0.35, grain=0.006)
