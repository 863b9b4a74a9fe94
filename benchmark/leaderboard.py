"""The leaderboard of a run, and the pieces from which reports build their other tables."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.tables import Cell, Column, Table
from fusionmetrics.tables.model import Mark

#: A column, with its cell for each method.
MethodColumn = tuple[Column, Mapping[str, Cell]]

_FLAGS = {
    "stretched": "Output stretched: that alone raises EN and other metrics.",
    "lossy": "Scored from lossy files: JPEG compression alone moves scores.",
    "trained_on_these_pairs": "Trained on pairs of this dataset: its scores are optimistic.",
}
LEGEND = "↑ higher is better, ↓ lower. Mean rank is over the metrics; equal as printed is a tie."


def leaderboard(run: Run) -> Table:
    """Each method's mean of each metric, best first, with the controls in a block of their own."""
    ranking = Ranking(run)
    return leaderboard_of(ranking, [metric_column(ranking, key) for key in ranking.metrics])


def leaderboard_of(ranking: Ranking, columns: Sequence[MethodColumn]) -> Table:
    """The leaderboard with these `columns` between the names and the mean rank."""
    counts = {name: Cell(str(n), n) for name, n in ranking.pair_counts.items()}
    run = ranking.run
    zero = any(metric.direction == "zero" for metric in run.metrics.values())
    return method_table(
        [ranking],
        [*columns, rank_column(ranking), (Column("Pairs", numeric=True), counts)],
        title=f"Mean scores on {run.dataset}",
        legend=LEGEND + " →0: a mean nearer zero is better." * zero,
        notes=all_notes(ranking),
    )


def method_table(
    rankings: Sequence[Ranking],
    columns: Sequence[MethodColumn],
    *,
    title: str,
    legend: str = "",
    notes: Iterable[str] = (),
    only: Sequence[str] | None = None,
) -> Table:
    """One row for each method (or `only` those, in that order), in blocks, over the signature."""
    ranked = [name for ranking in rankings for name in ranking.ranked]
    incomplete = [name for r in rankings for name in r.incomplete if name not in ranked]
    controls = [name for ranking in rankings for name in ranking.controls]
    parts = {"": ranked, "Incomplete": incomplete, "Controls": controls}
    names: list[str] = []
    blocks = {}
    for heading, part in (parts if only is None else {"": list(only)}).items():
        if heading and part:
            blocks[len(names)] = heading
        names += dict.fromkeys(part)
    rows = [
        [_name_cell(name, rankings), *(cells.get(name, Cell("")) for _, cells in columns)]
        for name in names
    ]
    heads = [Column("Method"), *(column for column, _ in columns)]
    return Table(
        heads, rows, notes, title=title, legend=legend, facts=facts(*rankings), blocks=blocks
    )


def facts(*rankings: Ranking) -> dict[str, str]:
    """The pair count, data fingerprint and signature that stand under every table."""

    def told(fact: Mapping[str, str]) -> str:
        if len(set(fact.values())) > 1:
            return "; ".join(f"{dataset}: {text}" for dataset, text in fact.items())
        return next(iter(fact.values()))

    return {
        "Pairs": told({r.run.dataset: str(len(r.pairs)) for r in rankings}),
        "Data fingerprint": told({r.run.dataset: r.run.fingerprint[:12] for r in rankings}),
        "Signature": told({r.run.dataset: r.run.signature for r in rankings}),
    }


def all_notes(ranking: Ranking) -> list[str]:
    """What a reader of the means must know: controls that win, gaps, the run's notes, credit."""
    run = ranking.run
    beaten = defaultdict(list)
    for key, metric in run.metrics.items():
        if winners := ranking.winning_controls(key):
            beaten[", ".join(winners)].append(metric.label)
    wins = "; ".join(f"{', '.join(labels)} ({names})" for names, labels in beaten.items())
    warning = wins and f"A lead proves little where a control beats every method: {wins}."
    credit = run.credit and f"Data: {run.credit}"
    return [note for note in (warning, *ranking.notes, *run.notes, credit) if note]


def metric_column(ranking: Ranking, key: str, rivals: Sequence[str] | None = None) -> MethodColumn:
    """The means of a metric, with best and second marked among `rivals` (the ranked methods)."""
    merits = ranking.merits[key][ranking.comparable(key, rivals)]
    cells = _marked(ranking.means[key].to_dict(), ranking.digits[key], merits.to_dict())
    return Column(ranking.head(key), numeric=True), cells


def rank_column(ranking: Ranking) -> MethodColumn:
    ranks = ranking.mean_rank.to_dict()
    merits = {name: -round(rank, 2) for name, rank in ranks.items() if not math.isnan(rank)}
    return Column("Mean rank", numeric=True), _marked(ranks, 2, merits)


def remarks_on(method: MethodInfo) -> list[str]:
    """What must be said wherever a method's scores show. A colon ends the gist of each."""
    remarks = [text for flag, text in _FLAGS.items() if getattr(method, flag)]
    if note := method.note.rstrip("."):
        remarks.append(f"{note[0].upper()}{note[1:]}.")
    return remarks


def number_cell(value: float, digits: int) -> Cell:
    return Cell(number_text(value, digits), float(value))


def number_text(value: float, digits: int, sign: str = "") -> str:
    """A number with `digits` decimals; never "nan" or "-0.00"."""
    if math.isnan(value):
        return "n/a"
    return f"{value:{sign}z.{digits}f}".replace("inf", "∞")


def _marked(
    values: Mapping[str, float], digits: int, merits: Mapping[str, float]
) -> dict[str, Cell]:
    levels = sorted(set(merits.values()), reverse=True) if len(merits) > 1 else []
    marks: dict[float | None, Mark] = dict(zip(levels, get_args(Mark), strict=False))
    return {
        name: Cell(number_text(value, digits), value, marks.get(merits.get(name)))
        for name, value in values.items()
    }


def _name_cell(name: str, rankings: Sequence[Ranking]) -> Cell:
    runs = [ranking.run for ranking in rankings if name in ranking.run.methods]
    said = {run.dataset: remarks_on(run.methods[name]) for run in runs}
    remarks = [
        remark if all(remark in others for others in said.values()) else f"On {dataset}: {remark}"
        for dataset, own in said.items()
        for remark in own
    ]
    return Cell(name, remarks=tuple(dict.fromkeys(remarks)))
