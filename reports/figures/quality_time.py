"""Quality against time."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from fusionmetrics.benchmark.standings import name_list
from fusionmetrics.errors import InputError
from fusionmetrics.reports.comparison import Comparison, Runs, compare
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, EDGE, FAINT, LINE, new_canvas
from fusionmetrics.reports.figures.lettering import fitted, text_width


def timed_methods(comparison: Comparison) -> list[str]:
    seconds = comparison.seconds()
    return [name for name in comparison.mean_rank.dropna().index if seconds.get(name, 0) > 0]


def quality_time_figure(
    runs: Runs, metric: str | None = None, *, width: float = COLUMN_WIDTH
) -> Figure:
    """Mean rank, or the mean of `metric`, against the time for a pair."""
    comparison = compare(runs)
    key = comparison.metric(metric) if metric else None
    quality = comparison.means[key] if key else comparison.mean_rank
    merits = comparison.merit(key, quality) if key else -quality
    names = [name for name in timed_methods(comparison) if np.isfinite(quality[name])]
    if not names:
        raise InputError("No ranked method has a time. Results that came as files have none.")
    names.sort(key=lambda name: quality[name] * (1 if key else -1))  # from the bottom up
    times = 1000 * comparison.seconds()[names]
    labels = [fitted(name, 0.3 * width) for name in names]
    height = max(1.9, LINE * (len(names) + 1))

    with new_canvas(comparison, width) as canvas:
        axes = canvas.axes(height, right=0.2 + EDGE + max(map(text_width, labels)), xscale="log")
        axes.set(xlabel="Median time for a pair (ms)", xlim=(times.min() / 2, times.max() * 2))
        axes.set_ylabel(fitted(comparison.head(key), height) if key else "Mean rank (1 is best)")
        steps = (1, 2, 5) if times.max() / times.min() < 30 else (1,)
        axes.xaxis.set(
            major_locator=LogLocator(subs=steps, numticks=6), minor_locator=NullLocator()
        )
        axes.xaxis.set_major_formatter("{x:,.10g}")
        front = [
            n
            for n in times.sort_values().index
            if merits[n] >= merits[names][times <= times[n]].max()
        ]
        axes.plot(times[front], quality[front], drawstyle="steps-post", color=FAINT, linewidth=0.6)
        for name in names:
            axes.plot(times[name], quality[name], **canvas.style(name)._asdict(), markersize=5.5)
        axes.yaxis.set_inverted(not key)

        # Names stand in a column beside the plot, where they cannot overlap.
        low, high = axes.get_ylim()
        levels = _spread_out((quality[names].to_numpy() - low) / (high - low), 0.9 * LINE / height)
        for name, label, level in zip(names, labels, levels, strict=True):
            thread = {"color": canvas.style(name).color, "linewidth": 0.4, "alpha": 0.55}
            edge = axes.get_xlim()[1]
            axes.hlines(quality[name], times[name], edge, zorder=1, **thread)
            axes.annotate(
                label,
                (edge, quality[name]),
                (1.08, level),
                textcoords="axes fraction",
                va="center",
                arrowprops={"arrowstyle": "-", "relpos": (0, 0.5), "shrinkA": 0, "shrinkB": 0}
                | thread,
            )
        lacking = [name for name in comparison.ranked if name not in names]
        canvas.note(
            "The grey steps join the methods that no faster one beats."
            + f" Without a time or a value: {name_list(lacking)}." * bool(lacking)
        )
        return canvas.finish()


def _spread_out(levels: np.ndarray, gap: float) -> np.ndarray:
    """Rising `levels`, moved as little as keeps them `gap` apart within 0..1."""
    from scipy.optimize import isotonic_regression

    offsets = gap * np.arange(len(levels))
    return np.clip(isotonic_regression(levels - offsets).x, 0, 1 - offsets[-1]) + offsets
