"""The look that all figures share.

Sizes are in inches and set by hand: that gives exact column widths, and spares Matplotlib's
layout pass, which would double the time of a figure.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from math import ceil
from typing import Any, cast

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2DBase, ScaledTranslation, Transform

from fusionmetrics.benchmark.leaderboard import remarks_on
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.figures.lettering import (
    FONT_SIZE,
    families,
    fitted,
    printable,
    text_width,
)
from fusionmetrics.reports.figures.palette import CONTROL, Style, method_styles
from fusionmetrics.tables.model import footnote_symbols

COLUMN_WIDTH = 3.5
PAGE_WIDTH = 7.16
DPI = 300
EDGE = 0.05
LINE = 0.135  # of text
INK, FAINT, RULE = "#222222", "#666666", "#e4e4e4"

_SMALL = 7.0
_KEY_WIDTH = 0.37  # a legend entry's sample and gaps
_SETTINGS: dict[Any, Any] = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "no_hinting",  # so that text is as wide at every resolution
    "text.color": INK,
    "axes.titlesize": FONT_SIZE,
    "axes.labelsize": FONT_SIZE + 0.5,
    "axes.linewidth": 0.5,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": False,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 0.8,
    "lines.markersize": 2.8,
    "lines.markeredgewidth": 0,
    **{
        f"{axis}tick.major.{k}": v
        for axis in "xy"
        for k, v in (("size", 2), ("width", 0.5), ("pad", 2))
    },
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.dpi": DPI,
    "savefig.bbox": None,
}


class PaperFigure(Figure):
    """A figure that keeps its settings when it is saved later."""

    settings: dict[Any, Any]

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context(self.settings):
            super().savefig(*args, **kwargs)


class Canvas:
    """A figure that grows downwards: each call takes the next strip of it."""

    def __init__(self, ranking: Ranking, width: float, settings: dict[Any, Any]) -> None:
        self.figure = PaperFigure((width, 1), dpi=100)
        self.figure.settings = settings
        self.width = width
        self._comparison = ranking
        self._styles = method_styles(ranking.all_methods)
        self._remarks = {
            name: [re.split("[:;]", remark)[0].rstrip(".") for remark in remarks_on(info)]
            for name, info in ranking.run.methods.items()
        }
        self._symbols = footnote_symbols(chain(*self._remarks.values()))
        self._remarks_shown: set[str] = set()
        self._depth = EDGE
        self._boxes: list[tuple[Axes, float, float, float, float]] = []

    def style(self, method: str) -> Style:
        return CONTROL if method in self._comparison.controls else self._styles[method]

    def label(self, method: str, inches: float) -> str:
        """A method's name with its footnote symbols, which `finish` explains."""
        self._remarks_shown.update(self._remarks[method])
        symbols = "".join(f" {self._symbols[remark]}" for remark in self._remarks[method])
        return fitted(method, inches - text_width(symbols)) + symbols

    def axes(
        self,
        height: float,
        *,
        left: float = 0.55,
        right: float = 0.1,
        above: float = 0.04,
        below: float = 0.37,
        **options: Any,
    ) -> Axes:
        """Axes of this height, with these margins for their labels."""
        axes = self.figure.add_axes((0, 0, 1, 1), **options)
        self._depth += above + height
        self._boxes.append((axes, left, self._depth, self.width - left - right, height))
        self._depth += below
        return axes

    def legend(self, handles: Mapping[str, Artist]) -> None:
        """Method names under the plot, in as many columns as fit."""
        if not handles:
            return
        room = self.width - 2 * EDGE
        labels = [self.label(name, room / 2 - _KEY_WIDTH - EDGE) for name in handles]
        rows = next(n for n in range(1, len(labels) + 1) if _legend_width(labels, n) <= room)
        legend = self.figure.legend(
            list(handles.values()),
            [""] * len(labels),  # or a name that starts with "_" would be hidden
            loc="upper center",
            bbox_to_anchor=(self.width / 2, -self._depth),
            bbox_transform=self._from_top_left(),
            ncols=ceil(len(labels) / rows),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            labelspacing=0.2,
            handlelength=2.0,
            handletextpad=0.4,
            columnspacing=0.9,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        for sample in legend.get_lines():
            sample.set_markersize(3.6)
        self._depth += rows * LINE + 0.03

    def note(self, text: str) -> None:
        """Small print under the figure."""
        text = printable(text.strip())
        if text:
            per_line = int(0.93 * len(text) * (self.width - 2 * EDGE) / text_width(text, _SMALL))
            for line in textwrap.wrap(text, per_line):
                self._depth += 0.11
                at = EDGE, 0.02 - self._depth
                self.figure.text(
                    *at, line, size=_SMALL, color=FAINT, transform=self._from_top_left()
                )

    def finish(self) -> Figure:
        shown = [remark for remark in self._symbols if remark in self._remarks_shown]
        self.note(
            " ".join(f"{self._symbols[remark]}\N{NO-BREAK SPACE}{remark}." for remark in shown)
        )
        height = self._depth + EDGE
        self.figure.set_size_inches(self.width, height)
        for axes, left, depth, wide, tall in self._boxes:
            axes.set_position(
                (left / self.width, 1 - depth / height, wide / self.width, tall / height)
            )
        return self.figure

    def _from_top_left(self) -> Transform:
        corner = ScaledTranslation(0, 1, cast(Affine2DBase, self.figure.transFigure))
        return self.figure.dpi_scale_trans + corner


@contextmanager
def new_canvas(ranking: Ranking, width: float = COLUMN_WIDTH) -> Iterator[Canvas]:
    """A canvas, with our settings in force while it is drawn on."""
    run = ranking.run
    texts = [run.dataset, *run.methods, *run.groups, *(m.label for m in run.metrics.values())]
    fonts = families(texts)
    # Publishers ask for Type 42, but Matplotlib embeds only TrueType fonts rightly in that form.
    settings: dict[Any, Any] = _SETTINGS | {
        "font.family": fonts,
        "pdf.fonttype": 3 if fonts[2:] else 42,
    }
    with mpl.rc_context(settings):
        yield Canvas(ranking, width, settings)


def _legend_width(labels: Sequence[str], rows: int) -> float:
    # Matplotlib fills the columns evenly, the first ones taking one entry more.
    columns = ceil(len(labels) / rows)
    size, longer = divmod(len(labels), columns)
    starts = [i * size + min(i, longer) for i in range(columns + 1)]
    return sum(
        _KEY_WIDTH + max(map(text_width, labels[starts[i] : starts[i + 1]])) for i in range(columns)
    )
