"""The names by which options and manifests tell the sources apart: a, b, c, ..., z, aa, ab."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import TypeVar

T = TypeVar("T")


def source_role(index: int) -> str:
    rounds, letter = divmod(index, len(ascii_lowercase))
    return (source_role(rounds - 1) if rounds else "") + ascii_lowercase[letter]


def by_role(sources: Sequence[T]) -> dict[str, T]:
    return {source_role(index): source for index, source in enumerate(sources)}


def image_roles(source_count: int, truth: bool = False) -> list[str]:
    """The role of every image that is scored together, in the order in which they are given.

    >>> image_roles(3, truth=True)
    ['a', 'b', 'c', 'fused', 'truth']
    """
    return [*map(source_role, range(source_count)), "fused", *["truth"] * truth]
