"""Ground truth: the image that a perfect fusion would give, matched to its pair by name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fusionmetrics.benchmark.pairing.listing import SPLITS, list_files, split_named
from fusionmetrics.benchmark.pairing.matching import Matches, match
from fusionmetrics.benchmark.pairing.names import (
    MARKER_WORDS,
    RESULT_WORDS,
    TRUTH_WORDS,
    Markers,
    NamedFile,
    is_only_markers,
    without_shared_ends,
    words,
)
from fusionmetrics.benchmark.pairing.sources import Found

TRUTH_NAMES = TRUTH_WORDS | {"gts", "allinfocus", "fullclear"}
_FILLERS = {"image", "images", "img", "imgs", *SPLITS}


def is_truth_folder(name: str) -> bool:
    """So for GT and test_ground_truth, but not for gt_masks."""
    return "".join(word for word in words(name) if word not in _FILLERS) in TRUTH_NAMES


def is_truth_file(name: str) -> bool:
    """So for 7_GT, but not for ir_gt."""
    own = set(words(name))
    return bool(own & TRUTH_WORDS) and not own & (MARKER_WORDS - RESULT_WORDS)


def truth_files(folder: Path) -> list[NamedFile]:
    split = split_named(folder.name) if is_truth_folder(folder.name) else ""
    return [replace(file, split=file.split or split) for file in list_files(folder)]


def with_truth(found: Found, files: Sequence[NamedFile], own_name: str = "") -> Found:
    """Give each row the file that is named after it. `own_name` is that of the files' folder."""
    if not (found.rows and files):
        return found
    by_split = any(file.split for file in files)
    ids = [NamedFile(row.id, row.sources[0], row.split if by_split else "") for row in found.rows]
    # In the folder of one scene, A.png or GT.png does not say which scene that is.
    unnamed = is_only_markers(ids[0].name) or is_truth_folder(files[0].name)
    if len(ids) == len(files) == 1 and unnamed:
        files = [replace(files[0], name=ids[0].name)]
    matches = _match(ids, files, own_name)
    if not (matches.partners or matches.clashes):
        ids = _shortened(ids)
        matches = _match(ids, _shortened(files), own_name)
    rows, clashes = [], [*found.clashes, *matches.clashes]
    for row, pair_id in zip(found.rows, ids, strict=True):
        file = matches.partners.get(pair_id)
        if file and row.truth:
            clashes.append((row.truth, file.path))
        rows.append(replace(row, truth=file.path) if file else row)
    return replace(found, rows=rows, clashes=clashes)


def _match(ids: Sequence[NamedFile], files: Sequence[NamedFile], own_name: str) -> Matches:
    markers = Markers([file.name for file in files], [own_name], also=TRUTH_WORDS | {"ground"})
    return match(ids, files, Markers([]), markers, left_are_ids=True)


def _shortened(files: Sequence[NamedFile]) -> list[NamedFile]:
    names = without_shared_ends([file.name for file in files])
    return [replace(file, name=names[file.name]) for file in files]
