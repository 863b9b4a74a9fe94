"""Which runs are on one dataset, and what each dataset is called."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from fusionmetrics._support.names import distinct_names
from fusionmetrics.benchmark.storage.run_folder import Run


def grouped_by_dataset(runs: Iterable[Run]) -> list[list[Run]]:
    """The datasets, and the runs on each, in the order given."""
    runs = list(runs)
    groups: list[list[Run]] = []
    for run in runs:
        # A run may link two groups: it has the content of one and the place of the other.
        linked = [group for group in groups if any(_same_dataset(run, it) for it in group)]
        groups = [group for group in groups if group not in linked]
        groups.append(sorted([run, *(it for group in linked for it in group)], key=runs.index))
    return sorted(groups, key=lambda group: runs.index(group[0]))


def with_distinct_names(runs: Sequence[Run]) -> list[Run]:
    """Datasets that share a name, such as `test`, are told apart by folder, split or content."""
    names = [run.dataset for run in runs]
    by_folder = distinct_names(list(map(_place, runs)))
    by_split = [
        f"{name}-{split}" if (split := run.options.get("split")) else name
        for name, run in zip(by_folder, runs, strict=True)
    ]
    by_content = [f"{run.dataset}-{run.fingerprint[:6]}" for run in runs]
    for longer in (by_folder, by_split, by_content):
        uses = Counter(names)
        names = [new if uses[name] > 1 else name for name, new in zip(names, longer, strict=True)]
    titles = Counter(run.title for run in runs)
    return [
        _called(run, name, run.title if titles[run.title] == 1 else "")
        for run, name in zip(runs, names, strict=True)
    ]


def _same_dataset(one: Run, other: Run) -> bool:
    if one.fingerprint == other.fingerprint:
        return True
    both = one.pairs.keys() & other.pairs.keys()
    unchanged = [one.pairs[pair].digest == other.pairs[pair].digest for pair in both]
    if _place(one) == _place(other):  # Its images may have changed, but two splits stay apart.
        same_split = one.options.get("split") == other.options.get("split")
        return any(unchanged) or (same_split and bool(both))
    # It has moved, and has grown or shrunk since.
    return one.dataset == other.dataset and bool(both) and all(unchanged)


def _place(run: Run) -> str:
    """The dataset's folder or manifest, or the name of a built-in one."""
    place = Path(run.options.get("dataset", run.dataset))
    return str(place.resolve() if place.is_absolute() else place)


def _called(run: Run, name: str, title: str) -> Run:
    if (name, title) == (run.dataset, run.title):
        return run
    scores, times = (table.assign(dataset=name) for table in (run.scores, run.times))
    return replace(run, dataset=name, title=title, scores=scores, times=times)
