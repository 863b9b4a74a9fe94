"""The figures that the papers draw of their main tables."""

from typing import cast

import numpy as np
from matplotlib.figure import Figure

from fusionmetrics.reports.figures.canvas import EDGE, LINE, PaperFigure, new_canvas
from fusionmetrics.reports.figures.curves import per_pair_figure
from fusionmetrics.reports.figures.lettering import text_width
from fusionmetrics.reports.figures.palette import COLOURS, CONTROL
from fusionmetrics.reports.reproduce.tables import Findings
from fusionmetrics.reports.selection import compare


def figure_of(findings: Findings, key: str) -> PaperFigure:
    """One metric, drawn as the paper draws it."""
    if findings.protocol.figures == "bars":
        figure = _paired_bars(findings, key)
    else:
        figure = per_pair_figure(compare(findings.scored.run, methods=findings.labels), key)
    return cast("PaperFigure", figure)


def _paired_bars(findings: Findings, key: str) -> Figure:
    paper, ours = findings.paper_and_ours(findings.protocol.main)
    run, rows = findings.scored.run, np.arange(len(ours))
    with new_canvas(findings.scored) as canvas:
        labels = [canvas.label(name, canvas.width / 3) for name in ours.index]
        axes = canvas.axes(
            2 * LINE * len(rows),
            left=3 * EDGE + max(map(text_width, labels)),
            xlabel=findings.scored.head(key),
            ylim=(len(rows) - 0.4, -0.6),
        )
        for offset, values, colour in ((-0.2, paper, CONTROL.color), (0.2, ours, COLOURS[1])):
            bars = axes.barh(rows + offset, values[key], 0.38, color=colour)
            axes.bar_label(bars, fmt="%.3f", padding=2, size=6)
        axes.set_yticks(rows, labels)
        axes.margins(x=0.14)
        canvas.note(
            f"Upper, grey: the paper, on its own pairs. Lower, blue: ours, on {run.dataset}."
        )
        return canvas.finish()
