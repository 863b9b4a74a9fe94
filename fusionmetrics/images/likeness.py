"""Whether a result file shows the scene of its sources, the same way up.

Two images are alike where their gradient magnitudes correlate. Unlike grey levels, those survive
a change of modality, contrast or polarity.
"""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from fusionmetrics.errors import InputError
from fusionmetrics.images.colour import grey
from fusionmetrics.images.image import Image, Size

THUMBNAIL = (96, 96)
# Below this many pixels a side, unrelated images are often alike by chance.
MIN_SIDE = 32
# Published results have a likeness of about 0.5 or more, and other scenes one of about 0.1.
UNRELATED = 0.2
RELATED = 0.35
CLEARLY_BETTER = 0.1
GO_ON = "If the results are right as they are, add --trust-results (trust_results=True in Python)."

_TURNS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mirrored left to right": np.fliplr,
    "mirrored top to bottom": np.flipud,
    "turned by 180°": lambda edges: np.rot90(edges, 2),
    "turned left by 90°": np.rot90,
    "turned right by 90°": lambda edges: np.rot90(edges, -1),
    "transposed": np.transpose,
    "transposed and turned by 180°": lambda edges: np.rot90(edges, 2).T,
}


def edge_map(image: Image, size: Size = THUMBNAIL) -> np.ndarray:
    """The gradient magnitude at `size`, with mean 0 and norm 1. It is 0 if there is no telling."""
    import PIL.Image

    picture = PIL.Image.fromarray(grey(image.pixels))
    # Reducing by a whole factor first is several times quicker.
    small = picture.resize(size[::-1], PIL.Image.Resampling.BILINEAR, reducing_gap=1.0)
    down, across = np.gradient(np.asarray(small, np.float32))
    edges = np.sqrt(down * down + across * across)
    edges -= edges.mean()
    spread = float(edges.std())
    if min(image.size) < MIN_SIDE or spread < 0.05:
        return np.zeros_like(edges)
    return edges / (spread * edges.size**0.5)


def likeness(result: np.ndarray, sources: Iterable[np.ndarray]) -> float:
    """The best correlation of a result's edge map with a source's or their sum. NaN if flat."""
    telling = [source for source in sources if source.any()]
    if not (telling and result.any()):
        return math.nan
    together = np.sum(telling, axis=0)
    together /= max(math.sqrt((together * together).sum()), 1e-6)
    return max(float((result * edges).sum()) for edges in (*telling, together))


def fits_better(other: float, own: float, by: float = CLEARLY_BETTER) -> bool:
    return other >= RELATED and other >= own + by


def wrong_way_up(result: np.ndarray, sources: dict[str, np.ndarray]) -> str | None:
    """Cause and remedy, if the result fits its sources better once it is turned or mirrored."""
    turned = {how: np.ascontiguousarray(turn(result)) for how, turn in _TURNS.items()}
    # An EXIF tag may have turned one source alone. But a result may owe little to that source,
    # and a head is nearly symmetric, so one source must fit better by more.
    trials = [(name, [edges], 2 * CLEARLY_BETTER) for name, edges in sources.items()]
    trials.append(("them", list(sources.values()), CLEARLY_BETTER))
    for name, edges, by in trials:
        own = likeness(result, edges)
        best, how = max((likeness(turned[how], edges), how) for how in turned)
        if fits_better(best, own, by):
            return (
                f"It fits {name} better when it is {how} (the edges correlate by {best:.2f}, "
                f"against {own:.2f}). Save all images the same way up. An EXIF orientation tag "
                "is applied here, while many programs ignore it."
            )
    return None


def unrelated(own: float) -> str:
    return (
        f"It shows neither source (the edges correlate by {own:.2f}, and a fused image has about "
        "0.5 or more). Check that the results were made from this dataset, with the same numbering."
    )


def not_of_its_pair(name: str, why: str) -> InputError:
    return InputError(f"The result {name} does not belong to its sources. {why} {GO_ON}")


def is_from_a_run(path: str | os.PathLike[str]) -> bool:
    """Whether a file lies under the fused/ of a run folder, where it was paired by us."""
    folders = Path(path).expanduser().absolute().parents
    return any(f.name == "fused" and (f.parent / "run.json").is_file() for f in folders)


def check_result_file(path: str | os.PathLike[str], fused: Image, sources: Sequence[Image]) -> None:
    """Refuse the result `fused`, read from `path`, if it is plainly not made from `sources`."""
    result, edges = edge_map(fused), {source.name: edge_map(source) for source in sources}
    own = likeness(result, edges.values())
    why = wrong_way_up(result, edges) or (own < UNRELATED and unrelated(own))
    if why and not is_from_a_run(path):
        raise not_of_its_pair(fused.name, why)
