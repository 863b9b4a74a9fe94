"""Carry out a protocol with whatever weights and images can be had."""

import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from fusionmetrics._support.downloads import cache_folder, fetch
from fusionmetrics._support.files import write_atomically
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.benchmark.protocols.model import Protocol, PublishedImages
from fusionmetrics.benchmark.runner import run
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.methods import Choice, resolve


@dataclass(frozen=True)
class Outcome:
    """The runs behind a paper's tables. Without JPEG in the protocol they are the same run."""

    protocol: Protocol
    lossless: Run
    #: Scored in the paper's way.
    scored: Run
    #: Why each entry that has no scores has none, by label.
    not_run: dict[str, str]


def carry_out(
    protocol: Protocol,
    folder: Path,
    *,
    limit: int | None = None,
    jobs: int | None = None,
    images: Path | None = None,
) -> Outcome:
    """Fuse and score into runs under `folder`. `images` stands in for a published archive."""
    entries = protocol.entries
    if images and all(isinstance(entry.source, str) for entry in entries.values()):
        raise InputError(f"{protocol.name} uses no published images. Leave --dlf-images out.")
    pairs = [pair.id for pair in open_dataset(protocol.dataset, limit=limit).pairs]
    choices: dict[str, Choice] = {}
    results: dict[str, Path] = {}
    not_run = {}
    for label, entry in entries.items():
        source = entry.source
        choice = resolve(source) if isinstance(source, str) else None
        try:
            if choice:
                choice.prepare()
                choices[label] = choice
            elif isinstance(source, PublishedImages):
                results[label] = images or _unpack(source, pairs, folder / "published" / label)
        except InputError as error:
            warnings.warn(f"{label} is not run. {error}", InputWarning, stacklevel=2)
            not_run[label] = f"the {'weights' if choice else 'images'} could not be downloaded"

    def run_into(name: str, choices: dict[str, Choice], jpeg: int | None) -> Run:
        return run(
            protocol.dataset,
            choices,
            results=results,
            profile=protocol.profile,
            out=folder / name,
            limit=limit,
            controls=False,
            jobs=jobs,
            jpeg=jpeg,
        )

    scored = lossless = run_into("lossless", choices, None)
    not_run |= _failed(lossless)
    if protocol.jpeg:
        # The stored images are scored again, so that nothing is fused twice.
        results |= {
            label: folder / "lossless" / lossless.methods[label].folder for label in choices
        }
        results = {label: path for label, path in results.items() if label not in not_run}
        scored = run_into("jpeg", {}, protocol.jpeg)
        scored = replace(scored, methods={label: lossless.methods[label] for label in results})
        not_run |= _failed(scored)
    return Outcome(protocol, lossless, scored, not_run)


def _failed(finished: Run) -> dict[str, str]:
    """A mean over fewer pairs than the other rows' would mislead, so such an entry has none."""
    counts = finished.scores.groupby("method")["pair"].nunique()
    total = len(finished.pairs)
    return {
        label: f"no result on {total - counts.get(label, 0)} of {total} pairs"
        for label in finished.methods
        if counts.get(label, 0) < total
    }


def _unpack(published: PublishedImages, pairs: Iterable[str], folder: Path) -> Path:
    archive = fetch(published.url, cache_folder("data") / published.file, sha256=published.sha256)
    with zipfile.ZipFile(archive) as members:
        for pair in pairs:
            write_atomically(
                folder / f"{pair}.png", members.read(published.member.format(int(pair)))
            )
    return folder
