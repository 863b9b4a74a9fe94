"""Fused images made elsewhere, matched to a dataset's pairs."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fusionmetrics._support.names import fold, listed
from fusionmetrics.benchmark.pairing.listing import is_single, list_files, open_volume, own_name
from fusionmetrics.benchmark.pairing.manifests import manifest_at, result_files
from fusionmetrics.benchmark.pairing.matching import Matches, match, refuse_clashes
from fusionmetrics.benchmark.pairing.names import (
    LABEL_WORDS,
    TRUTH_WORDS,
    Markers,
    NamedFile,
    without_shared_ends,
    words,
)
from fusionmetrics.benchmark.pairing.pairs import Dataset, Pair, ReadOptions, Results
from fusionmetrics.benchmark.pairing.result_names import (
    ByMethod,
    DatasetNames,
    by_method,
    without_dataset,
)
from fusionmetrics.benchmark.pairing.rows import slice_id
from fusionmetrics.benchmark.pairing.settling import (
    fit_notes,
    fitted,
    fitted_pair,
    refuse_unequal,
    settle,
    shared_size,
    window_notes,
)
from fusionmetrics.benchmark.pairing.source_copies import copies_a_source
from fusionmetrics.errors import InputError
from fusionmetrics.images.medical.grids import check_grids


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
    methods, ids, notes = _candidates(path, dataset, wanted, own_names)
    if picked := [method for method in methods if label and fold(method) == fold(label) != ""]:
        methods, notes = {picked[0]: methods[picked[0]]}, []
    left_out = _truth_and_labels(methods, dataset) if len(methods) > 1 else []
    matches = {
        method: _match(files, ids, dataset, [*own_names, method])
        for method, files in methods.items()
        if method not in left_out
    }
    refuse_clashes(clash for each in matches.values() for clash in each.clashes)

    def results_of(method: str, name: str | None) -> Results:
        name = name or method or without_dataset(own_name(path), (dataset.name, dataset.title))
        partners = {ids[pair.name]: file for pair, file in matches[method].partners.items()}
        return _results(name, partners, methods[method], wanted, dataset, options)

    found = {m: results_of(m, label if len(matches) == 1 else None) for m in matches}
    found = {method: results for method, results in found.items() if results.images}
    if len(found) > 1:
        left_out += [method for method in found if copies_a_source(found[method], dataset)]
        found = {method: results for method, results in found.items() if method not in left_out}
        if len(found) == 1 and label:
            found = {method: results_of(method, label) for method in found}
    if left_out:
        notes.append(
            f"Left out, as copies of a source or as ground truth: {listed(left_out)}. "
            f"To score one all the same, ask for it by name: --results {left_out[0]}=DIR."
        )
    if not found:
        raise InputError(
            f"No result in {path} is named after a pair ({listed(wanted, 3)}). Name the results "
            "ID.png, METHOD/ID.png or ID_METHOD.png, or list them in a manifest.csv with the "
            f"columns pair and fused. {' '.join(notes)}".strip()
        )
    first, *others = found.values()
    return [replace(first, notes=(*notes, *first.notes)), *others]


def crop_alike(dataset: Dataset, found: Sequence[Results]) -> tuple[Dataset, list[Results]]:
    """With `fit="crop"`, cut each pair and all its results to the part that they share."""
    if dataset.settings.get("fit") != "crop":
        return dataset, list(found)
    pairs, sizes, newly_cut = [], {}, {}
    for pair in dataset.pairs:
        images = [pair.a, *(r.images[pair.id] for r in found if pair.id in r.images)]
        size = sizes[pair.id] = shared_size(images)
        pairs.append(fitted_pair(pair, "crop", size))
        if size != pair.a.size:
            newly_cut[pair.id] = pairs[-1].a
    cropped = []
    for results in found:
        cut = {name: fitted(image, "crop", sizes[name]) for name, image in results.images.items()}
        notes = (*results.notes, *fit_notes(cut, f"the results of {results.label}"))
        cropped.append(replace(results, images=cut, notes=notes))
    notes = (*dataset.notes, *fit_notes(newly_cut, "the sources"))
    return replace(dataset, pairs=tuple(pairs), notes=notes), cropped


def _wanted(dataset: Dataset) -> dict[str, list[Pair]]:
    """What a result may be named after: a pair, or a volume with all its slices."""
    wanted = defaultdict(list)
    for pair in dataset.pairs:
        for name in filter(None, (pair.volume, pair.id)):
            wanted[name].append(pair)
    return dict(wanted)


def _truth_and_labels(methods: ByMethod, dataset: Dataset) -> list[str]:
    """The folders or files that are no method's, by their name or as the dataset's own."""
    truth = {pair.truth.path.resolve() for pair in dataset.pairs if pair.truth}
    return [
        method
        for method, files in methods.items()
        if set() < set(words(method)) - {"ground"} <= TRUTH_WORDS | LABEL_WORDS
        or (truth and any(file.path.resolve() in truth for file in files))
    ]


def _candidates(
    path: Path, dataset: Dataset, wanted: dict[str, list[Pair]], own_names: list[str]
) -> tuple[ByMethod, dict[str, str], list[str]]:
    """Each method's files, each pair's id under the name that they have for it, and notes."""
    ids = {name: name for name in dataset.known_ids | wanted.keys()}
    single = is_single(path)
    if manifest := manifest_at(path):
        methods, notes = result_files(manifest)
        return methods, ids, notes
    if single:
        whole = {pair.volume or pair.id for pair in dataset.pairs}
        if len(whole) > 1:
            raise InputError(
                f"{path} is one image or volume, but the sources are {len(whole)}. "
                "Give a folder with a result for each."
            )
        return {"": [NamedFile(whole.pop(), path)]}, ids, []
    splits = {pair.split for pair in dataset.pairs}
    files = [
        replace(file, split="", name=both if both in wanted else file.name)
        for file in list_files(path)
        for both in [f"{file.split}/{file.name}"]
        if not file.split or splits & {file.split, ""}
    ]
    methods, ids = _by_full_or_short_ids(files, ids, (dataset.name, dataset.title), own_names)
    claimed = {file.path for own_files in methods.values() for file in own_files}
    unclaimed = (file for file in files if file.path not in claimed)
    others = dict.fromkeys(file.name.rpartition("/")[0] or file.path.name for file in unclaimed)
    note = f"Left out of {own_name(path)}, as no results for {dataset.name}: {listed(others, 10)}."
    return methods, ids, [note] if methods and others else []


def _by_full_or_short_ids(
    files: list[NamedFile], ids: dict[str, str], dataset: DatasetNames, own_names: list[str]
) -> tuple[ByMethod, dict[str, str]]:
    """As with lytro-01 and fused_01, the ids may share an end that the results lack."""
    if methods := by_method(files, ids, dataset, own_names):
        return methods, ids
    for whole_words in (True, False):
        short_ids = {short: name for name, short in without_shared_ends(ids, whole_words).items()}
        if not whole_words:
            names = without_shared_ends([file.name for file in files], whole_words)
            files = [replace(file, name=names[file.name]) for file in files]
        if methods := by_method(files, short_ids, dataset, own_names):
            return methods, short_ids
    return {}, ids


def _match(
    files: list[NamedFile], ids: dict[str, str], dataset: Dataset, own_names: list[str]
) -> Matches:
    zeroth = {slice_id(pair.volume, 0) for pair in dataset.pairs if pair.volume} - ids.keys()
    pairs = [NamedFile(name, Path(name)) for name in sorted(ids.keys() | zeroth)]
    markers = Markers([file.name for file in files], own_names)
    matches = match(pairs, files, Markers([]), markers, left_are_ids=True)
    for pair, file in matches.partners.items():
        if pair.name in zeroth:
            raise InputError(
                f"{file.path} numbers slices from 0, but they count from 1, so every result "
                "would meet the wrong slice. Renumber the files, or give the result as a volume."
            )
    return matches


def _results(
    label: str,
    partners: dict[str, NamedFile],
    files: list[NamedFile],
    wanted: dict[str, list[Pair]],
    dataset: Dataset,
    options: ReadOptions,
) -> Results:
    volumes = {
        name: open_volume(partners[name].path, options.max_pixels)
        for name in wanted
        if name in partners
    }
    for name, slices in volumes.items():
        first, count = wanted[name][0], len(wanted[name])
        if first.volume == name and count < first.slices == len(slices):
            slices = slices[:count]  # the dataset was limited to its first pairs
            volumes[name] = slices
        check_grids(first.a.path, [p.a.stored for p in wanted[name]], partners[name].path, slices)
    if not options.fit:
        refuse_unequal([(slices[0], wanted[name][0].a) for name, slices in volumes.items()])
    settled = settle(volumes, "fused", dataset.roles, options)
    images = {}
    for name, settled_slices in settled.images.items():
        for pair, image in zip(wanted[name], settled_slices, strict=True):
            if pair.id in images:
                refuse_clashes([(partners[pair.id].path, partners[pair.volume or name].path)])
            resize = options.fit == "resize"
            images[pair.id] = fitted(image, "resize", pair.a.size) if resize else image

    whose = f"the results of {label}"
    used = set(partners.values())
    missing = tuple(pair.id for pair in dataset.pairs if pair.id not in images)
    surplus = tuple(file.path.name for file in files if file not in used)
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
