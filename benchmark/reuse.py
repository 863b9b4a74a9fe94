"""Whether a user's stored results still are what their method gives: observed, not guessed."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import imagecodecs
import numpy as np

from fusionmetrics._support.hashes import file_hash
from fusionmetrics.benchmark.workers.messages import Failed, Fused, Outcome

MOST_CHECKS = 5
#: A GPU need not sum in the same order twice, so this share of the pixels may be one level off.
SHARE_OFF_BY_ONE = 0.001
# Where a PNG file states its width, height, depth and colour.
_PNG_KIND = slice(16, 26)


def are_unchanged(imported: Mapping[str, str]) -> bool:
    return all(Path(f).is_file() and file_hash(Path(f)) == was for f, was in imported.items())


def gives_the_same(
    stored: Mapping[str, Path], fuse_again: Callable[[list[str]], Iterable[Outcome]]
) -> bool:
    """Fuse a few of the `stored` pairs again, and compare the images."""
    same = bool(stored)
    for outcome in fuse_again(_samples(stored)):
        if isinstance(outcome, Fused):
            same &= look_alike(outcome.png, stored[outcome.pair].read_bytes())
        same &= not isinstance(outcome, Failed)
    return same


def _samples(stored: Mapping[str, Path]) -> list[str]:
    """One pair of each size and kind: the richest, since any method gives black for black."""
    richest: dict[bytes, str] = {}
    for pair in sorted(stored, key=lambda pair: -stored[pair].stat().st_size):
        with stored[pair].open("rb") as file:
            richest.setdefault(file.read(_PNG_KIND.stop)[_PNG_KIND], pair)
        if len(richest) == MOST_CHECKS:
            break
    return list(richest.values())


def look_alike(one_png: bytes, other_png: bytes, share: float = SHARE_OFF_BY_ONE) -> bool:
    one, other = map(imagecodecs.png_decode, (one_png, other_png))
    if (one.shape, one.dtype) != (other.shape, other.dtype):
        return False
    difference = np.atleast_3d(np.abs(one.astype(np.int32) - other)).max(axis=2)
    return bool(difference.max() <= 1 and difference.mean() <= share)
