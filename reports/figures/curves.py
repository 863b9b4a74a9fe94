"""The metrics' values on every pair: in the pairs' order, and sorted."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, PAGE_WIDTH, Canvas, new_canvas
from fusionmetrics.reports.figures.lettering import fitted
from fusionmetrics.reports.naming import find_metric
from fusionmetrics.reports.selection import Runs, compare

_HEIGHT = 1.85  # of a plot by itself
_NARROWEST = 1.4  # of a plot among others, with its labels
_MARKERS_PER_INCH = 9
# Across more pairs than this, lines would hide each other.
_LINES_UP_TO = 60


def per_pair_figure(runs: Runs, metric: str | None = None, *, width: float | None = None) -> Figure:
    """One line for each method across the pairs, or points if they are many.

    Without a `metric`, all metrics stand in one panel, with one legend.
    """
    ranking = compare(runs)
    methods = [name for name in ranking.rows if name in ranking.run.methods] or ranking.controls
    numbers = pd.RangeIndex(1, len(ranking.run.pairs) + 1)
    keys = _keys(ranking, metric)
    curves = {key: ranking.all_values(key)[methods].set_axis(numbers) for key in keys}
    with new_canvas(ranking, width or _usual_width(keys)) as canvas:
        canvas.note(f"{_subject(ranking, keys)} on each {ranking.pair_word} of {ranking.title}.")
        canvas.note(f"The {ranking.pair_word}s are numbered in the order of their names.")
        for axes in _draw(
            canvas, ranking, curves, ranking.pair_word.title(), len(numbers) > _LINES_UP_TO
        ):
            axes.set_xlim(0.5, len(numbers) + 0.5)
            axes.xaxis.set_major_locator(
                MaxNLocator(5, integer=True, min_n_ticks=1, steps=[1, 2, 5])
            )
        return canvas.finish()


def cumulative_figure(
    runs: Runs, metric: str | None = None, *, width: float | None = None
) -> Figure:
    """The field's curves: at (x, y), a share x of the pairs score y or less.

    Without a `metric`, all metrics stand in one panel, with one legend.
    """
    ranking = compare(runs)
    methods = [name for name in ranking.rows if name in ranking.ranked] or ranking.controls
    keys, curves = _keys(ranking, metric), {}
    for key in keys:
        values = ranking.values(key)[ranking.comparable(key, methods)]
        shares = np.arange(1, len(values) + 1) / max(len(values), 1)
        curves[key] = pd.DataFrame(np.sort(values.to_numpy(), axis=0), shares, values.columns)
    with new_canvas(ranking, width or _usual_width(keys)) as canvas:
        canvas.note(f"{_subject(ranking, keys)} on {ranking.title}, as cumulative distributions.")
        canvas.note(f"At (x, y), a share x of the {ranking.pair_word}s score y or less.")
        canvas.note(left_out(ranking, keys))
        for axes in _draw(canvas, ranking, curves, f"Share of the {ranking.pair_word}s"):
            axes.set(xlim=(0, 1.03), xticks=[0, 0.5, 1])
        return canvas.finish()


def left_out(ranking: Ranking, keys: Sequence[str]) -> str:
    """Which pairs and methods a summary of these metrics lacks."""
    total, notes = len(ranking.run.pairs), {}
    for key in keys:
        lacking = [name for name in ranking.rows if name in ranking.run.methods]
        lacking = [ranking.label(name) for name in lacking if name not in ranking.comparable(key)]
        counted = len(ranking.values(key))
        note = f"Over {counted} of {total} pairs. " * (counted < total)
        notes[key] = note + f"Not shown, for lack of values: {name_list(lacking)}." * bool(lacking)
    if len(set(notes.values())) == 1:
        return notes[keys[0]].strip()
    return " ".join(f"{ranking.metric_label(k)}: {it.strip()}" for k, it in notes.items() if it)


def _keys(ranking: Ranking, metric: str | None) -> list[str]:
    if not ranking.metrics:
        raise InputError(f"There is no metric to draw on {ranking.title}. Choose one of its run.")
    if metric:
        return [find_metric(metric, ranking.run)]
    defined = [key for key in ranking.metrics if ranking.all_values(key).notna().any(axis=None)]
    return defined or ranking.metrics


def _subject(ranking: Ranking, keys: Sequence[str]) -> str:
    return ranking.metric_label(keys[0]) if len(keys) == 1 else "Scores"


def _usual_width(keys: Sequence[str]) -> float:
    return COLUMN_WIDTH if len(keys) <= 2 else PAGE_WIDTH


def _draw(
    canvas: Canvas,
    ranking: Ranking,
    curves: Mapping[str, pd.DataFrame],
    x_label: str,
    points: bool = False,
) -> list[Axes]:
    """A plot for each metric, in rows that are as even as can be, over one legend."""
    rows = ceil(len(curves) / max(1, int(canvas.width / _NARROWEST)))
    columns = ceil(len(curves) / rows)
    inches = canvas.width / columns
    height = min(_HEIGHT, 0.72 * inches)
    plots: list[Axes] = []
    while (left := len(curves) - len(plots)) > 0:
        margins = {
            "left": 0.34,
            "right": 0.08,
            "above": 0.18,
            "below": 0.2 + 0.15 * (left <= columns),
        }
        plots += canvas.row(min(left, columns), columns, height, **margins)
    lines: dict[str, Line2D] = {}
    for axes, (key, values) in zip(plots, curves.items(), strict=True):
        step = ceil(len(values) / (_MARKERS_PER_INCH * inches)) or 1
        for place, name in enumerate(values):
            look = canvas.line(name, 0.7, 1.6 if points else 2.4)
            look.update({"linestyle": "none"} if points else {"markevery": (place % step, step)})
            ys = values[name].to_numpy()
            (lines[name],) = axes.plot(values.index, np.where(np.isfinite(ys), ys, np.nan), **look)
        # Labels in given places spare Matplotlib the measuring of every tick's text.
        axes.xaxis.set_label_coords(0.5, -0.18 / height)
        axes.yaxis.set_label_coords(0, 0.5)
        axes.set_title(fitted(ranking.head(key), inches - 0.4), y=1, pad=3)
        axes.locator_params("y", nbins=4 if columns > 1 else 6, steps=[1, 2, 5, 10])
        axes.grid(axis="y")
    for axes in plots[-columns:]:
        axes.set_xlabel(x_label)
    canvas.legend({name: lines[name] for name in (*ranking.rows, *lines) if name in lines})
    infinite = [n for n in lines if any(np.isinf(it.get(n, 0)).any() for it in curves.values())]
    if infinite:
        canvas.note(f"Infinite values are not drawn: {name_list(map(ranking.label, infinite))}.")
    return plots
