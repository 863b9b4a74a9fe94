"""What tells a stack of sources from other images that lie together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, count, takewhile
from pathlib import Path

import numpy as np

from fusionmetrics.benchmark.pairing.listing import open_volume
from fusionmetrics.benchmark.pairing.matching import refuse_clashes
from fusionmetrics.benchmark.pairing.names import NamedFile, words
from fusionmetrics.errors import InputError
from fusionmetrics.images import MAX_PIXELS, Image, grey
from fusionmetrics.images.levels import is_eight_bit
from fusionmetrics.images.likeness import RELATED, edge_map, likeness
from fusionmetrics.images.resizing import resize
from fusionmetrics.images.roles import source_role

EXPOSURES = ("under", "low", "dark", "normal", "mid", "middle", "medium", "over", "high", "bright")
#: A longer series of numbered files is more likely a video, or one source of many pairs.
LONGEST_STACK = 50
SCENES_COMPARED = 6
SMALL = (32, 32)
# Neighbours in a stack differ in focus or exposure, which hardly changes a small picture of them.
SAME_SCENE = 0.6
ByWords = dict[tuple[str, ...], list[Path]]


def by_words(files: Iterable[NamedFile]) -> ByWords:
    paths = defaultdict(list)
    for file in files:
        paths[words(file.name)].append(file.path)
    return paths


def further_sources(name_of_a: str, candidates: ByWords) -> Iterator[Path]:
    """For lytro-01-A, they are lytro-01-C, lytro-01-D and so on, as far as these exist."""
    own = words(name_of_a)
    for first, later in (("a", map(source_role, count(2))), ("near", ["mid"])):
        if first in own:
            place = len(own) - 1 - own[::-1].index(first)
            names = ((*own[:place], word, *own[place + 1 :]) for word in later)
            for name in takewhile(candidates.__contains__, names):
                refuse_clashes([tuple(candidates[name])] if len(candidates[name]) > 1 else [])
                yield candidates[name][0]


def series(files: Iterable[NamedFile]) -> list[list[NamedFile]]:
    """Each set of names that differ only in their last number or word for an exposure, in order.

    >>> files = [NamedFile(name, Path(name)) for name in ("x10", "x9", "over", "under", "map")]
    >>> [[file.name for file in each] for each in series(files)]
    [['x9', 'x10'], ['under', 'over']]
    """
    steps: dict[object, list[tuple[int, NamedFile]]] = defaultdict(list)
    for file in files:
        own = words(file.name)
        exposures = [(n, EXPOSURES.index(w)) for n, w in enumerate(own) if w in EXPOSURES]
        numbers = [(n, int(word)) for n, word in enumerate(own) if word.isdecimal()]
        for place, step in (numbers + exposures)[-1:]:
            steps[own[:place], bool(exposures), own[place + 1 :]].append((step, file))
    in_order = (sorted(each, key=lambda item: item[0]) for each in steps.values())
    return [[file for _, file in each] for each in in_order if len(each) > 1]


def show_a_scene_each(stacks: Sequence[Sequence[Path]]) -> bool:
    """Whether the images of each list are alike, and unlike those of the other lists.

    Names cannot tell door/1.png and house/1.png from left/1.png and right/1.png.
    """
    if max(map(len, stacks)) > LONGEST_STACK:
        return False
    scenes: list[Image] = []
    for stack in stacks:  # all, since any one may be a folder of results
        middle = len(stack) // 2
        first, second = _picture(stack[middle - 1]), _picture(stack[middle])
        if not (first and second and _correlation(first, second) > SAME_SCENE):
            return False
        scenes = [*scenes, second][:SCENES_COMPARED]
    return all(
        likeness(edge_map(one), [edge_map(other)]) < RELATED
        or abs(_correlation(one, other)) < RELATED
        for one, other in combinations(scenes, 2)
    )


def _picture(path: Path) -> Image | None:
    """An image on its own range. What is wrong with a file is said when the pairs are opened."""
    try:
        stored, *other_slices = open_volume(path, MAX_PIXELS)
        if other_slices:
            return None
        stored = stored.decoded_once()
        span = float(stored.values().min()), float(stored.values().max())
        if span[0] == span[1]:
            return None
        return stored.read(None, None if is_eight_bit(stored.dtype) else span)
    except InputError:
        return None


def _correlation(first: Image, second: Image) -> float:
    x, y = (grey(resize(image, SMALL).pixels).astype(float) for image in (first, second))
    x, y = x - x.mean(), y - y.mean()
    return float((x * y).sum() / max(np.sqrt((x * x).sum() * (y * y).sum()), 1e-9))
