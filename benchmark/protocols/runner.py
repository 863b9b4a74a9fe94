"""Run a protocol with whatever weights and images can be had."""

import warnings
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from fusionmetrics._support.downloads import cache_folder, fetch
from fusionmetrics._support.written_files import writing_into
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.benchmark.protocols.declaration import Protocol, PublishedImages
from fusionmetrics.benchmark.runner import run
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.methods import Choice, resolve


@dataclass(frozen=True)
class ProtocolRuns:
    """The runs behind a paper's tables. Without JPEG in the protocol they are the same run."""

    protocol: Protocol
    lossless: Run
    #: Scored in the paper's way.
    scored: Run
    #: Why each of our rows that has no scores has none, by label.
    not_run: dict[str, str]


class NothingToRunError(InputError):
    """The pairs of an experiment cannot be had, or the weights of none of its rows."""


def run_protocol(
    protocol: Protocol,
    folder: Path,
    *,
    limit: int | None = None,
    jobs: int | None = None,
    images: Path | None = None,
    force: bool = False,
) -> ProtocolRuns:
    """Fuse and score into runs under `folder`. `images` stands in for a published archive.

    `force` allows replacing files there that were edited.
    """
    our_rows = protocol.our_rows
    if images and all(isinstance(our_row.source, str) for our_row in our_rows.values()):
        raise InputError(f"{protocol.name} uses no published images. Leave --dlf-images out.")
    try:
        pairs = [pair.id for pair in open_dataset(protocol.dataset, limit=limit).pairs]
    except InputError as error:
        raise NothingToRunError(str(error)) from error
    choices: dict[str, Choice] = {}
    results: dict[str, Path] = {}
    archives: dict[str, tuple[PublishedImages, Path]] = {}
    not_run = {}
    for label, our_row in our_rows.items():
        source = our_row.source
        choice = resolve(source) if isinstance(source, str) else None
        try:
            if choice:
                choice.prepare()
                choices[label] = choice
            elif isinstance(source, PublishedImages):
                if not images:
                    file = cache_folder("data") / source.file
                    archives[label] = source, fetch(source.url, file, sha256=source.sha256)
                results[label] = images or folder / "published" / label
        except InputError as error:
            warnings.warn(f"{label} is not run. {error}", InputWarning, stacklevel=2)
            not_run[label] = f"the {'weights' if choice else 'images'} could not be downloaded"
    if not (choices or results):
        raise NothingToRunError(
            f"No row can be run on {protocol.dataset}. The warnings say how to get the weights."
        )
    for label, (published, archive) in archives.items():
        _unpack(published, archive, pairs, results[label], force)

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
            # With JPEG, the images are those that the lossless run has made or checked.
            trust_results=jpeg is not None,
            force=force,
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
    return ProtocolRuns(protocol, lossless, scored, not_run)


def _failed(finished: Run) -> dict[str, str]:
    """A mean over fewer pairs than the other rows' would mislead, so such a row has none."""
    counts = finished.scores.groupby("method")["pair"].nunique()
    total = len(finished.pairs)
    return {
        label: f"no result on {total - counts.get(label, 0)} of {total} pairs"
        for label in finished.methods
        if counts.get(label, 0) < total
    }


def _unpack(
    published: PublishedImages, archive: Path, pairs: Iterable[str], folder: Path, force: bool
) -> None:
    with (
        writing_into(folder.parent, "reproduce", force) as files,
        zipfile.ZipFile(archive) as members,
    ):
        for pair in pairs:
            if not files.is_current(name := f"{folder.name}/{pair}.png", published.sha256):
                image = members.read(published.member.format(int(pair)))
                files.write(name, image, published.sha256)
