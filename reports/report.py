"""The whole report, written into a folder."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.names import name_list
from fusionmetrics._support.progress import progress
from fusionmetrics._support.written_files import WrittenFiles, writing_into
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.bibliography import report_bibliography
from fusionmetrics.reports.contents import Section, plots_of, tables_of
from fusionmetrics.reports.figures.canvas import DPI
from fusionmetrics.reports.figures.files import drawn_from, figure_bytes
from fusionmetrics.reports.figures.grid import Regions, as_regions
from fusionmetrics.reports.page.gallery import Gallery
from fusionmetrics.reports.page.html import page_html
from fusionmetrics.reports.selection import Runs, as_list, compare_datasets
from fusionmetrics.reports.tables.scores import datasets_table
from fusionmetrics.tables import Table

PAGE = "report.html"

_DPI_RANGE = range(50, 1201)
_LATEX_START = rb"""\documentclass{article}
\usepackage[a4paper,margin=15mm]{geometry}
\usepackage{booktabs,graphicx}
\pagestyle{empty}
\begin{document}
"""


def write_report(
    runs: Runs,
    out: str | os.PathLike[str] | None = None,
    *,
    reference: str | None = None,
    ablation: Sequence[str] | None = None,
    pairs: Sequence[str] | None = None,
    regions: Regions = (),
    dpi: int = DPI,
    force: bool = False,
    **choices: Any,
) -> Path:
    """Write every table and figure, the BibTeX and the web page; return the page's path.

    `out` is by default the first run's folder. The others are tested against `reference`.
    `ablation` names a baseline and then its variants. `pairs` and `regions` are those of
    `comparison_figure`, `dpi` is that of the PNGs, and `choices` are those of `compare_datasets`.

    If a file that would be replaced has been edited, or is not ours, nothing is written unless
    `force` is true.
    """
    if dpi not in _DPI_RANGE:
        raise InputError(
            f"Cannot draw at {dpi} dpi. Choose from {_DPI_RANGE[0]} to {_DPI_RANGE[-1]}."
        )
    rankings = compare_datasets(runs, **choices)
    folder = rankings[0].run.folder if out is None else Path(out).expanduser().absolute()
    if folder.is_file():
        raise InputError(
            f"Cannot write the report into {folder}, which is a file. Give --out a folder."
        )
    sections = _sections(rankings, reference, as_list(ablation), as_list(pairs), regions)
    overview = datasets_table(rankings) if len(rankings) > 1 else None
    documents = _documents(sections, overview)
    for run in (ranking.run for ranking in rankings):
        if run.source(next(iter(run.pairs)), "a") is None:
            moved = f"The sources of {run.dataset} have moved or changed, so the report lacks them."
            warnings.warn(moved, InputWarning, stacklevel=2)
    galleries = [Gallery(ranking.run, folder) for ranking in rankings]
    figures = [name for s in sections for plot in s.plots for name in s.figure_files(plot)]
    paths = [PAGE, *documents, *figures, *(name for each in galleries for name in each.files)]

    with writing_into(folder, "report", force) as files:
        files.check_replaceable(paths)
        _remove_all_but(files, paths)
        for name, content in documents.items():
            files.write(name, content)
        _write_figures(files, sections, dpi)
        for gallery in galleries:
            gallery.write(files)
        page = page_html(folder, sections, galleries, overview)
        files.write(PAGE, page.encode(errors="backslashreplace"))
    return folder / PAGE


def _sections(
    rankings: list[Ranking],
    reference: str | None,
    ablation: list[str],
    pairs: list[str],
    regions: Regions,
) -> list[Section]:
    """Each dataset's section, with the methods and pairs asked for that are its own."""
    folders = file_names([ranking.run.dataset for ranking in rankings])
    all_methods = {name for ranking in rankings for name in ranking.run.methods}
    all_pairs = {pair for ranking in rankings for pair in ranking.run.pairs}
    sections = []
    for ranking in rankings:
        run = ranking.run
        # A name that no dataset has stays, to be refused with a suggestion.
        elsewhere = (all_methods - run.methods.keys()) | (all_pairs - run.pairs.keys())
        rows = (
            []
            if elsewhere.intersection(ablation[:1])
            else [n for n in ablation if n not in elsewhere]
        )
        tables = tables_of(ranking, None if reference in elsewhere else reference, rows)
        plots = plots_of(
            ranking,
            [pair for pair in pairs if pair not in elsewhere],
            [region for region in as_regions(regions) if region.pair not in elsewhere],
        )
        prefix = f"{folders[run.dataset]}/" if len(rankings) > 1 else ""
        sections.append(Section(ranking, prefix, tables, list(plots)))
    return sections


def _documents(sections: list[Section], overview: Table | None) -> dict[str, bytes]:
    """Each table in each format, all of them in one document, and the BibTeX."""
    tables = {"datasets": overview} if overview else {}
    tables |= {s.prefix + name: table for s in sections for name, table in s.tables.items()}
    # A list of failures may run to thousands of rows, which no printed page holds.
    printed = [name for name in tables if not name.endswith("failures")]
    files: dict[str, bytes] = {}
    for name, table in tables.items():
        files |= table.files(f"tables/{name}", "markdown", "csv", *["latex"] * (name in printed))
    floats = b"\\clearpage\n".join(files[f"tables/{name}.tex"] for name in printed)
    sources = report_bibliography([section.ranking.run for section in sections])
    return files | {
        "report.md": b"\n".join(files[f"tables/{name}.md"] for name in printed),
        "report.tex": _LATEX_START + floats + b"\\end{document}\n",
        "report.bib": sources.encode(errors="backslashreplace"),
    }


def _remove_all_but(files: WrittenFiles, wanted: list[str]) -> None:
    """Delete what only an earlier report had, unless the user has edited it."""
    unwanted = sorted(set(files.paths()) - set(wanted))
    for name in unwanted:
        files.remove(name)
    if kept := [name for name in unwanted if (files.folder / name).exists()]:
        warnings.warn(
            f"Kept in {files.folder} because you edited them, but no part of this report: "
            f"{name_list(kept)}.",
            InputWarning,
            stacklevel=3,
        )


def _write_figures(files: WrittenFiles, sections: list[Section], dpi: int) -> None:
    """Draw those that are not up to date."""
    with progress("Drawing figures", sum(len(section.plots) for section in sections)) as advance:
        for section in sections:
            scores = drawn_from(section.ranking, dpi)
            for plot in section.plots:
                names, key = section.figure_files(plot), scores if plot.from_scores else ""
                if not all(files.is_current(name, key) for name in names):
                    figure = plot.draw()
                    for name in names:
                        files.write(name, figure_bytes(figure, name, dpi), key)
                advance()
