"""The look that all figures share.

Sizes are in inches and set by hand: that gives exact column widths, and spares Matplotlib's
layout pass, which would double the time of a figure.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any, cast

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2DBase, ScaledTranslation, Transform

from fusionmetrics._support.names import spoken_list
from fusionmetrics.benchmark.leaderboard import remarks_on
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.figures.files import DPI, figure_bytes
from fusionmetrics.reports.figures.lettering import (
    FONT_SIZE,
    families,
    fitted_apart,
    printable,
    text_width,
)
from fusionmetrics.reports.figures.palette import CONTROL, Style, method_styles

COLUMN_WIDTH = 3.5
PAGE_WIDTH = 7.16
EDGE = 0.05
LINE = 0.135  # of text
INK, FAINT, RULE = "#222222", "#666666", "#e4e4e4"

_NOTEBOOK_DPI = 130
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
    "xtick.labelsize": FONT_SIZE - 1,
    "ytick.labelsize": FONT_SIZE - 1,
    "pdf.compression": 3,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.dpi": DPI,
    "savefig.bbox": None,
}


class PaperFigure(Figure):
    """A figure that keeps its settings when it is saved later, with a `caption` to go under it."""

    settings: dict[Any, Any]
    caption = ""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context(self.settings):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """A notebook shows this, whether pyplot has been set up or not."""
        return figure_bytes(self, ".png", _NOTEBOOK_DPI)


class Canvas:
    """A figure that grows downwards: each call takes the next strip of it."""

    def __init__(self, ranking: Ranking, width: float, settings: dict[Any, Any]) -> None:
        self.figure = PaperFigure((width, 1), dpi=100)
        self.figure.settings = settings
        self.width = width
        self._ranking = ranking
        self._styles = method_styles(ranking.all_methods, ranking.ours)
        self._labels: dict[float, dict[str, str]] = {}
        self._named: dict[str, str] = {}
        self._sentences: list[str] = []
        self._depth = EDGE
        self._boxes: list[tuple[Axes, float, float, float, float]] = []

    def style(self, method: str) -> Style:
        return self._styles.get(method, CONTROL)  # Controls have none.

    def line(self, method: str, linewidth: float, markersize: float = 2.8) -> dict[str, Any]:
        """The options of a method's line. Ours is thicker, and lies on top."""
        look = self.style(method)._asdict() | {"linewidth": linewidth, "markersize": markersize}
        if method == self._ranking.ours:
            look |= {"linewidth": 1.8 * linewidth, "markersize": 2 * markersize, "zorder": 5}
        return look

    def weight(self, method: str) -> str:
        """Of the font of a method's name."""
        return "bold" if method == self._ranking.ours else "normal"

    def label(self, method: str, inches: float) -> str:
        """A method's name, cut to this width if need be. The caption says what must be known."""
        ranking = self._ranking
        if inches not in self._labels:
            self._labels[inches] = fitted_apart(map(ranking.label, ranking.run.methods), inches)
        self._named[method] = self._labels[inches][ranking.label(method)]
        return self._named[method]

    def axes(self, height: float, **options: Any) -> Axes:
        """Axes of this height. `options` are those of `row`."""
        return self.row(1, 1, height, **options)[0]

    def row(
        self,
        count: int,
        columns: int,
        height: float,
        *,
        left: float = 0.55,
        right: float = 0.1,
        above: float = 0.04,
        below: float = 0.37,
        **options: Any,
    ) -> list[Axes]:
        """Axes in the first `count` of so many columns, each with these margins for its labels."""
        self._depth += above + height
        pitch = self.width / columns
        row = [self.figure.add_axes((0, 0, 1, 1), **options) for _ in range(count)]
        for column, axes in enumerate(row):
            self._boxes.append(
                (axes, column * pitch + left, self._depth, pitch - left - right, height)
            )
        self._depth += below
        return row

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
        entries = zip(handles, labels, legend.get_texts(), legend.get_lines(), strict=True)
        for name, label, text, sample in entries:
            text.set(text=label, weight=self.weight(name))
            sample.set_markersize(self.line(name, 1, 3.6)["markersize"])
        self._depth += rows * LINE + 0.03

    def note(self, text: str) -> None:
        """Add to the caption. No footnote is drawn into a figure."""
        self._sentences += filter(None, [text.strip()])

    def finish(self) -> Figure:
        self.figure.caption = " ".join([*self._sentences, *self._remarks()])
        height = self._depth + EDGE
        self.figure.set_size_inches(self.width, height)
        for axes, left, depth, wide, tall in self._boxes:
            axes.set_position(
                (left / self.width, 1 - depth / height, wide / self.width, tall / height)
            )
        return self.figure

    def _remarks(self) -> Iterator[str]:
        """What a reader must know of the methods that the figure names."""
        ranking, about = self._ranking, defaultdict(list)
        for method, shown in self._named.items():
            label = ranking.label(method)
            if shown != printable(label):
                yield f"“{shown}” is {label}."
            for remark in remarks_on(ranking.run.methods[method]):
                about[remark].append(label)
        for remark, labels in about.items():
            text = remark if remark[1:2].isupper() else remark[0].lower() + remark[1:]
            yield f"{spoken_list(labels)}: {text}"

    def _from_top_left(self) -> Transform:
        corner = ScaledTranslation(0, 1, cast(Affine2DBase, self.figure.transFigure))
        return self.figure.dpi_scale_trans + corner


@contextmanager
def new_canvas(
    ranking: Ranking, width: float = COLUMN_WIDTH, names: Sequence[str] = ()
) -> Iterator[Canvas]:
    """A canvas, with our settings in force while it is drawn on. `names` need fonts too."""
    run = ranking.run
    texts = [
        *ranking.source_names,
        *map(ranking.label, run.methods),
        *map(ranking.head, run.metrics),
    ]
    texts += [ranking.title, *run.groups, *names]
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
