"""From the store to a `Run`, in an order that does not depend on how the work went."""

import platform
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any

from fusionmetrics._support.names import name_list, pair_list
from fusionmetrics.benchmark.leaderboard import leaderboard
from fusionmetrics.benchmark.plan import Plan
from fusionmetrics.benchmark.storage.run_folder import Failure, Run
from fusionmetrics.benchmark.storage.score_files import SCORE_COLUMNS, TIME_COLUMNS, frame
from fusionmetrics.benchmark.store import Store
from fusionmetrics.benchmark.workers.messages import Failed
from fusionmetrics.version import VERSION

_LIBRARIES = ("numpy", "scipy", "numba", "pillow", "torch")
_MOST_REMARKS = 30


def summarise(plan: Plan, store: Store, failed: list[Failed], options: Mapping[str, Any]) -> Run:
    reasons = {(each.label, each.pair): each.reason for each in failed}
    for label, results in plan.results.items():
        missing = plan.pairs.keys() - results.keys()
        reasons |= {(label, pair): "its result file is missing" for pair in missing}
    cells = [(label, pair) for label in plan.methods for pair in plan.pairs]
    name, remarks, times = plan.dataset.name, _Remarks(), []

    def scores() -> Iterator[tuple[Any, ...]]:
        for label, pair in cells:
            if (label, pair) in reasons:
                continue
            entry = store.entry(plan.place(pair, label).path)
            if entry.seconds is not None:
                times.append((name, label, pair, entry.seconds))
            for note in entry.notes:
                remarks.add(note, label, pair)
            for metric, key in plan.metric_keys.items():
                value, reason = entry.scores[key]
                if reason:
                    undefined = f"{plan.metrics[metric].label} is undefined (NaN): {reason}"
                    remarks.add(undefined.rstrip(".") + ".", label, pair)
                yield name, label, pair, metric, value

    all_scores = frame(SCORE_COLUMNS, scores())
    return Run(
        folder=store.folder,
        dataset=name,
        fingerprint=plan.fingerprint,
        signature=plan.signature,
        credit=plan.dataset.credit,
        methods=plan.methods,
        metrics=plan.metrics,
        pairs=plan.pairs,
        failures=[Failure(*cell, reasons[cell]) for cell in cells if cell in reasons],
        notes=[*plan.notes, *remarks.sentences()],
        options=dict(options),
        versions=dict(_versions()),
        identity=plan.identity,
        scores=all_scores,
        times=frame(TIME_COLUMNS, times),
    )


def published_files(finished: Run) -> dict[str, bytes]:
    table = leaderboard(finished)
    boards = {"leaderboard.md": table.render("markdown"), "leaderboard.csv": table.render("csv")}
    encoded = {name: text.encode(errors="backslashreplace") for name, text in boards.items()}
    return encoded | finished.files()


@cache
def _versions() -> dict[str, str]:
    libraries = {library: version(library) for library in _LIBRARIES}
    return {"fusionmetrics": VERSION, "python": platform.python_version(), **libraries}


class _Remarks:
    """What was said about single cells, gathered so that each thing is said once."""

    def __init__(self) -> None:
        self._cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    def add(self, text: str, label: str, pair: str) -> None:
        self._cells[text][label].append(pair)

    def sentences(self) -> list[str]:
        said = [f"For {_where(cells)}: {text}" for text, cells in self._cells.items()]
        if (more := len(said) - _MOST_REMARKS) > 1:
            return [*said[:_MOST_REMARKS], f"There are {more} more remarks on single results."]
        return said


def _where(cells: Mapping[str, list[str]]) -> str:
    labels = defaultdict(list)
    for label, pairs in cells.items():
        labels[tuple(pairs)].append(label)
    return "; ".join(f"{name_list(each)} on {pair_list(pairs)}" for pairs, each in labels.items())
