"""The real pairs on which the authors' programs were run, and what those programs made."""

import numpy as np
from PIL import Image
from shared_files import SHARED, needs

HARVARD = 16003

needs_sources = needs("data/tno21", "data/harvard-ct-mri")
needs_references = needs("data/tno21", "data/harvard-ct-mri", "reference/fused")


def _read(path):
    return np.asarray(Image.open(SHARED / path).convert("L"))


def sources(pair):
    """TNO pair 1 to 21, or the Harvard CT/MRI slice."""
    if pair == HARVARD:
        return [_read(f"data/harvard-ct-mri/CT-MRI/{kind}/{pair}.png") for kind in ("CT", "MRI")]
    return [_read(f"data/tno21/IV_images/{kind}{pair}.png") for kind in ("IR", "VIS")]


def reference(folder, pair):
    dataset = "harvard-ct-mri" if pair == HARVARD else "tno21"
    return _read(f"reference/fused/{dataset}/{folder}/{pair:02}.png")
