"""`run`: from a dataset and some methods to a run folder."""

import math
import warnings
from collections.abc import Callable, Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.hashes import digest
from fusionmetrics.benchmark.computing import compute
from fusionmetrics.benchmark.entrants import Specs, choose, default_methods, line_up
from fusionmetrics.benchmark.inputs import Inputs, PathLike, ResultFolders, result_folders
from fusionmetrics.benchmark.output import FUSED, Output, check_folder, claim
from fusionmetrics.benchmark.pairing import ReadOptions
from fusionmetrics.benchmark.plan import Plan
from fusionmetrics.benchmark.storage.run_folder import Run, load_run, read_record
from fusionmetrics.benchmark.summary import published_files, summarise
from fusionmetrics.benchmark.workers.messages import Failed
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import MAX_PIXELS, DataRange
from fusionmetrics.images.windows import Window
from fusionmetrics.profiles import MetricNames, Profile, select


def run(
    dataset: PathLike = "demo",
    methods: Specs | None = None,
    *,
    results: ResultFolders | None = None,
    metrics: MetricNames | None = None,
    profile: str | Profile | None = None,
    out: PathLike | None = None,
    split: str | None = None,
    limit: int | None = None,
    controls: bool = True,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    data_range: DataRange = None,
    window: Window = None,
    fit: str | None = None,
    max_pixels: int = MAX_PIXELS,
    jpeg: int | None = None,
    then: Callable[[Run], object] | None = None,
) -> Run:
    """Fuse and score every pair of a dataset with every method, and write a run folder.

    Only work that the folder lacks is done. A method that fails costs its own cells, which are
    listed in the `failures` of the result.

    Parameters
    ----------
    dataset
        A public dataset's name, a folder or a manifest. `split` and `limit` choose its pairs.
    methods
        Ids such as "dwt[levels=3]", "file.py:function", or callables; as a mapping, by label.
        With neither these nor `results`: every method that needs no download.
    results
        Folders of fused images, as `{label: folder}`.
    metrics, profile, data_range
        As for `fusionmetrics.score`.
    out
        The run folder, by default `runs/DATASET`. It must be new, empty or an earlier run's.
    controls
        Whether to add the yardsticks, such as the plain average, which take no rank.
    jobs
        How many worker processes, of one thread each. The default is one for each core.
    timeout
        Seconds after which one call of a method is ended and counts as failed.
    scheduler
        The address of a Dask scheduler, whose workers then do the work, at most `jobs` at once.
    window, fit, max_pixels
        How files are read: see `ReadOptions`.
    jpeg
        Score each result after a JPEG round trip at this quality. It is still stored losslessly.
    then
        Called with the finished run before any other can use the folder. The command line passes
        `fusionmetrics.reports.draw_run_figures`.
    """
    _check_numbers(jobs, timeout, jpeg)
    chosen_profile = select(metrics, profile)
    folders = result_folders(results)
    choices = choose(([] if folders else default_methods()) if methods is None else methods)
    reading = ReadOptions(data_range, window, fit, max_pixels)
    inputs = Inputs(dataset, split, limit, folders, reading)
    pairs, found = inputs.open()
    (name,) = file_names([pairs.name]).values()
    folder = (Path("runs", name) if out is None else Path(out).expanduser()).absolute()
    check_folder(folder)
    plan = Plan(pairs, line_up(choices, found, controls), chosen_profile, jpeg and int(jpeg))
    _check_apart(plan, folder)

    _warn(plan.notes)
    options = inputs.record() | {"jpeg": plan.jpeg, "settled": pairs.settings}
    workers = {"jobs": jobs, "timeout": timeout, "scheduler": scheduler}
    with claim(folder) as output:
        finished, failed = _bring_up_to_date(output, plan, options, workers)
        if then:
            then(finished)
    _warn(finished.notes[len(plan.notes) :])
    _report_failures(finished, failed)
    return finished


def _bring_up_to_date(
    output: Output, plan: Plan, options: dict[str, Any], workers: dict[str, Any]
) -> tuple[Run, list[Failed]]:
    store = output.store

    def images() -> dict[str, str]:
        """The hash of each image that is in its place and up to date."""
        return {at.path: found for at in plan.places() if (found := store.intact(at.path, at.key))}

    def tables_key(images: dict[str, str]) -> str:
        return digest(plan.identity, plan.notes, options, list(images.values()))

    stored = images()
    if output.is_published(tables_key(stored)) and not (done := load_run(output.folder)).failures:
        return done, []

    if (read_record(output.folder) or {}).get("identity") != plan.identity:
        output.clear_tables()
    output.clear_images(current=stored)
    for place in plan.places():
        if place.path not in stored:
            store.restore(place.path, place.key)
    failed = compute(plan, store, images(), **workers)
    finished = summarise(plan, store, failed, options)
    output.publish(tables_key(images()), published_files(finished))
    return finished, failed


def _check_numbers(jobs: Any, timeout: Any, jpeg: Any) -> None:
    if jobs is not None and not (isinstance(jobs, Integral) and int(jobs) >= 1):
        raise InputError(f"jobs is {jobs!r}. Give a whole number of workers, 1 or more.")
    if timeout is not None and not (isinstance(timeout, Real) and 0 < float(timeout) < math.inf):
        raise InputError(f"timeout is {timeout!r}. Give a number of seconds above 0.")
    if jpeg is not None and (jpeg is True or jpeg not in range(1, 101)):
        raise InputError(f"jpeg is {jpeg!r}. Give a quality from 1 to 100, such as 75.")


def _check_apart(plan: Plan, folder: Path) -> None:
    """A run tidies its own `fused` folder, so it cannot also read from there."""
    groups = [*plan.sources.values(), *(results.values() for results in plan.results.values())]
    fused = (folder / FUSED).resolve()
    for parent in {file.image.path.parent for group in groups for file in group}:
        if parent.resolve().is_relative_to(fused):
            raise InputError(f"{parent} lies inside this run's own folder. Give another --out.")


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, InputWarning, stacklevel=3)


def _report_failures(finished: Run, failed: list[Failed]) -> None:
    if unreadable := sorted({each.reason for each in failed if each.bad_input}):
        more = f" The same goes for {len(unreadable) - 3} more." if len(unreadable) > 3 else ""
        raise InputError(
            f"{' '.join(unreadable[:3])}{more} The other results are in {finished.folder}."
        )
    if finished.failures:
        method, pair, reason = finished.failures[0]
        total = len(finished.methods) * len(finished.pairs)
        warnings.warn(
            f"{len(finished.failures)} of {total} results failed, the first being {method} on "
            f"pair {pair}: {reason.rstrip('.')}. All are listed in {finished.folder / 'run.json'}.",
            InputWarning,
            stacklevel=3,
        )
