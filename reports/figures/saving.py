"""The files of a report's figures: each as PDF and PNG, its caption, and a float for LaTeX."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from fusionmetrics._support.progress import progress
from fusionmetrics._support.written_files import WrittenFiles
from fusionmetrics.reports.contents import Section
from fusionmetrics.reports.figures.files import drawn_from, figure_bytes
from fusionmetrics.reports.plots import Drawn, Plot
from fusionmetrics.tables.latex_text import escape, label, source

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDINGS = (".png", ".pdf", "-caption.txt", ".tex")
_WIDEST_COLUMN = 3.6  # inches


def figure_paths(sections: Sequence[Section]) -> list[str]:
    stems = (section.figure_stem(plot) for section in sections for plot in section.plots)
    return [stem + ending for stem in stems for ending in _ENDINGS]


def draw_figures(
    sections: Sequence[Section], dpi: int, files: WrittenFiles | None
) -> dict[str, Drawn]:
    """Every figure by its stem. With `files` they are saved, unless they are up to date there."""
    drawn = {}
    with progress("Drawing figures", sum(len(section.plots) for section in sections)) as advance:
        for section in sections:
            scores = drawn_from(section.ranking, dpi)
            for plot in section.plots:
                stem = section.figure_stem(plot)
                if files:
                    drawn[stem] = _saved(plot, stem, dpi, files, scores * plot.from_scores)
                else:
                    figure = plot.draw()
                    drawn[stem] = Drawn(figure_bytes(figure, ".png", dpi), _caption(figure, plot))
                advance()
    return drawn


def _saved(plot: Plot, stem: str, dpi: int, files: WrittenFiles, key: str) -> Drawn:
    png, pdf, caption, latex = paths = [stem + ending for ending in _ENDINGS]
    if not all(files.is_current(path, key) for path in paths):
        figure = plot.draw()
        for path in (png, pdf):
            files.write(path, figure_bytes(figure, path, dpi), key)
        text = _caption(figure, plot)
        texts = {caption: f"{text}\n", latex: _float(stem, figure.get_figwidth(), text)}
        for path, content in texts.items():
            files.write(path, content.encode(errors="backslashreplace"), key)
    text = (files.folder / caption).read_text(encoding="utf-8").strip()
    return Drawn((files.folder / png).read_bytes(), text, pdf)


def _caption(figure: "Figure", plot: Plot) -> str:
    return getattr(figure, "caption", "") or f"{plot.caption}."


def _float(stem: str, inches: float, caption: str) -> str:
    """It finds the PDF beside itself, wherever the manuscript lies, and never enlarges it."""
    environment = "figure" if inches <= _WIDEST_COLUMN else "figure*"
    width = rf"\ifdim{inches:.2f}in>\linewidth\linewidth\else{inches:.2f}in\fi"
    file = rf"\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi {stem.rpartition('/')[2]}.pdf"
    return source(
        [
            r"% Needs \usepackage{graphicx}.",
            rf"\begin{{{environment}}}[tp]",
            r"\centering",
            rf"\includegraphics[width={width},height=0.85\textheight,keepaspectratio]{{{file}}}",
            rf"\caption{{{escape(caption)}}}",
            label(f"fig:{stem.removeprefix('figures/')}"),
            rf"\end{{{environment}}}",
        ]
    )
