"""Cut the three outdoor scenes of `demo` into the synthetic datasets of `examples/paper`."""

from itertools import product
from pathlib import Path

from PIL import Image

TOP = Path(__file__).resolve().parents[1]
WIDTH, HEIGHT = 128, 96

for scene, (role, source) in product(("street", "forest", "harbour"), (("a", "ir"), ("b", "vi"))):
    folder = TOP / "examples/paper/data" / scene / source
    folder.mkdir(parents=True, exist_ok=True)
    with Image.open(TOP / "benchmark/datasets/demo" / role / f"{scene}.png") as whole:
        for number, (y, x) in enumerate(product((84, 36), (0, 64, 128)), start=1):
            part = whole.crop((x, y, x + WIDTH, y + HEIGHT))
            part.save(folder / f"{number}.png", optimize=True)
