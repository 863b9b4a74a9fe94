"""Fused images made elsewhere, matched to a dataset's pairs."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fusionmetrics._support.names import fold, listed
from fusionmetrics.benchmark.pairing.building import slice_id
from fusionmetrics.benchmark.pairing.listing import is_single, list_entries, open_volume, own_name
from fusionmetrics.benchmark.pairing.manifests import manifest_at, result_entries
from fusionmetrics.benchmark.pairing.naming import Entry, Markers, match, two_candidates
from fusionmetrics.benchmark.pairing.pairs import Dataset, Pair, ReadOptions, Results
from fusionmetrics.benchmark.pairing.result_layouts import by_method, without_dataset
from fusionmetrics.benchmark.pairing.settling import (
    fit_notes,
    fitted,
    refuse_unequal,
    settle,
    window_notes,
)
from fusionmetrics.errors import InputError
from fusionmetrics.images.grids import check_grids


def find_results(
    folder: str | os.PathLike[str], dataset: Dataset, options: ReadOptions, label: str | None = None
) -> list[Results]:
    """The results of each method in a folder, a manifest or, for one pair or volume, a file.

    `label` names the method where there is one. Among several it picks the one of that name;
    otherwise they keep their own names. With `fit="crop"`, pass all results to `crop_alike` next.
    """
    path = Path(folder).expanduser()
    wanted = _wanted(dataset)
    own_names = [own_name(path), label or ""]
    methods = _candidates(path, dataset, wanted, own_names)
    if picked := [method for method in methods if label and fold(method) == fold(label) != ""]:
        methods = {picked[0]: methods[picked[0]]}
    found = []
    for method, entries in methods.items():
        name = label if label and len(methods) == 1 else method
        name = name or without_dataset(own_name(path), dataset.name)
        partners = _match(entries, wanted, dataset, [*own_names, method])
        found.append(_results(name, partners, entries, wanted, dataset, options))
    if not any(results.images for results in found):
        raise InputError(
            f"No image in {path} is named after a pair ({listed(wanted, 3)}). Name the results "
            "ID.png, METHOD/ID.png or ID_METHOD.png, or list them in a manifest.csv with the "
            "columns pair and fused."
        )
    return [results for results in found if results.images]


def crop_alike(dataset: Dataset, found: Sequence[Results]) -> tuple[Dataset, list[Results]]:
    """With `fit="crop"`, cut each pair and all its results to the part that they share."""
    if dataset.settings.get("fit") != "crop":
        return dataset, list(found)
    pairs, sizes, newly_cut = [], {}, {}
    for pair in dataset.pairs:
        images = [pair.a, *(r.images[pair.id] for r in found if pair.id in r.images)]
        size = sizes[pair.id] = min(i.size[0] for i in images), min(i.size[1] for i in images)
        pairs.append(replace(pair, a=fitted(pair.a, "crop", size), b=fitted(pair.b, "crop", size)))
        if size != pair.a.size:
            newly_cut[pair.id] = pairs[-1].a
    cropped = []
    for results in found:
        cut = {name: fitted(image, "crop", sizes[name]) for name, image in results.images.items()}
        notes = (*results.notes, *fit_notes(cut, f"the results of {results.label}"))
        cropped.append(replace(results, images=cut, notes=notes))
    notes = (*dataset.notes, *fit_notes(newly_cut, "both sources"))
    return replace(dataset, pairs=tuple(pairs), notes=notes), cropped


def _wanted(dataset: Dataset) -> dict[str, list[Pair]]:
    """What a result may be named after: a pair, or a volume with all its slices."""
    wanted = defaultdict(list)
    for pair in dataset.pairs:
        for name in filter(None, (pair.volume, pair.id)):
            wanted[name].append(pair)
    return dict(wanted)


def _candidates(
    path: Path, dataset: Dataset, wanted: dict[str, list[Pair]], own_names: list[str]
) -> dict[str, list[Entry]]:
    single = is_single(path)
    if manifest := manifest_at(path):
        return result_entries(manifest)
    if single:
        whole = {pair.volume or pair.id for pair in dataset.pairs}
        if len(whole) > 1:
            raise InputError(
                f"{path} is one image or volume, but the sources are {len(whole)}. "
                "Give a folder with a result for each."
            )
        return {"": [Entry(whole.pop(), path)]}
    splits = {pair.split for pair in dataset.pairs}
    entries = [
        replace(entry, split="", name=both if both in wanted else entry.name)
        for entry in list_entries(path)
        for both in [f"{entry.split}/{entry.name}"]
        if not entry.split or splits & {entry.split, ""}
    ]
    return by_method(entries, dataset.known_ids | wanted.keys(), dataset.name, own_names)


def _match(
    entries: list[Entry], wanted: dict[str, list[Pair]], dataset: Dataset, own_names: list[str]
) -> dict[str, Entry]:
    known = dataset.known_ids | wanted.keys()
    zeroth = {slice_id(pair.volume, 0) for pair in dataset.pairs if pair.volume} - known
    ids = [Entry(name, Path(name)) for name in sorted(known | zeroth)]
    markers = Markers([entry.name for entry in entries], own_names)
    partners = match(ids, entries, Markers([]), markers, left_are_ids=True)
    for name, entry in partners.items():
        if name.name in zeroth:
            raise InputError(
                f"{entry.path} numbers slices from 0, but they count from 1, so every result "
                "would meet the wrong slice. Renumber the files, or give the result as a volume."
            )
    return {name.name: entry for name, entry in partners.items()}


def _results(
    label: str,
    partners: dict[str, Entry],
    entries: list[Entry],
    wanted: dict[str, list[Pair]],
    dataset: Dataset,
    options: ReadOptions,
) -> Results:
    volumes = {
        name: open_volume(partners[name].path, options.max_pixels)
        for name in wanted
        if name in partners
    }
    for name, planes in volumes.items():
        first, count = wanted[name][0], len(wanted[name])
        if first.volume == name and count < first.slices == len(planes):
            planes = planes[:count]  # the dataset was limited to its first pairs
            volumes[name] = planes
        check_grids(first.a.path, [p.a.plane for p in wanted[name]], partners[name].path, planes)
    if not options.fit:
        refuse_unequal([(planes[0], wanted[name][0].a) for name, planes in volumes.items()])
    settled = settle(volumes, "fused", options)
    images = {}
    for name, slices in settled.images.items():
        for pair, image in zip(wanted[name], slices, strict=True):
            if pair.id in images:
                raise two_candidates([partners[pair.id], partners[pair.volume or name]])
            resize = options.fit == "resize"
            images[pair.id] = fitted(image, "resize", pair.a.size) if resize else image

    whose = f"the results of {label}"
    used = set(partners.values())
    missing = tuple(pair.id for pair in dataset.pairs if pair.id not in images)
    surplus = tuple(entry.path.name for entry in entries if entry not in used)
    notes = window_notes(settled.windows, whose) + fit_notes(images, whose)
    if missing:
        notes.append(
            f"The results of {label} are missing for {len(missing)} of {len(dataset.pairs)} "
            f"pairs: {listed(missing)}."
        )
    if surplus:
        notes.append(f"Surplus files of {label} match no pair and are left out: {listed(surplus)}.")
    in_order = {pair.id: images[pair.id] for pair in dataset.pairs if pair.id in images}
    return Results(label, in_order, missing, surplus, tuple(notes))
