"""The critical-difference diagram, and how the metrics' rankings agree."""

from math import ceil

import numpy as np
from matplotlib.figure import Figure

from fusionmetrics.benchmark.leaderboard import number_text
from fusionmetrics.errors import InputError
from fusionmetrics.reports.comparison import Runs, compare
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, EDGE, FAINT, INK, LINE, new_canvas
from fusionmetrics.reports.figures.lettering import FONT_SIZE, fitted, text_width
from fusionmetrics.reports.inference import RankTest, agreement, rank_test
from fusionmetrics.reports.statistics_tables import ALL_METRICS, p_text
from fusionmetrics.reports.stats import ALPHA

_BAR_STEP = 0.055


def critical_difference_figure(
    runs: Runs, metric: str | None = None, *, width: float = COLUMN_WIDTH
) -> Figure:
    """Demšar's diagram for one metric or all: a bar joins methods that the test cannot tell apart."""
    comparison = compare(runs)
    key = comparison.metric(metric) if metric else None
    test = rank_test(comparison, key)
    if test.obstacle:
        raise InputError(f"There is no critical difference. {test.obstacle}")
    ranks, count = test.mean_ranks, len(test.mean_ranks)
    half = ceil(count / 2)
    labels = [f"{fitted(name, 0.26 * width)} {rank:.1f}" for name, rank in ranks.items()]
    left, right = (3 * EDGE + max(map(text_width, side)) for side in (labels[:half], labels[half:]))
    bars = cliques(test)
    first_row = _BAR_STEP * (len(bars) + 1) + 0.08
    height = first_row + LINE * (half - 0.4)

    with new_canvas(comparison, width) as canvas:
        # y is in inches below the scale.
        axes = canvas.axes(height, left=left, right=right, above=0.42, below=0.04)
        axes.set(xlim=(1, count), ylim=(height, 0), yticks=[])
        inches_per_rank = (width - left - right) / (count - 1)
        axes.set_xticks(range(1, count + 1, ceil(0.17 / inches_per_rank)))
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        free = {"clip_on": False, "scalex": False, "scaley": False}
        overhang = EDGE / inches_per_rank
        for place, (name, rank) in enumerate(ranks.items()):
            on_left = place < half
            y = first_row + LINE * (place if on_left else count - 1 - place)
            end, out = (1 - overhang, -1) if on_left else (count + overhang, 1)
            style = canvas.style(name)
            axes.plot(
                [rank, rank, end],
                [0, y, y],
                color=style.color,
                marker=style.marker,
                markevery=[0],
                markersize=3.5,
                **free,
            )
            side = "right" if on_left else "left"
            axes.text(end + out * overhang / 2, y, labels[place], ha=side, va="center_baseline")
        for row, (low, high) in enumerate(bars, start=1):
            ends = [low - overhang / 2, high + overhang / 2]
            axes.plot(
                ends,
                [0.02 + row * _BAR_STEP] * 2,
                color=INK,
                linewidth=1.8,
                solid_capstyle="butt",
                **free,
            )
        ruler = [1, 1 + test.critical_difference]
        axes.plot(
            ruler, [-0.24] * 2, color=INK, marker="|", markeredgewidth=0.8, markersize=4, **free
        )
        axes.text(1, -0.3, f"CD = {test.critical_difference:.2f}")
        title = fitted(comparison.head(key), 1.2) if key else ALL_METRICS
        axes.text(count + (right - EDGE) / inches_per_rank, -0.3, title, ha="right", weight="bold")
        p = p_text(test.p)
        canvas.note(
            f"Mean rank over {test.groups} groups; 1 is best. Friedman's p {'= ' * (p[0] != '<')}{p}. "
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


def agreement_figure(runs: Runs, *, width: float | None = None) -> Figure:
    """Kendall's τ between the metrics' rankings. Many metrics take more than a column."""
    comparison = compare(runs)
    taus = agreement(comparison)
    if len(taus) < 2 or len(comparison.ranked) < 2:
        raise InputError("Agreement needs two metrics and two ranked methods. Add some to the run.")
    labels = [fitted(comparison.run.metrics[key].label, 1.0) for key in taus]
    margin = 2 * EDGE + max(map(text_width, labels))
    width = width or max(COLUMN_WIDTH, margin + EDGE + 0.115 * len(taus))
    side = min(width - margin - EDGE, 0.45 * len(taus))
    cell = side / (len(taus) - 1)
    below_diagonal = np.where(np.tri(len(taus), k=-1), taus, np.nan)[1:, :-1]

    with new_canvas(comparison, width) as canvas:
        axes = canvas.axes(side, left=margin, right=width - margin - side, below=margin)
        mesh = axes.pcolormesh(
            below_diagonal, cmap="RdBu", vmin=-1, vmax=1, edgecolors="white", linewidth=0.5
        )
        centres = np.arange(len(taus) - 1) + 0.5
        axes.set_xticks(centres, labels[:-1], rotation=90)
        axes.set_yticks(centres, labels[1:])
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        if cell > 0.22:
            for row, column in zip(*np.tril_indices(len(centres)), strict=True):
                tau = below_diagonal[row, column]
                text = number_text(tau, 2 if cell > 0.29 else 1).replace("-", "−")
                colour = "white" if abs(tau) > 0.6 else INK
                axes.text(
                    column + 0.5,
                    row + 0.5,
                    text,
                    ha="center",
                    va="center",
                    size=FONT_SIZE - 1,
                    color=colour,
                )
        key = axes.inset_axes((0.58, 0.97, 0.38, 0.07 / side))
        bar = canvas.figure.colorbar(mesh, key, orientation="horizontal", ticks=[-1, 0, 1])
        bar.set_label("Kendall's τ", color=FAINT, labelpad=1)
        canvas.note(
            f"How two metrics order the {len(comparison.ranked)} methods: 1 is alike, −1 reversed."
        )
        return canvas.finish()
