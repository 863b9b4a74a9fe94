"""A metric's values on every pair: in the pairs' order, and sorted."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, Canvas, new_canvas
from fusionmetrics.reports.figures.lettering import fitted, printable, text_width
from fusionmetrics.reports.selection import Runs, compare, find_metric

_HEIGHT = 1.85
_MARKERS_PER_LINE = 30
_TICK_SPACING = 0.12
# Across more pairs than this, lines would hide each other.
_LINES_UP_TO = 60
_POINTS: dict[str, Any] = {"linestyle": "none", "markevery": None, "markersize": 1.6}


def per_pair_figure(runs: Runs, metric: str, *, width: float = COLUMN_WIDTH) -> Figure:
    """One line for each method across the pairs, or points if they are many."""
    ranking = compare(runs)
    key = find_metric(metric, ranking.run)
    methods = [*ranking.ranked, *ranking.incomplete] or ranking.controls
    values = ranking.all_values(key)[methods]
    with new_canvas(ranking, width) as canvas:
        positions, labels, upright = _pair_ticks(list(values.index), width - 0.65)
        below = 0.37 if upright else 0.27 + max(map(text_width, labels))
        axes = canvas.axes(_HEIGHT, below=below)
        axes.set_xticks(positions, labels, rotation=0 if upright else 90)
        axes.set(xlim=(-0.5, max(len(values), 1) - 0.5), xlabel="Pair")
        look = _POINTS if len(values) > _LINES_UP_TO else {}
        _draw(canvas, axes, ranking, key, values.reset_index(drop=True), **look)
        return canvas.finish()


def cumulative_figure(runs: Runs, metric: str, *, width: float = COLUMN_WIDTH) -> Figure:
    """The field's curves: at (x, y), a share x of the pairs score y or less."""
    ranking = compare(runs)
    key = find_metric(metric, ranking.run)
    values = ranking.values(key)[ranking.comparable(key, ranking.ranked or ranking.controls)]
    shares = np.arange(1, len(values) + 1) / max(len(values), 1)
    with new_canvas(ranking, width) as canvas:
        axes = canvas.axes(_HEIGHT, xlim=(0, 1.02), xlabel="Cumulative share of the pairs")
        ordered = pd.DataFrame(np.sort(values.to_numpy(), axis=0), shares, values.columns)
        _draw(canvas, axes, ranking, key, ordered)
        canvas.note(left_out(ranking, key))
        return canvas.finish()


def left_out(ranking: Ranking, key: str) -> str:
    """Which pairs and methods a summary of this metric lacks."""
    methods = [*ranking.ranked, *ranking.incomplete]
    lacking = [name for name in methods if name not in ranking.comparable(key)]
    counted, total = len(ranking.values(key)), len(ranking.run.groups)
    notes = [f"Over {counted} of {total} pairs."] if counted < total else []
    notes += [f"Not shown, for lack of values: {name_list(lacking)}."] if lacking else []
    return " ".join(notes)


def _draw(
    canvas: Canvas, axes: Axes, ranking: Ranking, key: str, values: pd.DataFrame, **look: Any
) -> None:
    step = ceil(len(values) / _MARKERS_PER_LINE) or 1
    lines: dict[str, Line2D] = {}
    for place, name in enumerate(values):
        (lines[name],) = axes.plot(
            values.index,
            values[name].where(np.isfinite(values[name])),
            **canvas.style(name)._asdict(),
            linewidth=0.75,
            markevery=(place % step, step),
            zorder=3 - place / values.shape[1],  # the leaders on top
        )
        lines[name].set(**look)
    axes.set_ylabel(fitted(ranking.head(key), _HEIGHT))
    axes.locator_params("y", nbins=6)
    axes.grid(axis="y")
    canvas.legend(lines)
    if infinite := [name for name in values if np.isinf(values[name]).any()]:
        canvas.note(f"Infinite values are not drawn: {name_list(infinite)}.")


def _pair_ticks(pairs: list[str], room: float) -> tuple[range, list[str], bool]:
    """Where to name pairs, their names, and whether those stand upright."""
    widest = max((text_width(printable(pair)) for pair in pairs), default=0)
    upright = widest < 0.3
    spacing = widest + 0.05 if upright else _TICK_SPACING
    positions = range(0, len(pairs), ceil(len(pairs) * spacing / room) or 1)
    return positions, [fitted(pairs[i], 0.7) for i in positions], upright
