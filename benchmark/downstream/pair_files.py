"""Which file of labels or predictions belongs to which pair."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from fusionmetrics._support.names import listed, name_list, pair_list
from fusionmetrics.benchmark.downstream.classes import CLASS_LIST
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.pairing.matching import match
from fusionmetrics.benchmark.pairing.names import LABEL_WORDS, TRUTH_WORDS, Markers, NamedFile
from fusionmetrics.errors import InputError

_MARKERS = {*TRUTH_WORDS, *LABEL_WORDS, "pred", "prediction", "seg"}


def existing(path: str | os.PathLike[str], option: str) -> Path:
    """Absolute, since a user's function may change the working folder."""
    found = Path(path).expanduser().absolute()
    if not found.exists():
        raise InputError(f"There is no file or folder {path} for {option}. Check the path.")
    return found


def files_in(folder: Path, *suffixes: str) -> list[NamedFile]:
    """The files of these kinds at any depth, without hidden ones and the class list."""
    below = (file.relative_to(folder) for file in sorted(folder.rglob("*")))
    return [
        NamedFile(file.with_suffix("").as_posix(), folder / file)
        for file in below
        if file.suffix.lower() in suffixes
        and file.name.lower() != CLASS_LIST
        and not any(part.startswith(".") for part in file.parts)
    ]


def by_pair(pairs: Iterable[str], files: list[NamedFile], row: str = "") -> dict[str, NamedFile]:
    """Each pair's file, if it has one. The label of a `row` may be part of the files' names."""
    ids = [NamedFile(pair, Path(pair)) for pair in pairs]
    markers = Markers([file.name for file in files], [row], _MARKERS)
    found = match(ids, files, Markers([pair.name for pair in ids]), markers, left_are_ids=True)
    if found.clashes:
        raise InputError(
            f"There is more than one candidate for one pair: {listed(found.clashes[0])}. "
            "Remove or rename all but one."
        )
    return {pair.name: found.partners[pair] for pair in ids if pair in found.partners}


def note_unlabelled(
    pairs: Collection[str],
    labelled: Mapping[str, NamedFile],
    files: list[NamedFile],
    labels: Path,
    notes: Notes,
) -> None:
    if not labelled:
        raise InputError(
            f"{labels} has no labels for the run's pairs, which are called {name_list(pairs)}. "
            f"It has {name_list(file.name for file in files) or 'no file of a known kind'}. "
            "Give the labels of these pairs, named as the images are."
        )
    if missing := [pair for pair in pairs if pair not in labelled]:
        notes.add(
            f"Left out of every row, as the labels are missing: {pair_list(missing)}.",
            "An image that shows no object needs labels too, such as an empty file.",
        )
