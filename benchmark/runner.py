"""`run`: from a dataset and some methods to a run folder."""

import logging
import math
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.names import distinct_names, name_list
from fusionmetrics._support.written_files import writing_into
from fusionmetrics.benchmark.asked import Specs, for_dataset, read_specs
from fusionmetrics.benchmark.downstream.storage import renew_task_table
from fusionmetrics.benchmark.inputs import Inputs, PathLike, ResultFolders, result_folders
from fusionmetrics.benchmark.leaderboard import leaderboard
from fusionmetrics.benchmark.method_groups import default_methods
from fusionmetrics.benchmark.pairing import ReadOptions, check_results_belong
from fusionmetrics.benchmark.pipeline import Pipeline, Workers
from fusionmetrics.benchmark.plan import Plan
from fusionmetrics.benchmark.remarks import warn_of
from fusionmetrics.benchmark.rows import MethodRow, line_up, method_rows
from fusionmetrics.benchmark.storage.publishing import check_folder, last_run
from fusionmetrics.benchmark.storage.run_folder import FUSED, Run, read_record
from fusionmetrics.benchmark.summary import summarise
from fusionmetrics.benchmark.workers.messages import Failed
from fusionmetrics.errors import InputError
from fusionmetrics.images import MAX_PIXELS, DataRange, Window
from fusionmetrics.methods.registry import check_number_of_sources
from fusionmetrics.methods.tasks import task_named
from fusionmetrics.profiles import MetricNames, Profile, select

_log = logging.getLogger("fusionmetrics")


def run(
    dataset: PathLike | None = None,
    methods: Specs | None = None,
    *,
    results: ResultFolders | None = None,
    metrics: MetricNames | None = None,
    profile: str | Profile | None = None,
    out: PathLike | None = None,
    add: bool = False,
    force: bool = False,
    name: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    task: str | None = None,
    controls: bool | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    data_range: DataRange = None,
    window: Window = None,
    fit: str | None = None,
    max_pixels: int = MAX_PIXELS,
    jpeg: int | None = None,
    trust_results: bool = False,
    then: Callable[[Run], object] | None = None,
) -> Run:
    """Fuse and score every pair of a dataset with every method, and write a run folder.

    Only work that the folder lacks is done. A method that fails costs its own cells, which are
    listed in the `failures` of the result.

    Parameters
    ----------
    dataset
        A public dataset's name, a folder or a manifest; by default "demo". `split` and `limit`
        choose its pairs, and `name` is what the tables call it.
    methods
        Ids such as "dwt[levels=3]", "file.py:function", or callables; as a mapping, by label.
        "classical" and "learned" stand for all of that kind that suit the dataset's task. With
        neither these nor `results`: every method that needs no download.
    task
        The dataset's kind of fusion, such as "medical", if it does not say so itself. It also
        chooses the weights of a method that has a file for each kind.
    results
        Folders of fused images, as `{label: folder}`. They are refused if they plainly show
        other scenes than their sources, unless `trust_results` is set.
    metrics, profile, data_range
        As for `fusionmetrics.score`.
    out
        The run folder, by default `runs/DATASET`. It must be new, empty or an earlier run's.
    add
        Keep the folder's other rows. The dataset, the metrics and the way of reading are then
        the folder's, unless they are given.
    force
        Fuse again with your own methods without checking their stored results, and replace files
        of the run that have been edited.
    controls
        Whether to add the yardsticks, such as the plain average, which take no rank. By default
        they are added, unless `add` keeps the rows of an earlier run.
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
        Called with the finished run. The command line passes
        `fusionmetrics.reports.draw_run_figures`.
    """
    _check_numbers(jobs, timeout, jpeg)
    select(metrics, profile)  # A wrong name is refused before any download.
    folders = result_folders(results)
    asked = read_specs(() if methods is None else methods)
    inputs = Inputs(
        dataset, split, limit, folders, ReadOptions(data_range, window, fit, max_pixels)
    )
    if add and out is None:
        out, name = _default_folder(inputs, name or inputs.sources().name)
    kept = last_run(Path(out).expanduser().absolute()) if add and out is not None else None
    if kept:
        inputs, name = inputs.completed_from(kept.options), name or kept.dataset
        jpeg, task = jpeg or kept.options.get("jpeg"), task or kept.task

    pairs, found = inputs.open()
    chosen = select(metrics, profile, pairs.has_truth)
    if kept and not (metrics or profile):
        chosen = _profile_of(kept)
    pairs.check_truth(chosen)
    if task:
        pairs = replace(pairs, task=task_named(task))
    if methods is None and not (folders or add):
        asked = read_specs(default_methods(pairs))
    if not trust_results:
        check_results_belong(pairs, found)
    name = name or pairs.name
    if out is None:
        out, name = _default_folder(inputs, name)
    folder = Path(out).expanduser().absolute()
    check_folder(folder)
    with ExitStack() as pools:
        given = method_rows(for_dataset(asked, pairs), timeout, pools)
        rows = line_up(given, found, not kept if controls is None else controls, kept)
        plan = Plan(pairs, name, rows, chosen, jpeg and int(jpeg))
        _check_plan(plan, folder, kept)
        warn_of(plan.notes)
        options = inputs.record() | {"jpeg": plan.jpeg, "settled": pairs.settings}
        finished, failed = _carry_out(
            plan, folder, Workers(jobs, timeout, scheduler), force, options
        )
    if then:
        then(finished)
    warn_of(finished.notes[len(plan.notes) :])
    _report_failures(finished, failed)
    return finished


def _carry_out(
    plan: Plan, folder: Path, workers: Workers, force: bool, options: dict[str, Any]
) -> tuple[Run, list[Failed]]:
    before = (read_record(folder) or {}).get("methods", {})
    try:
        with writing_into(folder, "run", force) as files:
            pipeline = Pipeline(plan, files, workers)
            pipeline.run()
            finished = summarise(pipeline, options)
            boards = leaderboard(finished).files("leaderboard", "markdown", "csv")
            pipeline.publisher.publish(boards | finished.files())
            renew_task_table(files, finished)
    except KeyboardInterrupt:
        _log.warning("Interrupted. Finished work is kept: run again to go on.")
        raise
    if left := [label for label in before if label not in plan.rows]:
        warn_of([f"These rows left the table: {name_list(left)}. To keep rows, give --add."])
    return finished, list(pipeline.failures.values())


def _default_folder(inputs: Inputs, name: str) -> tuple[Path, str]:
    """`runs/NAME` and that name, which is made longer if another dataset has taken it."""

    def folder(name: str) -> Path:
        return Path("runs", *file_names([name]).values())

    with suppress(KeyError, TypeError):
        other = read_record(folder(name))["options"]["dataset"]  # type: ignore[index]
        if other != inputs.place and Path(other).exists():
            name = distinct_names([inputs.place, other])[0]
    return folder(name), name


def _profile_of(kept: Run) -> Profile:
    signed = kept.signed
    return replace(select(list(kept.metrics)), name=signed["profile"], colour=signed["colour"])


def _check_numbers(jobs: Any, timeout: Any, jpeg: Any) -> None:
    if jobs is not None and not (isinstance(jobs, Integral) and int(jobs) >= 1):
        raise InputError(f"jobs is {jobs!r}. Give a whole number of workers, 1 or more.")
    if timeout is not None and not (isinstance(timeout, Real) and 0 < float(timeout) < math.inf):
        raise InputError(f"timeout is {timeout!r}. Give a number of seconds above 0.")
    if jpeg is not None and (jpeg is True or jpeg not in range(1, 101)):
        raise InputError(f"jpeg is {jpeg!r}. Give a quality from 1 to 100, such as 75.")


def _check_plan(plan: Plan, folder: Path, kept: Run | None) -> None:
    if kept and kept.fingerprint != plan.fingerprint:
        raise InputError(
            f"--add cannot keep the rows of {folder}: they were made on other pairs or images. "
            "Give the same --dataset, --split and --limit, or name every method without --add."
        )
    for row in plan.rows.values():
        if isinstance(row, MethodRow):
            takes_stacks = row.description.record["stacks"]
            check_number_of_sources(row.label, takes_stacks, plan.dataset.most_sources)
    # A run tidies its own `fused` folder, so it cannot also read from there.
    groups = [plan.inputs(), *(results.values() for results in plan.results.values())]
    fused = (folder / FUSED).resolve()
    for parent in {file.image.path.parent for group in groups for file in group}:
        if parent.resolve().is_relative_to(fused):
            raise InputError(f"{parent} lies inside this run's own folder. Give another --out.")


def _report_failures(finished: Run, failed: list[Failed]) -> None:
    if unreadable := sorted({each.reason for each in failed if each.bad_input}):
        more = f" The same goes for {len(unreadable) - 3} more." if len(unreadable) > 3 else ""
        raise InputError(
            f"{' '.join(unreadable[:3])}{more} The other results are in {finished.folder}."
        )
    if finished.failures:
        method, pair, reason = finished.failures[0]
        total = len(finished.methods) * len(finished.pairs)
        first = f"{method} on pair {pair}: {reason.rstrip('.')}"
        record = finished.folder / "run.json"
        count = f"{len(finished.failures)} of {total} results"
        warn_of([f"{count} failed, the first being {first}. All are listed in {record}."])
