"""How the metrics' rankings agree."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from fusionmetrics.benchmark.leaderboard import number_text
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, EDGE, FAINT, INK, new_canvas
from fusionmetrics.reports.figures.lettering import FONT_SIZE, fitted, text_width
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.reports.statistics.kendall import agreement

_IN_A_CELL: dict[str, Any] = {"ha": "center", "va": "center", "size": FONT_SIZE - 1}


def agreement_figure(runs: Runs, *, width: float | None = None) -> Figure:
    """Kendall's τ between the metrics' rankings. Many metrics take more than a column."""
    ranking = compare(runs)
    taus = agreement(ranking)
    if len(taus) < 2 or len(ranking.ranks) < 2:
        raise InputError("Agreement needs two metrics and two ranked methods. Add some to the run.")
    labels = [fitted(ranking.metric_label(key), 1.0) for key in taus]
    margin = 2 * EDGE + max(map(text_width, labels))
    width = width or max(COLUMN_WIDTH, margin + EDGE + 0.115 * len(taus))
    side = min(width - margin - EDGE, 0.45 * len(taus))
    cell = side / (len(taus) - 1)
    below_diagonal = np.where(np.tri(len(taus), k=-1), taus, np.nan)[1:, :-1]

    with new_canvas(ranking, width) as canvas:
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
                axes.text(centres[column], centres[row], text, color=colour, **_IN_A_CELL)
        key = axes.inset_axes((0.58, 0.97, 0.38, 0.07 / side))
        bar = canvas.figure.colorbar(mesh, key, orientation="horizontal", ticks=[-1, 0, 1])
        bar.set_label("Kendall's τ", color=FAINT, labelpad=1)
        canvas.note(
            f"How two metrics order the {len(ranking.ranks)} methods on {ranking.title}: "
            "1 is alike, −1 reversed."
        )
        return canvas.finish()
