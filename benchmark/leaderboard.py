"""The leaderboard of a run, and the pieces from which reports build their other tables."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from fusionmetrics.benchmark.ranking import Standings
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
    standings = Standings(run)
    return leaderboard_of(standings, [metric_column(standings, key) for key in standings.metrics])


def leaderboard_of(standings: Standings, columns: Sequence[MethodColumn]) -> Table:
    """The leaderboard with these `columns` between the names and the mean rank."""
    counts = {name: Cell(str(n), n) for name, n in standings.pair_counts.items()}
    run = standings.run
    zero = any(metric.direction == "zero" for metric in run.metrics.values())
    return method_table(
        [standings],
        [*columns, rank_column(standings), (Column("Pairs", numeric=True), counts)],
        title=f"Mean scores on {run.dataset}",
        legend=LEGEND + " →0: a mean nearer zero is better." * zero,
        notes=all_notes(standings),
    )


def method_table(
    all_standings: Sequence[Standings],
    columns: Sequence[MethodColumn],
    *,
    title: str,
    legend: str = "",
    notes: Iterable[str] = (),
    only: Sequence[str] | None = None,
) -> Table:
    """One row for each method (or `only` those, in that order), in blocks, over the signature."""
    ranked = [name for standings in all_standings for name in standings.ranked]
    incomplete = [name for s in all_standings for name in s.incomplete if name not in ranked]
    controls = [name for standings in all_standings for name in standings.controls]
    parts = {"": ranked, "Incomplete": incomplete, "Controls": controls}
    names: list[str] = []
    blocks = {}
    for heading, part in (parts if only is None else {"": list(only)}).items():
        if heading and part:
            blocks[len(names)] = heading
        names += dict.fromkeys(part)
    rows = [
        [_name_cell(name, all_standings), *(cells.get(name, Cell("")) for _, cells in columns)]
        for name in names
    ]
    heads = [Column("Method"), *(column for column, _ in columns)]
    return Table(
        heads, rows, notes, title=title, legend=legend, facts=facts(*all_standings), blocks=blocks
    )


def facts(*all_standings: Standings) -> dict[str, str]:
    """The pair count and signature that stand under every table."""

    def told(fact: Mapping[str, str]) -> str:
        if len(set(fact.values())) > 1:
            return "; ".join(f"{dataset}: {text}" for dataset, text in fact.items())
        return next(iter(fact.values()))

    return {
        "Pairs": told({s.run.dataset: str(len(s.pairs)) for s in all_standings}),
        "Signature": told({s.run.dataset: s.run.signature for s in all_standings}),
    }


def all_notes(standings: Standings) -> list[str]:
    """What a reader of the means must know: controls that win, gaps, the run's notes, credit."""
    run = standings.run
    beaten = defaultdict(list)
    for key, metric in run.metrics.items():
        if winners := standings.winning_controls(key):
            beaten[", ".join(winners)].append(metric.label)
    wins = "; ".join(f"{', '.join(labels)} ({names})" for names, labels in beaten.items())
    warning = wins and f"A lead proves little where a control beats every method: {wins}."
    credit = run.credit and f"Data: {run.credit}"
    return [note for note in (warning, *standings.notes, *run.notes, credit) if note]


def metric_column(
    standings: Standings, key: str, rivals: Sequence[str] | None = None
) -> MethodColumn:
    """The means of a metric, with best and second marked among `rivals` (the ranked methods)."""
    merits = {name: standings.merit_of[key][name] for name in standings.comparable(key, rivals)}
    cells = _marked(standings.mean_of[key], standings.digits[key], merits)
    return Column(standings.head(key), numeric=True), cells


def rank_column(standings: Standings) -> MethodColumn:
    ranks = standings.mean_rank_of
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


def _name_cell(name: str, all_standings: Sequence[Standings]) -> Cell:
    runs = [standings.run for standings in all_standings if name in standings.run.methods]
    said = {run.dataset: remarks_on(run.methods[name]) for run in runs}
    remarks = [
        remark if all(remark in others for others in said.values()) else f"On {dataset}: {remark}"
        for dataset, own in said.items()
        for remark in own
    ]
    return Cell(name, remarks=tuple(dict.fromkeys(remarks)))
