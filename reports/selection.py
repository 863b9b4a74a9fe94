"""From the runs and choices that a user gives to one ranking for each dataset."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from fusionmetrics._support.names import fold, look_up
from fusionmetrics.benchmark.presentation import Presentation
from fusionmetrics.benchmark.ranking import Ranking, ReportedRow
from fusionmetrics.benchmark.storage.run_folder import Run, load_run
from fusionmetrics.errors import InputError
from fusionmetrics.reports import naming
from fusionmetrics.reports.bibliography import row_citations
from fusionmetrics.reports.merging import Renames, find_runs, merge_by_dataset
from fusionmetrics.reports.naming import find_method, find_metric
from fusionmetrics.reports.options import Assignments, as_list, assignments, one_of, reading
from fusionmetrics.reports.repeats import rows_of_repeats, with_repeats_joined
from fusionmetrics.reports.reported import read_reported
from fusionmetrics.reports.same_model import check_one_model_per_name

_OneRun: TypeAlias = "Run | Ranking | str | os.PathLike[str]"
#: A run, its folder, a folder of runs or what `compare` returns, or several of them.
Runs: TypeAlias = "_OneRun | Iterable[_OneRun]"

_MAX_DIGITS = 12


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The keywords of `compare_datasets`, which are the options of `fusionmetrics report`."""

    methods: Sequence[str] | None = None
    metrics: Sequence[str] | None = None
    controls: bool | None = None
    common_pairs: bool = False
    rename: Renames | None = None
    repeats: Assignments | None = None
    reported: str | os.PathLike[str] | None = None
    ours: str | None = None
    order: str | None = None
    mean_rank: bool | None = None
    digits: int | Assignments | None = None
    latex: Assignments | None = None
    cite: bool = True
    title: Assignments | None = None
    seed: int = 0


def compare(runs: Runs, **choices: Any) -> Ranking:
    """Merge runs on one dataset, for the tables and figures. `choices`: see `compare_datasets`."""
    rankings = compare_datasets(runs, **choices)
    if len(rankings) > 1:
        names = " and ".join(ranking.run.dataset for ranking in rankings)
        raise InputError(
            f"These runs are on different datasets ({names}), so they cannot be merged. "
            "Pass the runs of one, or set them side by side with datasets_table."
        )
    return rankings[0]


def compare_datasets(runs: Runs, **choices: Any) -> list[Ranking]:
    """One ranking for each dataset among `runs`.

    `methods` and `metrics` keep only those, in that order, and `controls` says whether the
    controls stay. `common_pairs` ranks all methods on the pairs that they share. `rename` maps
    old labels to new ones, `repeats` maps the name of a row to a pattern of the rows that it is
    the mean of, and `reported` is a CSV file of rows quoted from papers.

    `ours` is the row that stands out. With it the `order` is "given" and not "rank", and there
    are no controls and no `mean_rank`, unless they are asked for. `digits` sets the decimals,
    for all metrics or by metric. `latex` maps a row to its own LaTeX, `cite` says whether rows
    cite their papers, and `title` maps a dataset to its name in print. `seed` seeds the bootstrap.
    """
    chosen, given = Choices(**choices), opened(runs)
    if ready := [run for run in given if isinstance(run, Ranking)]:
        if chosen != Choices() or len(ready) < len(given):
            raise InputError(
                "What compare returns is final. Give the runs themselves, with all choices."
            )
        return ready
    if chosen.seed < 0:
        raise InputError(f"The seed is {chosen.seed}. Choose 0 or more.")
    stored = (run for run in given if isinstance(run, Run))
    merged = merge_by_dataset(stored, common_pairs=chosen.common_pairs, rename=chosen.rename)
    return _rankings(merged, chosen)


def opened(runs: Runs) -> list[Run | Ranking]:
    """With each folder replaced by the runs in it."""
    found: list[Run | Ranking] = []
    for run in as_given(runs):
        found += [run] if isinstance(run, Run | Ranking) else map(load_run, find_runs(run))
    return found


def as_given(runs: Runs) -> list[_OneRun]:
    given = [runs] if isinstance(runs, Run | Ranking | str | os.PathLike) else list(runs)
    if not given:
        raise InputError("There is no run to report on. Give the --out folder of a run.")
    return given


def _rankings(merged: list[Run], chosen: Choices) -> list[Ranking]:
    with reading("repeats"):
        repeats = rows_of_repeats(chosen.repeats, merged)
    joined = [with_repeats_joined(run, repeats) for run in merged]
    whole = [run for run, _ in joined]
    with reading("title"):
        titles = naming.dataset_titles(whole, assignments(chosen.title))
    with reading("reported"):
        file = Path(chosen.reported).expanduser() if chosen.reported else None
        reported = read_reported(file, whole, titles) if file else {}
    quoted = as_list(name for rows in reported.values() for name in rows)
    with reading("ours"):
        ours = find_method(chosen.ours, *whole) if chosen.ours else None
    with reading("methods"):
        rows = _rows(as_list(chosen.methods), whole, quoted, ours)
    with reading("metrics"):
        keys = [find_metric(name, *whole) for name in as_list(chosen.metrics)]
    with reading("digits"):
        digits = _digits(chosen.digits, whole)

    controls = ours is None if chosen.controls is None else chosen.controls
    behind = [label for name in rows for label in repeats.get(name, [name])]
    check_one_model_per_name(_narrowed(run, behind, [], controls=False) for run in merged)
    runs = [_narrowed(run, rows, keys, controls) for run in whole]
    shown = _presentation(chosen, runs, rows, quoted, ours)
    with reading("latex"):
        shown = replace(shown, latex=_latex(chosen.latex, whole, quoted))
    real = [name for run in whole for name, info in run.methods.items() if not info.control]

    def ranking(index: int, digits: Mapping[str, int]) -> Ranking:
        run = runs[index]
        own: Mapping[str, ReportedRow] = reported.get(run.dataset, {})
        return Ranking(
            run,
            all_methods=real,
            seed=chosen.seed,
            common_pairs=chosen.common_pairs,
            digits=digits,
            reported={name: own[name] for name in rows if name in own},
            repeats={name: it for name, it in joined[index][1].items() if name in rows},
            presentation=replace(
                shown, title=titles[run.dataset], source_names=naming.source_names(run)
            ),
        )

    # A metric has the same decimals on every dataset.
    first = [ranking(index, digits) for index in range(len(runs))]
    most = {key: max(it.digits.get(key, 0) for it in first) for key in shown.metric_labels}
    return [
        it if it.digits.items() <= most.items() else ranking(index, most)
        for index, it in enumerate(first)
    ]


def _rows(asked: list[str], runs: list[Run], quoted: list[str], ours: str | None) -> list[str]:
    """In the given order, with ours last. The quoted rows stay unless some are asked for."""
    rows = [_find_row(name, runs, quoted) for name in asked]
    rows = rows or [name for run in runs for name, it in run.methods.items() if not it.control]
    rows += quoted if set(quoted).isdisjoint(rows) else []
    return [name for name in as_list(rows) if name != ours] + as_list(ours)


def _find_row(name: str, runs: list[Run], quoted: list[str]) -> str:
    return look_up(name, naming.method_spellings(runs) | {it: it for it in quoted}, "method")


def _presentation(
    chosen: Choices, runs: list[Run], rows: list[str], quoted: list[str], ours: str | None
) -> Presentation:
    order = one_of(chosen.order or ("given" if ours else "rank"), ("rank", "given"), "order")
    cited = row_citations(runs, quoted) if chosen.cite else {}
    return Presentation(
        labels=naming.method_labels(runs),
        metric_labels=naming.metric_labels(runs),
        cites={name: source.key for name, source in cited.items()},
        cite=chosen.cite,
        ours=ours,
        order=rows if order == "given" else None,
        mean_rank=order == "rank" if chosen.mean_rank is None else chosen.mean_rank,
    )


def _latex(given: Assignments | None, runs: list[Run], quoted: list[str]) -> dict[str, str]:
    known = set(map(fold, [*naming.method_spellings(runs), *quoted]))
    codes = assignments(given, lambda name, _: fold(name) in known)
    return {_find_row(name, runs, quoted): code for name, code in codes.items()}


def _digits(given: int | Assignments | None, runs: list[Run]) -> dict[str, int]:
    """The decimals that were asked for. A bare number, or that of "all", is for every metric."""
    if not isinstance(given, Mapping):
        texts = as_list(str(given) if isinstance(given, int) else given)
        parts = (part for text in texts for part in text.split(","))
        given = [part if "=" in part else f"all={part}" for part in parts]
    asked = assignments(given)
    for text in asked.values():
        if not text.isdecimal() or int(text) > _MAX_DIGITS:
            raise InputError(f"Cannot print {text} decimals. Choose from 0 to {_MAX_DIGITS}.")
    every = asked.pop("all", None)
    digits = {key: int(every) for run in runs for key in run.metrics} if every else {}
    return digits | {find_metric(name, *runs): int(text) for name, text in asked.items()}


def _narrowed(run: Run, methods: list[str], metrics: list[str], controls: bool) -> Run:
    kept = {
        name: info
        for name, info in run.methods.items()
        if name in methods or (controls and info.control)
    }
    if len(kept) == len(run.methods) and not metrics:
        return run
    hidden = [
        re.compile(rf"(^|[ (]){re.escape(it)}([ ,.:;)]|$)") for it in run.methods.keys() - kept
    ]
    return replace(
        run,
        methods=kept,
        metrics={key: run.metrics[key] for key in metrics or run.metrics if key in run.metrics},
        failures=[failure for failure in run.failures if failure.method in kept],
        notes=[note for note in run.notes if not any(it.search(note) for it in hidden)],
    )
