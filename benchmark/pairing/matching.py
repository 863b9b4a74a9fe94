"""Which files of two lists are partners, by name and never by position."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing.names import Markers, NamedFile, words
from fusionmetrics.errors import InputError

#: Files that all claim the same place in one pair.
Clash = tuple[Path, ...]


@dataclass(frozen=True)
class Matches:
    partners: dict[NamedFile, NamedFile] = field(default_factory=dict)
    clashes: list[Clash] = field(default_factory=list)


def match(
    left: Sequence[NamedFile],
    right: Sequence[NamedFile],
    left_markers: Markers,
    right_markers: Markers,
    *,
    left_are_ids: bool = False,
) -> Matches:
    """Partners by name: equal names first, then equal words, then equal words less markers."""
    spellings = [
        lambda name, _: name,
        lambda name, _: words(name),
        lambda name, markers: words(markers.strip(name)),
    ]
    partners: dict[NamedFile, NamedFile] = {}
    for spelling in spellings:
        taken = set(partners.values())
        if len(partners) == len(left) and len(taken) == len(right):
            return Matches(partners)
        alike: dict[object, tuple[list[NamedFile], list[NamedFile]]] = defaultdict(lambda: ([], []))
        for side, files, markers in ((0, left, left_markers), (1, right, right_markers)):
            for file in files:
                alike[file.split, spelling(file.name, markers)][side].append(file)
        for lefts, rights in alike.values():
            free_lefts = [file for file in lefts if file not in partners]
            free_rights = [file for file in rights if file not in taken]
            if len(free_lefts) == len(free_rights) == 1:
                partners[free_lefts[0]] = free_rights[0]

    # A file that is still free, though its loosest spelling has a partner, has a rival.
    paired = {*partners, *partners.values()}
    clashes = []
    for lefts, rights in alike.values():
        if lefts and rights and not paired.issuperset(rights):
            clashes.append(rights if len(rights) > 1 else lefts)
        elif rights and not left_are_ids and not paired.issuperset(lefts):
            clashes.append(lefts)
    return Matches(partners, [tuple(file.path for file in rivals) for rivals in clashes])


def refuse_clashes(clashes: Iterable[Clash]) -> None:
    if lines := [listed(clash) for clash in clashes]:
        rest = [f"and {len(lines) - 50} more"] if len(lines) > 50 else []
        which = "one pair: " if len(lines) == 1 else f"each of {len(lines)} pairs:\n  "
        rivals = "\n  ".join([*lines[:50], *rest])
        raise InputError(
            f"There is more than one candidate for {which}{rivals}. "
            "Remove or rename all but one, or say which is meant in a manifest.csv."
        )
