"""A metric's means as bars, with their intervals."""

from functools import partial

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from fusionmetrics.benchmark.leaderboard import number_text
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, EDGE, FAINT, INK, LINE, new_canvas
from fusionmetrics.reports.figures.curves import left_out
from fusionmetrics.reports.figures.lettering import fitted, text_width
from fusionmetrics.reports.naming import find_metric
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.statistics.bootstrap import interval_note, intervals

_HALF_BAR = 0.37
_CONTROL_COLOUR = "#c8c8c8"


def bars_figure(runs: Runs, metric: str, *, width: float = COLUMN_WIDTH) -> Figure:
    """Means from zero with 95% intervals, best first, and the controls below in grey."""
    ranking = compare(runs)
    key = find_metric(metric, ranking.run)
    merits = ranking.merit(key, ranking.means[key])
    methods, controls = (
        sorted(ranking.comparable(key, names), key=lambda name: -merits[name])
        for names in (ranking.ranked, ranking.controls)
    )
    rows = {name: i + 0.6 * (name in controls) for i, name in enumerate(methods + controls)}
    means, bounds = ranking.means[key], intervals(ranking, key).dropna()
    numbers = [number_text(means[name], ranking.digits[key]) for name in rows]
    last = max(rows.values(), default=0)

    with new_canvas(ranking, width) as canvas:
        labels = [canvas.label(name, 0.42 * width) for name in rows]
        axes = canvas.axes(
            LINE * (last + 1.4),
            left=3 * EDGE + max(map(text_width, labels), default=0.1),
            right=3 * EDGE + max(map(text_width, numbers), default=0),
            xlabel=fitted(ranking.head(key), width / 2),
            ylim=(last + 0.7, -0.7),
            yticks=[],
        )
        drawn = [name for name in rows if np.isfinite(means[name])]
        bars = PolyCollection(
            [_bar(means[name], rows[name]) for name in drawn],
            facecolors=[_CONTROL_COLOUR if n in controls else canvas.style(n).color for n in drawn],
            linewidths=0,
        )
        bars.sticky_edges.x.append(0)
        axes.add_collection(bars)
        spans = [
            [(x, rows[name]) for x in bounds.loc[name]] for name in drawn if name in bounds.index
        ]
        # A white line under each black one keeps it visible on dark bars.
        for colour, thickness in (("white", 1.7), (INK, 0.8)):
            axes.add_collection(LineCollection(spans, colors=colour, linewidths=thickness))
        axes.autoscale(axis="x")
        axes.locator_params("x", nbins=5)
        axes.grid(axis="x")

        write = partial(axes.text, transform=axes.get_yaxis_transform(), va="center_baseline")
        for (name, y), label, number in zip(rows.items(), labels, numbers, strict=True):
            ink = FAINT if name in controls else INK
            write(-0.02, y, label, ha="right", color=ink, weight=canvas.weight(name))
            write(1.02, y, number, color=ink, weight=canvas.weight(name))
        grey = " Controls are grey." if controls else ""
        canvas.note(f"Mean {ranking.metric_label(key)} on {ranking.title}.")
        canvas.note(f"{interval_note(ranking)}{grey} {left_out(ranking, [key])}")
        return canvas.finish()


def _bar(length: float, y: float) -> list[tuple[float, float]]:
    top, bottom = y - _HALF_BAR, y + _HALF_BAR
    return [(0, top), (length, top), (length, bottom), (0, bottom)]
