"""Redraw `demo` and its manifest: `python tools/draw_demo [FOLDER]`."""

import csv
import hashlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import heads
import numpy as np
import outdoors
from PIL import Image

PAIRS: dict[str, Callable[[], tuple[np.ndarray, np.ndarray]]] = {
    "forest": outdoors.forest,
    "harbour": outdoors.harbour,
    "head-1": partial(heads.head, seed=1, ventricles=1.0, lesion=(128, 62)),
    "head-2": partial(heads.head, seed=2, ventricles=1.6, lesion=(62, 124)),
    "head-3": partial(heads.head, seed=3, ventricles=0.6, lesion=(132, 112)),
    "street": outdoors.street,
}
HEADING = """\
# description: Synthetic infrared/visible and CT/MRI-like pairs, installed with the package
# credit: Synthetic pairs drawn by fusionmetrics, not real images; MIT licence
"""


def draw(folder: Path, manifest: Path) -> None:
    rows = [["pair", "group", "split", "a", "a_sha256", "b", "b_sha256"]]
    for pair, scene in PAIRS.items():
        rows.append([pair, pair, "test"])
        for source, pixels in zip("ab", scene(), strict=True):
            name = f"{source}/{pair}.png"
            (folder / source).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / name, optimize=True)
            rows[-1] += [name, hashlib.sha256((folder / name).read_bytes()).hexdigest()]
    with manifest.open("w", newline="") as file:
        file.write(HEADING)
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    shipped = Path(__file__).resolve().parents[2] / "benchmark" / "datasets"
    package = Path(sys.argv[1]) if len(sys.argv) > 1 else shipped
    (package / "manifests").mkdir(parents=True, exist_ok=True)
    draw(package / "demo", package / "manifests" / "demo.csv")
