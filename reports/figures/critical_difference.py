"""Demšar's critical-difference diagram."""

from functools import partial
from math import ceil

import numpy as np
from matplotlib.figure import Figure

from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, EDGE, INK, LINE, new_canvas
from fusionmetrics.reports.figures.lettering import fitted, text_width
from fusionmetrics.reports.naming import find_metric
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.statistics.friedman import RankTest, rank_test
from fusionmetrics.reports.statistics.groups import ALPHA
from fusionmetrics.reports.tables.significance import ALL_METRICS, p_text

_BAR_STEP = 0.055


def critical_difference_figure(
    runs: Runs, metric: str | None = None, *, width: float = COLUMN_WIDTH
) -> Figure:
    """Mean ranks on one metric or all. A bar joins methods that the test cannot tell apart."""
    ranking = compare(runs)
    key = find_metric(metric, ranking.run) if metric else None
    test = rank_test(ranking, key)
    if test.obstacle:
        raise InputError(f"There is no critical difference. {test.obstacle}")
    count = len(test.mean_ranks)
    half = ceil(count / 2)
    bars = cliques(test)
    first_row = _BAR_STEP * (len(bars) + 1) + 0.08
    height = first_row + LINE * (half - 0.4)

    with new_canvas(ranking, width) as canvas:
        labels = [f"{canvas.label(n, 0.25 * width)} ({r:.1f})" for n, r in test.mean_ranks.items()]
        left, right = (3 * EDGE + max(map(text_width, s)) for s in (labels[:half], labels[half:]))
        # x is the rank, and y is in inches below its scale.
        axes = canvas.axes(height, left=left, right=right, above=0.42, below=0.04)
        axes.set(xlim=(1, count), ylim=(height, 0), yticks=[])
        inch = (count - 1) / (width - left - right)
        axes.set_xticks(range(1, count + 1, ceil(0.17 * inch)))
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        line = partial(axes.plot, clip_on=False, markersize=3.5, color=INK)
        for place, (name, rank) in enumerate(test.mean_ranks.items()):
            row, end, out = (place, 1, -1) if place < half else (count - 1 - place, count, 1)
            y, step = first_row + LINE * row, out * EDGE * inch
            look = canvas.line(name, 0.8, 3.5)
            look.update(linestyle="-", markevery=[0])
            line([rank, rank, end + step], [0, y, y], **look)
            text = axes.text(end + 1.5 * step, y, labels[place], va="center_baseline")
            text.set(ha="right" if out < 0 else "left", weight=canvas.weight(name))
        for row, span in enumerate(bars, start=1):
            line(span, [0.02 + row * _BAR_STEP] * 2, linewidth=1.8)
        line([1, 1 + test.critical_difference], [-0.24] * 2, marker="|", markeredgewidth=0.8)
        axes.text(1, -0.3, f"CD = {test.critical_difference:.2f}")
        title = fitted(ranking.head(key), 1.1) if key else ALL_METRICS
        axes.text(count + (right - EDGE) * inch, -0.3, title, ha="right")
        canvas.note(
            f"Mean rank over {test.groups} groups of {ranking.title}; 1 is best. "
            f"Friedman's p: {p_text(test.p)}. "
            f"A bar joins methods that Nemenyi's test cannot tell apart at {ALPHA}."
        )
        return canvas.finish()


def cliques(test: RankTest) -> list[tuple[float, float]]:
    """The longest spans of mean ranks within which no two methods are shown to differ."""
    ranks = test.mean_ranks.to_numpy()
    if test.p >= ALPHA:
        return [(ranks[0], ranks[-1])]
    lasts = np.searchsorted(ranks, ranks + test.critical_difference, side="right") - 1
    return [
        (ranks[first], ranks[last])
        for first, last in enumerate(lasts)
        if last > first and (first == 0 or last > lasts[first - 1])
    ]
