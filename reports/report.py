"""The whole report, written into a folder."""

import os
import warnings
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from fusionmetrics._support.names import name_list
from fusionmetrics._support.written_files import WrittenFiles, writing_into
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.bibliography import report_bibliography
from fusionmetrics.reports.contents import plots_by_dataset, sections_of, tables_by_dataset
from fusionmetrics.reports.documents import documents
from fusionmetrics.reports.figures.files import DPI
from fusionmetrics.reports.figures.regions import Regions, as_regions
from fusionmetrics.reports.figures.saving import draw_figures, figure_paths
from fusionmetrics.reports.options import as_list, one_of, reading
from fusionmetrics.reports.page.page import PAGE, Page
from fusionmetrics.reports.selection import Runs, as_given, compare_datasets, opened
from fusionmetrics.reports.tables.scores import LAYOUTS, datasets_table

PARTS = ("tables", "figures", "page")

_DPI_RANGE = range(50, 1201)


def write_report(
    runs: Runs,
    out: str | os.PathLike[str] | None = None,
    *,
    only: Sequence[str] | None = None,
    everything: bool = False,
    reference: str | None = None,
    ablation: Sequence[str] | None = None,
    layout: str = "side",
    pairs: Sequence[str] | None = None,
    regions: Regions = (),
    insets: str = "below",
    colours: Sequence[str] | None = None,
    dpi: int = DPI,
    force: bool = False,
    then: Callable[[Ranking], object] | None = None,
    **choices: Any,
) -> Path:
    """Write the tables, figures, BibTeX and web page; return the page's path.

    `out` is by default the first folder given. `only` names some of "tables", "figures" and
    "page"; without the page, the folder is returned. `everything` adds the tables and figures
    that papers seldom print. The others are tested against `reference`. `ablation` names a
    baseline and then its variants, which need not be among the `methods` of the other tables.

    `layout` is that of `datasets_table`. `pairs`, `regions`, `insets` and `colours` are those of
    `comparison_figure`, `dpi` is that of the PNGs, and `choices` are those of `compare_datasets`.
    At the end, `then` is called with the ranking of each dataset.

    If a file that would be replaced has been edited, or is not ours, nothing is written unless
    `force` is true.
    """
    parts = [one_of(part, PARTS, "only") for part in as_list(only)] or PARTS
    one_of(layout, LAYOUTS, "layout")
    if dpi not in _DPI_RANGE:
        raise InputError(
            f"Cannot draw at {dpi} dpi. Choose from {_DPI_RANGE[0]} to {_DPI_RANGE[-1]}."
        )
    given = as_given(runs)
    stored = opened(given)
    rankings = compare_datasets(stored, **choices)
    folder = _folder(given[0] if out is None else out)
    _warn_of_gaps(rankings, shows_images=parts != ["tables"])

    studies = rankings
    if ablation and choices.get("methods"):
        wider = [*as_list(choices["methods"]), *as_list(ablation)]
        with reading("ablation"):
            studies = compare_datasets(stored, **choices | {"methods": wider})
    tables = tables_by_dataset(rankings, reference, studies, as_list(ablation))
    plots = {}
    if "figures" in parts or "page" in parts:
        grid = {"insets": insets, "colours": colours}
        plots = plots_by_dataset(rankings, everything, as_list(pairs), as_regions(regions), **grid)
    sections = sections_of(tables, plots)
    overview = datasets_table(rankings, layout=layout) if len(rankings) > 1 else None
    quoted = (name for ranking in rankings for name in ranking.reported)
    bibliography = report_bibliography([ranking.run for ranking in studies], quoted)

    texts = documents(sections, overview, bibliography, everything) if "tables" in parts else {}
    page = Page(folder, sections, overview, bibliography) if "page" in parts else None
    paths = [*texts, *(figure_paths(sections) if "figures" in parts else ())]
    paths += page.paths if page else []
    with writing_into(folder, "report", force) as files:
        files.check_replaceable(paths)
        _remove_all_but(files, paths, parts)
        for name, content in texts.items():
            files.write(name, content)
        figures = draw_figures(sections, dpi, files if "figures" in parts else None)
        if page:
            page.write(files, figures)
    if then:
        for ranking in rankings:
            then(ranking)
    return folder / PAGE if "page" in parts else folder


def _folder(given: "Run | Ranking | str | os.PathLike[str]") -> Path:
    if isinstance(given, Run | Ranking):
        return (given if isinstance(given, Run) else given.run).folder
    folder = Path(given).expanduser().absolute()
    if folder.is_file():
        raise InputError(
            f"Cannot write the report into {folder}, which is a file. Give --out a folder."
        )
    return folder


def _warn_of_gaps(rankings: list[Ranking], shows_images: bool) -> None:
    for ranking in rankings:
        run, gaps = ranking.run, []
        if shows_images and run.source(next(iter(run.pairs)), "a") is None:
            gaps.append(
                f"The sources of {run.dataset} have moved or changed, so the report lacks them."
            )
        if partial := [name for name in ranking.incomplete if ranking.pair_counts[name]]:
            gaps.append(
                f"Not ranked on {run.dataset}, for lack of some results: {name_list(partial)}. "
                "To rank all methods on the pairs that they share, give --common-pairs."
            )
        for gap in gaps:
            warnings.warn(gap, InputWarning, stacklevel=3)


def _remove_all_but(files: WrittenFiles, wanted: list[str], parts: Collection[str]) -> None:
    """Delete what only an earlier report had in these parts, unless the user has edited it."""
    unwanted = sorted(path for path in set(files.paths()) - set(wanted) if _part_of(path) in parts)
    for name in unwanted:
        files.remove(name)
    if kept := [name for name in unwanted if (files.folder / name).exists()]:
        warnings.warn(
            f"Kept in {files.folder} because you edited them, but no part of this report: "
            f"{name_list(kept)}.",
            InputWarning,
            stacklevel=3,
        )


def _part_of(path: str) -> str:
    folder, slash, _ = path.partition("/")
    if slash:
        return folder if folder in PARTS else "page"
    return "page" if path == PAGE else "tables"
