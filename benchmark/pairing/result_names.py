"""Which files of a folder are which method's: a name is a pair's id with a method's words
around it, perhaps in a method's folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.pairing.names import (
    MARKER_WORDS,
    SEPARATORS,
    WORD,
    Markers,
    NamedFile,
    is_only_markers,
    words,
)

CUT = re.compile(r"[ _.-]")
#: Each method's files, renamed to their pair. Where no name gives the method, it is "".
ByMethod = dict[str, list[NamedFile]]
#: The name of a dataset, and its title.
DatasetNames = tuple[str, str]


@dataclass(frozen=True, slots=True)
class _Parts:
    """One way to read a file's name."""

    prefix: str
    id: str
    suffix: str


def by_method(
    files: Sequence[NamedFile],
    ids: Collection[str],
    dataset: DatasetNames,
    own_names: Sequence[str],
) -> ByMethod:
    known = {words(name) for name in ids} | {words(Markers([]).strip(name)) for name in ids}
    return _methods(files, known, dataset, own_names)


def _methods(
    files: Sequence[NamedFile],
    known: set[tuple[str, ...]],
    dataset: DatasetNames,
    own_names: Sequence[str],
) -> ByMethod:
    markers = Markers([file.name for file in files], own_names)
    parsed = _parsed(files, known)
    # A name that begins with its id is a result. Any other may be a stray, such as figure_1.png.
    plain = {file: parts for file, parts in parsed.items() if _begins_with_id(parts, markers)}
    counts = Counter((parts.prefix, parts.suffix) for parts in parsed.values())
    most = max(counts.values(), default=0)
    usual = {f: p for f, p in parsed.items() if f in plain or 2 * counts[p.prefix, p.suffix] > most}
    if not plain:
        below = _method_folders(files, known, dataset)
        if sum(map(len, below.values())) >= len(usual):
            return below
    return _grouped(files, usual, markers)


def _parsed(files: Sequence[NamedFile], known: set[tuple[str, ...]]) -> dict[NamedFile, _Parts]:
    """For each name, the reading whose prefix and suffix most other names share.

    Among equals the longest id wins, so that man_walking_ADF is not method walking_ADF on man.
    """
    readings = {file: list(_readings(file.name, known)) for file in files}
    counts = Counter((p.prefix, p.suffix) for each in readings.values() for p in each)
    return {
        file: max(each, key=lambda p: (counts[p.prefix, p.suffix], len(p.id)))
        for file, each in readings.items()
        if each
    }


def _readings(name: str, known: set[tuple[str, ...]]) -> Iterator[_Parts]:
    """Every run of words that is an id. The folders of a name are always a part of that."""
    if words(name) in known:
        yield _Parts("", name, "")
        return
    folder, _, stem = name.rpartition("/")
    head, spans = words(folder), list(WORD.finditer(stem))
    if folder and head in known:
        yield _Parts(stem, folder, "")
    own = [words(span[0]) for span in spans]
    for first, start in enumerate(spans):
        run = bare = head
        for end, word in zip(spans[first:], own[first:], strict=True):
            is_marker = MARKER_WORDS.issuperset(word)
            run, bare = run + word, bare if is_marker else bare + word
            marked_inside = not (is_marker or MARKER_WORDS.issuperset(own[first]))
            if run in known or (marked_inside and bare in known):
                pair = f"{folder}/{stem[start.start() : end.end()]}".lstrip("/")
                yield _Parts(stem[: start.start()], pair, stem[end.end() :])


def _begins_with_id(parts: _Parts, markers: Markers) -> bool:
    ends_there = markers.are(parts.suffix) or CUT.match(parts.suffix)
    return bool(ends_there) and markers.are(parts.prefix)


def _grouped(
    files: Sequence[NamedFile], parsed: dict[NamedFile, _Parts], markers: Markers
) -> ByMethod:
    methods: ByMethod = defaultdict(list)
    for file, parts in parsed.items():
        prefix, suffix = (text.strip(SEPARATORS) for text in (parts.prefix, parts.suffix))
        method = suffix if suffix and markers.are(prefix) else f"{prefix}_{suffix}".strip("_")
        methods[method].append(replace(file, name=parts.id))
    unclaimed = [file for file in files if file not in parsed]
    named = [method for method in methods if not markers.are(method)]
    pairs_repeat = len({words(parts.id) for parts in parsed.values()}) < len(parsed)
    if 2 * len(methods.get("", ())) >= len(parsed) or not (named or pairs_repeat):
        # One method's files, among which 1_old.png is surplus.
        own = {f.path: f for method in methods.keys() - named for f in methods[method]}
        return {"": [own.get(file.path, file) for file in files]}
    if len(methods) == 1:
        ((method, own_files),) = methods.items()
        prefixed = not all(markers.are(parts.prefix) for parts in parsed.values())
        return {"" if prefixed or is_only_markers(method) else method: own_files + unclaimed}
    # A file for no pair is surplus to the method that it names, or else to them all.
    for file in unclaimed:
        owners = [method for method in methods if method in file.name]
        for method in [max(owners, key=len)] if owners else methods:
            methods[method].append(file)
    return dict(methods)


def _method_folders(
    files: Sequence[NamedFile], known: set[tuple[str, ...]], dataset: DatasetNames
) -> ByMethod:
    folders: ByMethod = defaultdict(list)
    for file in files:
        folder, slash, rest = file.name.partition("/")
        if slash:
            folders[folder].append(replace(file, name=rest))
    methods = {}
    for folder, label in _labels(list(folders), dataset).items():
        inner = _methods(folders[folder], known, dataset, [folder, label])
        for method, own_files in inner.items():
            parts = [label] if label and len(inner) == 1 else [label, method]
            name = "/".join(filter(None, parts))
            methods[folder if name in methods else name] = own_files
    return methods


def _labels(folders: list[str], dataset: DatasetNames) -> dict[str, str]:
    """Each folder's method, leaving out the folders that are for another dataset."""
    if own := [folder for folder in folders if _is_dataset(folder, dataset)]:
        return {own[0]: ""}
    labels = {folder: without_dataset(folder, dataset) for folder in folders}
    ours = {label for folder, label in labels.items() if label != folder}
    # ADF_TNO beside ADF_MSRS shows that _MSRS names a dataset too.
    other_endings = tuple(
        folder.removeprefix(method)
        for folder, label in labels.items()
        for method in ours
        if label == folder and folder.startswith(f"{method}_")
    )
    return {
        folder: label
        for folder, label in labels.items()
        if label != folder or not folder.endswith(other_endings)
    }


def without_dataset(folder: str, dataset: DatasetNames) -> str:
    for cut in CUT.finditer(folder):
        if cut.start() and _is_dataset(folder[cut.end() :], dataset):
            return folder[: cut.start()]
    return folder


def _is_dataset(name: str, dataset: DatasetNames) -> bool:
    """TNO stands for tno21 as well."""
    own, title = map(fold, dataset)
    return bool(fold(name)) and fold(name) in (own, own.rstrip("0123456789"), title)
