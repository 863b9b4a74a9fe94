"""The whole report, written into a folder."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.hashes import digest
from fusionmetrics.catalogue import bibtex
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.comparison import Comparison, Runs, as_list, compare_datasets
from fusionmetrics.reports.contents import Section, plots_of, tables_of
from fusionmetrics.reports.figures.canvas import DPI, save_figure
from fusionmetrics.reports.figures.grid import Regions, as_regions
from fusionmetrics.reports.ledger import Ledger
from fusionmetrics.reports.page.gallery import Gallery
from fusionmetrics.reports.page.html import page_html
from fusionmetrics.reports.score_tables import datasets_table
from fusionmetrics.tables import Table

PAGE = "report.html"

_TABLE_FILES = {".md": "markdown", ".csv": "csv", ".tex": "latex"}
_DPI_RANGE = range(50, 1201)
_LATEX_START = r"""\documentclass{article}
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
    **choices: Any,
) -> Path:
    """Write every table and figure, the BibTeX and the web page; return the page's path.

    `out` is by default the first run's folder. The others are tested against `reference`.
    `ablation` names a baseline and then its variants. `pairs` and `regions` are those of
    `comparison_figure`, `dpi` is that of the PNGs, and `choices` are those of `compare_datasets`.
    """
    if dpi not in _DPI_RANGE:
        raise InputError(
            f"Cannot draw at {dpi} dpi. Choose from {_DPI_RANGE[0]} to {_DPI_RANGE[-1]}."
        )
    comparisons = compare_datasets(runs, **choices)
    folder = comparisons[0].run.folder if out is None else Path(out).expanduser().absolute()
    sections = _sections(comparisons, reference, as_list(ablation), as_list(pairs), regions)
    overview = datasets_table(comparisons) if len(comparisons) > 1 else None
    texts = _texts(sections, overview)
    for run in (comparison.run for comparison in comparisons):
        if run.source(next(iter(run.pairs)), "a") is None:
            moved = f"The sources of {run.dataset} have moved or changed, so the report lacks them."
            warnings.warn(moved, InputWarning, stacklevel=2)
    galleries = [Gallery(comparison.run, folder) for comparison in comparisons]
    files = dict.fromkeys([PAGE, *texts, *(file for g in galleries for file in g.files)], "")
    plots = {}
    for section in sections:
        state = digest(section.comparison.digest(), dpi)
        for plot in section.plots:
            names = [section.figure_stem(plot) + suffix for suffix in (".png", ".pdf")]
            files |= dict.fromkeys(names, state if plot.from_scores else "")
            plots[plot] = names

    try:
        ledger = Ledger(folder)
        done = ledger.claim(files)
        for name, text in texts.items():
            _write(folder / name, text)
        for plot, names in plots.items():
            if not done.issuperset(names):
                figure = plot.draw()
                for name in names:
                    save_figure(figure, folder / name, dpi)
        ledger.record(files)
        _write(folder / PAGE, page_html(folder, sections, galleries, overview))
    except OSError as error:
        raise InputError(
            f"Cannot write the report into {folder} ({error.strerror}). Choose another with --out."
        ) from error
    return folder / PAGE


def _sections(
    comparisons: list[Comparison],
    reference: str | None,
    ablation: list[str],
    pairs: list[str],
    regions: Regions,
) -> list[Section]:
    """Each dataset's section, with the methods and pairs asked for that are its own."""
    folders = file_names([comparison.run.dataset for comparison in comparisons])
    all_methods = {name for comparison in comparisons for name in comparison.run.methods}
    all_pairs = {pair for comparison in comparisons for pair in comparison.run.pairs}
    sections = []
    for comparison in comparisons:
        run = comparison.run
        # A name that no dataset has stays, to be refused with a suggestion.
        elsewhere = (all_methods - run.methods.keys()) | (all_pairs - run.pairs.keys())
        rows = (
            []
            if elsewhere.intersection(ablation[:1])
            else [n for n in ablation if n not in elsewhere]
        )
        tables = tables_of(comparison, None if reference in elsewhere else reference, rows)
        plots = plots_of(
            comparison,
            [pair for pair in pairs if pair not in elsewhere],
            [region for region in as_regions(regions) if region.pair not in elsewhere],
        )
        prefix = f"{folders[run.dataset]}/" if len(comparisons) > 1 else ""
        sections.append(Section(comparison, prefix, tables, list(plots)))
    return sections


def _texts(sections: list[Section], overview: Table | None) -> dict[str, str]:
    """Each table in each format, all of them in one document, and the metrics' BibTeX."""
    tables = {"datasets": overview} if overview else {}
    tables |= {s.prefix + name: table for s in sections for name, table in s.tables.items()}
    # A list of failures may run to thousands of rows, which no printed page holds.
    shown = [name for name in tables if not name.endswith("failures")]
    texts = {
        f"tables/{name}{suffix}": table.render(format)
        for name, table in tables.items()
        for suffix, format in _TABLE_FILES.items()
        if name in shown or format != "latex"
    }
    floats = "\\clearpage\n".join(texts[f"tables/{name}.tex"] for name in shown)
    return texts | {
        "report.md": "\n".join(texts[f"tables/{name}.md"] for name in shown),
        "report.tex": f"{_LATEX_START}{floats}\\end{{document}}\n",
        "report.bib": bibtex(key for section in sections for key in section.comparison.metrics),
    }


def _write(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="backslashreplace"))
