"""A run's images as 8-bit arrays, for showing. Each is None where it can no longer be read."""

import numpy as np

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError
from fusionmetrics.images import Image

_EXAMPLES = 3


def example_pairs(ranking: Ranking) -> list[str]:
    """The pairs to show when none is named: three, spread over the set."""
    pairs = ranking.pairs or list(ranking.run.pairs)
    return list(dict.fromkeys(pairs[len(pairs) * i // _EXAMPLES] for i in range(_EXAMPLES)))


def source_picture(run: Run, pair: str, role: str) -> np.ndarray | None:
    image = run.source(pair, role)
    return None if image is None else _eight_bits(image)


def source_pictures(run: Run, pair: str) -> list[np.ndarray]:
    """All of them, or none."""
    return [_eight_bits(image) for image in run.sources(pair)]


def fused_picture(run: Run, method: str, pair: str) -> np.ndarray | None:
    if any(failure[:2] == (method, pair) for failure in run.failures):
        return None
    try:
        return _eight_bits(run.image(method, pair))
    except InputError:
        return None


def _eight_bits(image: Image) -> np.ndarray:
    pixels = image.pixels
    return pixels if pixels.dtype == np.uint8 else np.rint(pixels).astype(np.uint8)
