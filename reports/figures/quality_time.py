"""Quality against time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, EDGE, FAINT, LINE, Canvas, new_canvas
from fusionmetrics.reports.figures.lettering import fitted, text_width
from fusionmetrics.reports.naming import find_metric
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.tables.costs import device_note


def timed_methods(ranking: Ranking) -> list[str]:
    seconds = ranking.seconds()
    return [name for name in ranking.mean_rank.dropna().index if seconds.get(name, 0) > 0]


def quality_time_figure(
    runs: Runs, metric: str | None = None, *, width: float = COLUMN_WIDTH
) -> Figure:
    """Mean rank, or the mean of `metric`, against the time for a pair."""
    ranking = compare(runs)
    key = find_metric(metric, ranking.run) if metric else None
    quality = ranking.means[key] if key else ranking.mean_rank
    merits = ranking.merit(key, quality) if key else -quality
    names = [name for name in timed_methods(ranking) if np.isfinite(quality[name])]
    if not names:
        raise InputError("No ranked method has a time. Results that came as files have none.")
    names.sort(key=lambda name: quality[name] * (1 if key else -1))  # from the bottom up
    times = 1000 * ranking.seconds()[names]
    unbeaten = [
        n for n in times.sort_values().index if merits[n] >= merits[names][times <= times[n]].max()
    ]
    height = max(1.9, LINE * (len(names) + 1))

    with new_canvas(ranking, width) as canvas:
        labels = [canvas.label(name, 0.32 * width) for name in names]
        axes = canvas.axes(height, right=0.3 + EDGE + max(map(text_width, labels)), xscale="log")
        axes.set(xlabel="Median time for a pair (ms)", xlim=(times.min() / 2, times.max() * 2))
        axes.set_ylabel(fitted(ranking.head(key), height) if key else "Mean rank (1 is best)")
        steps = (1, 2, 5) if times.max() / times.min() < 30 else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=6))
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.minorticks_off()
        axes.step(times[unbeaten], quality[unbeaten], where="post", color=FAINT, linewidth=0.7)
        axes.yaxis.set_inverted(not key)
        _draw_named_points(canvas, axes, times, quality[names], labels, height)
        lacking = [ranking.label(name) for name in ranking.rows if name not in names]
        canvas.note(
            f"Quality against time on {ranking.title}. "
            "The grey steps join the methods that no faster one beats."
            + f" Without a time or a value: {name_list(lacking)}." * bool(lacking)
            + f" {device_note(ranking)}"
        )
        return canvas.finish()


def _draw_named_points(
    canvas: Canvas, axes: Axes, xs: pd.Series, ys: pd.Series, labels: list[str], height: float
) -> None:
    """The names stand in a column beside the plot, where they cannot overlap."""
    for name in xs.index:
        axes.plot(xs[name], ys[name], **canvas.line(name, 0.8, 5.5))
    axes.autoscale_view()
    points = (axes.transScale + axes.transLimits).transform(np.column_stack([xs, ys]))
    levels = _spread_out(points[:, 1], 0.95 * LINE / height)
    outside: dict[str, Any] = {"transform": axes.transAxes, "clip_on": False}
    for name, label, (x, y), level in zip(xs.index, labels, points, levels, strict=True):
        style = canvas.style(name)
        thread = Line2D([x, 1, 1.08], [y, y, level], color=style.color, zorder=1, **outside)
        thread.set(linewidth=0.3, marker=style.marker, markevery=[2], markersize=4)
        axes.add_artist(thread)
        axes.text(1.12, level, label, va="center_baseline", weight=canvas.weight(name), **outside)


def _spread_out(levels: np.ndarray, gap: float) -> np.ndarray:
    """Rising `levels`, moved as little as keeps them `gap` apart within 0..1."""
    from scipy.optimize import isotonic_regression

    offsets = gap * np.arange(len(levels))
    return np.clip(isotonic_regression(levels - offsets).x, 0, 1 - offsets[-1]) + offsets
