"""Small datasets and methods for tests of the harness."""

import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from fusionmetrics import benchmark

# The first pixel of the pair that a run draws itself.
PROBE = 255
COMMAND = [sys.executable, "-P", "-m", "fusionmetrics", "run"]


def picture(seed, shape=(40, 48)):
    """Ramps and noise, with the seed in the first pixel so that a method can tell the pair."""
    rows, columns = np.indices(shape)
    pixels = (rows * 2 + columns + np.random.default_rng(seed).integers(0, 40, shape)) % 256
    pixels[0, 0] = seed % 256
    return pixels.astype(np.uint8)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, compress_level=1)


def make_pairs(folder, count=3, shape=(40, 48)):
    """ir/1.png, vi/1.png and so on. The first pixel of source A is the pair's number."""
    for number in range(1, count + 1):
        save(folder / "ir" / f"{number}.png", picture(number, shape))
        save(folder / "vi" / f"{number}.png", picture(number + 100_000, shape)[::-1])
    return folder


def run(dataset, methods, out, **options):
    """A cheap run, without warnings."""
    options = {"metrics": "en,sf", "controls": False, "jobs": 1} | options
    with warnings.catch_warnings(action="ignore"):
        return benchmark.run(dataset, methods, out=out, **options)


def start(*arguments, **keywords):
    """Start `fusionmetrics run` in a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **(pipes | keywords))


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def calls(log: Path):
    """The pairs that a logging method was called on since the last look."""
    found = set(log.read_text().split()) if log.exists() else set()
    log.unlink(missing_ok=True)
    return {int(number) for number in found} - {PROBE}
