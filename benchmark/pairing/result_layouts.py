"""Which files of a folder are which method's: Method/id, Method_dataset/id or id_Method."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.pairing.naming import Entry, Markers, is_only_markers, words

CUT = re.compile(r"[ _.-]")


def by_method(
    entries: Sequence[Entry], ids: Collection[str], dataset: str, own_names: Sequence[str]
) -> dict[str, list[Entry]]:
    """Entries renamed to their pair, by method. Where no name gives the method, it is ""."""
    known = {words(name) for name in ids} | {words(Markers([]).strip(name)) for name in ids}
    return _methods(entries, known, dataset, own_names)


def _methods(
    entries: Sequence[Entry], known: set[tuple[str, ...]], dataset: str, own_names: Sequence[str]
) -> dict[str, list[Entry]]:
    markers = Markers([entry.name for entry in entries], own_names)

    def is_pair(name: str) -> bool:
        return words(name) in known or words(markers.strip(name)) in known

    direct = 0
    flat: dict[str, list[Entry]] = defaultdict(list)
    unclaimed = []
    for entry in entries:
        exact = words(entry.name) in known
        # The longest id wins, so that man_walking_ADF is not method walking_ADF on man.
        cuts = [] if exact else [cut.start() for cut in CUT.finditer(entry.name)][::-1]
        cuts = [cut for cut in cuts if cut > entry.name.rfind("/")]
        cuts = [cut for cut in cuts if words(entry.name[:cut]) in known] or [
            cut for cut in cuts if is_pair(entry.name[:cut])
        ]
        if cuts and (method := entry.name[cuts[0] :].lstrip(" _.-")):
            flat[method].append(replace(entry, name=entry.name[: cuts[0]]))
        else:
            direct += is_pair(entry.name)
            unclaimed.append(entry)
    if sum(map(len, flat.values())) > direct:
        return _with_unclaimed(flat, unclaimed)
    if direct:
        return {"": list(entries)}
    return _method_folders(entries, known, dataset)


def _with_unclaimed(flat: dict[str, list[Entry]], unclaimed: list[Entry]) -> dict[str, list[Entry]]:
    """A file for no pair is surplus to the method that its name ends in, or else to them all."""
    for entry in unclaimed:
        owners = [method for method in flat if entry.name.endswith(method)]
        for method in [max(owners, key=len)] if owners else flat:
            flat[method].append(entry)
    only = next(iter(flat))
    return {"": flat[only]} if len(flat) == 1 and is_only_markers(only) else dict(flat)


def _method_folders(
    entries: Sequence[Entry], known: set[tuple[str, ...]], dataset: str
) -> dict[str, list[Entry]]:
    folders: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        folder, slash, rest = entry.name.partition("/")
        if slash:
            folders[folder].append(replace(entry, name=rest))
    methods = {}
    for folder, label in _labels(list(folders), dataset).items():
        inner = _methods(folders[folder], known, dataset, [folder, label])
        for method, files in inner.items():
            parts = [label] if label and len(inner) == 1 else [label, method]
            name = "/".join(filter(None, parts))
            methods[folder if name in methods else name] = files
    return methods


def _labels(folders: list[str], dataset: str) -> dict[str, str]:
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


def without_dataset(folder: str, dataset: str) -> str:
    for cut in CUT.finditer(folder):
        if cut.start() and _is_dataset(folder[cut.end() :], dataset):
            return folder[: cut.start()]
    return folder


def _is_dataset(name: str, dataset: str) -> bool:
    """TNO stands for tno21 as well."""
    return bool(fold(name)) and fold(name) in (fold(dataset), fold(dataset).rstrip("0123456789"))
