"""The leaderboard of a run, and the pieces from which reports build their other tables."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.catalogue import ARROWS
from fusionmetrics.tables import Cell, Column, Table
from fusionmetrics.tables.model import Mark

#: A column, with its cell for each method.
MethodColumn = tuple[Column, Mapping[str, Cell]]

TRAINED_ON = "May have been trained on these pairs."
_FLAGS = {
    "stretched": "Output stretched to the full range.",
    "lossy": "Scored from lossy files.",
    "trained_on_these_pairs": TRAINED_ON,
}
_RUN_NOTES_SHOWN = 6


def leaderboard(run: Run) -> Table:
    """Each method's mean of each metric, best first, with the controls in a block of their own."""
    ranking = Ranking(run)
    columns = [metric_column(ranking, key) for key in ranking.metrics]
    return leaderboard_of(ranking, [*columns, rank_column(ranking), pairs_column(ranking)])


def leaderboard_of(ranking: Ranking, columns: Sequence[MethodColumn]) -> Table:
    return method_table(
        [ranking],
        columns,
        title=f"Mean scores on {ranking.title}",
        legend=scores_legend(ranking),
        notes=scores_notes(ranking),
        comments=background(ranking),
        label="tab:leaderboard",
    )


def method_table(
    rankings: Sequence[Ranking],
    columns: Sequence[MethodColumn],
    *,
    title: str,
    legend: str = "",
    notes: Iterable[str] = (),
    comments: Iterable[str] = (),
    only: Sequence[str] | None = None,
    label: str = "",
    footnotes: bool = True,
) -> Table:
    """One row for each method (or `only` those, in that order), in blocks, over the signature.

    The `footnotes` say what bears on a row's scores, so a table without scores needs none.
    """
    names: list[str] = []
    blocks = {}
    for heading, part in (_blocks(rankings) if only is None else {"": list(only)}).items():
        if heading and part:
            blocks[len(names)] = heading
        names += dict.fromkeys(part)
    rows = []
    for name in names:
        first = name_cell(name, rankings)
        first = first if footnotes else replace(first, remarks=())
        rows.append([first, *(cells.get(name, Cell("")) for _, cells in columns)])
    gaps = [
        f"{ranking.title}: {gap}" if len(rankings) > 1 else gap
        for ranking in rankings
        for name in names
        for gap in ranking.gaps.get(name, ())
    ]
    return Table(
        [Column("Method"), *(column for column, _ in columns)],
        rows,
        notes,
        title=title,
        legend=legend,
        facts=facts(*rankings),
        blocks=blocks,
        highlighted=[index for index, name in enumerate(names) if name == rankings[0].ours],
        comments=[*gaps, *comments],
        label=label,
    )


def facts(*rankings: Ranking) -> dict[str, str]:
    """The pair count, data fingerprint and signature that go with every table."""

    def told(fact: Mapping[str, str]) -> str:
        if len(set(fact.values())) > 1:
            return "; ".join(f"{dataset}: {text}" for dataset, text in fact.items())
        return next(iter(fact.values()))

    return {
        "Pairs": told({r.run.dataset: str(len(r.pairs)) for r in rankings}),
        "Data fingerprint": told({r.run.dataset: r.run.fingerprint[:12] for r in rankings}),
        "Signature": told({r.run.dataset: r.run.signature for r in rankings}),
    }


def scores_legend(*rankings: Ranking) -> str:
    """How to read the arrows and, if it is shown, the mean rank."""
    zero = any(it.direction == "zero" for r in rankings for it in r.run.metrics.values())
    ranks = " Mean rank is over the metrics; equal as printed is a tie."
    if any(name not in r.mean_rank for r in rankings for name in r.reported):
        ranks += " A reported row that lacks a metric has none."
    return (
        "↑ higher is better, ↓ lower."
        + ranks * rankings[0].presentation.mean_rank
        + " →0: a mean nearer zero is better." * zero
    )


def scores_notes(ranking: Ranking) -> list[str]:
    """What a reader must know of every row's means."""
    run, notes = ranking.run, list(ranking.caveats)
    if ranking.reported and (run.options.get("limit") or len(ranking.pairs) < len(run.pairs)):
        notes.append(
            f"The rows that were run are over {len(ranking.pairs)} pairs, which may be fewer "
            "than those of the reported rows."
        )
    return notes


def background(ranking: Ranking) -> list[str]:
    """What else bears on the means: controls that win, the run's notes, and whose data it is."""
    run = ranking.run
    beaten = defaultdict(list)
    for key in run.metrics:
        if winners := ranking.winning_controls(key):
            beaten[", ".join(map(ranking.label, winners))].append(ranking.metric_label(key))
    wins = "; ".join(f"{', '.join(labels)} ({names})" for names, labels in beaten.items())
    warning = wins and f"A lead proves little where a control beats every method: {wins}."
    notes = list(filter(None, map(_without_advice, run.notes)))
    notes = [note for note in notes if "our own extension" not in note]  # It has a footnote.
    if (more := len(notes) - _RUN_NOTES_SHOWN) > 1:
        notes[_RUN_NOTES_SHOWN:] = [f"There are {more} more notes in run.json."]
    credit = run.credit and f"Data: {run.credit}"
    return [note for note in (warning, *notes, credit) if note]


def metric_column(ranking: Ranking, key: str, rivals: Sequence[str] | None = None) -> MethodColumn:
    """The means of a metric, with best and second marked among `rivals` (all that take a rank)."""
    rivals = [*ranking.ranked, *ranking.reported] if rivals is None else rivals
    merits = ranking.merits[key][ranking.comparable(key, rivals)]
    digits, metric = ranking.digits[key], ranking.run.metrics[key]
    cells = marked_cells(ranking.means[key].to_dict(), digits, merits.to_dict())
    for name, row in ranking.reported.items():
        # Further zeros would claim digits that the paper does not give.
        text = number_text(row.means[key], min(digits, row.digits[key])) if key in row.means else ""
        cells[name] = replace(cells[name], text=text)
    for name, deviation in ranking.repeat_deviations(key).items():
        if math.isfinite(deviation) and math.isfinite(ranking.means[key][name]):
            detail, parts = f"± {number_text(deviation, digits)}", (("sd of runs", deviation),)
            cells[name] = replace(cells[name], detail=detail, parts=parts)
    stored_head = f"{metric.label} {ARROWS[metric.direction]}"
    return Column(ranking.head(key), numeric=True, key=stored_head), cells


def rank_column(ranking: Ranking) -> MethodColumn:
    ranks = ranking.mean_rank.to_dict()
    merits = {name: -round(rank, 2) for name, rank in ranks.items() if not math.isnan(rank)}
    return Column("Mean rank", numeric=True), marked_cells(ranks, 2, merits)


def pairs_column(ranking: Ranking) -> MethodColumn:
    counts = {name: Cell(str(count), count) for name, count in ranking.pair_counts.items()}
    return Column("Pairs", numeric=True), counts


def name_cell(name: str, rankings: Sequence[Ranking]) -> Cell:
    """A row's name, with a footnote for whatever a reader must know of it."""
    said = {r.title: row_remarks(r, name) for r in rankings if name in r.means.index}
    remarks = [
        remark if all(remark in others for others in said.values()) else f"On {dataset}: {remark}"
        for dataset, own in said.items()
        for remark in own
    ]
    shown = rankings[0].presentation
    return Cell(
        rankings[0].label(name),
        remarks=tuple(dict.fromkeys(remarks)),
        key=name,
        latex=shown.latex.get(name, ""),
        cite="" if name in shown.latex else shown.cites.get(name, ""),
    )


def row_remarks(ranking: Ranking, name: str) -> list[str]:
    """What must be said wherever a row's scores show."""
    if row := ranking.reported.get(name):
        return [f"As reported in {row.source.rstrip('.')}." if row.source else "As reported."]
    remarks = remarks_on(ranking.run.methods[name])
    if name in ranking.repeats:
        count = len(ranking.repeats[name])
        remarks.append(f"Mean of {count} runs." if count > 1 else "A single run.")
    if name in ranking.incomplete:
        count, total = ranking.pair_counts[name], len(ranking.pairs or ranking.run.pairs)
        remarks.append(f"Incomplete: it has results for {count} of {total} pairs, and no rank.")
    return remarks


def remarks_on(method: MethodInfo) -> list[str]:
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


def _without_advice(note: str) -> str:
    """A clause that names an option is for the user, who saw it as a warning."""
    clauses = [it for it in re.split(r"(?<=[.;]) ", note) if not re.search(r"(^| )--[a-z]", it)]
    return re.sub(";$", ".", " ".join(clauses))


def _blocks(rankings: Sequence[Ranking]) -> dict[str, list[str]]:
    rows = [name for ranking in rankings for name in ranking.rows]
    controls = [name for ranking in rankings for name in ranking.controls]
    if order := rankings[0].presentation.order:
        return {"": sorted(rows, key=order.index), "Controls": controls}
    whole = [name for r in rankings for name in r.rows if name not in r.incomplete]
    return {"": whole, "Incomplete": [n for n in rows if n not in whole], "Controls": controls}


def marked_cells(
    values: Mapping[str, float], digits: int, merits: Mapping[str, float]
) -> dict[str, Cell]:
    """A cell for each value. Best and second are marked among those that have `merits`."""
    levels = sorted(set(merits.values()), reverse=True) if len(merits) > 1 else []
    marks: dict[float | None, Mark] = dict(zip(levels, get_args(Mark), strict=False))
    return {
        name: Cell(number_text(value, digits), value, marks.get(merits.get(name)))
        for name, value in values.items()
    }
