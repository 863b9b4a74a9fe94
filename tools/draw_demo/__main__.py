"""Redraw `demo`, `demo-stacks` and their manifests: `python tools/draw_demo [FOLDER]`."""

import csv
import hashlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import heads
import numpy as np
import outdoors
from focus import focus_stack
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
STACKS_HEADING = """\
# title: Synthetic stacks
# task: multi-focus
# source_names: Near focus, Middle focus, Far focus
# description: Synthetic multi-focus stacks of three with ground truth, installed with the package
# credit: Synthetic stacks drawn by fusionmetrics, not real images; MIT licence
"""


def draw(package: Path) -> None:
    pairs = {name: dict(zip("ab", scene(), strict=True)) for name, scene in PAIRS.items()}
    save(package, "demo", HEADING, pairs)
    sharp = {name: pairs[name]["b"] for name in ("forest", "harbour", "street")}
    stacks = {
        name: dict(zip("abc", focus_stack(truth), strict=True)) | {"truth": truth}
        for name, truth in sharp.items()
    }
    save(package, "demo-stacks", STACKS_HEADING, stacks)


def save(package: Path, name: str, heading: str, pairs: dict[str, dict[str, np.ndarray]]) -> None:
    rows = []
    for pair, images in pairs.items():
        rows.append({"pair": pair, "group": pair, "split": "test"})
        for role, pixels in images.items():
            file = package / name / role / f"{pair}.png"
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(file, optimize=True)
            rows[-1][role] = f"{role}/{file.name}"
            rows[-1][f"{role}_sha256"] = hashlib.sha256(file.read_bytes()).hexdigest()
    (package / "manifests").mkdir(exist_ok=True)
    with (package / "manifests" / f"{name}.csv").open("w", newline="") as manifest:
        manifest.write(heading)
        writer = csv.DictWriter(manifest, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    shipped = Path(__file__).resolve().parents[2] / "benchmark" / "datasets"
    draw(Path(sys.argv[1]) if len(sys.argv) > 1 else shipped)
