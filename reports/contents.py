"""Which tables and figures a report holds for each dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fusionmetrics._support.file_names import file_names
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.downstream.tables import downstream_tables
from fusionmetrics.reports.figures.regions import Region
from fusionmetrics.reports.naming import find_method
from fusionmetrics.reports.options import reading
from fusionmetrics.reports.plots import Plot
from fusionmetrics.reports.tables.costs import cost_table
from fusionmetrics.reports.tables.metric_checks import agreement_table, controls_table
from fusionmetrics.reports.tables.scores import ablation_table, failures_table, leaderboard_table
from fusionmetrics.reports.tables.significance import (
    friedman_table,
    ranks_table,
    significance_table,
)
from fusionmetrics.tables import Table

#: These get files of their own only on request. The page and report.md hold them in any case.
FURTHER_TABLES = (
    "leaderboard-sd",
    "leaderboard-interval",
    "detection-interval",
    "segmentation-interval",
    "ranks",
    "friedman",
    "controls",
    "agreement",
)


@dataclass(frozen=True)
class Section:
    """One dataset's part of a report. Its files' names start with `prefix`."""

    ranking: Ranking
    prefix: str
    tables: dict[str, Table]
    plots: Sequence[Plot]

    def __post_init__(self) -> None:
        for name, table in self.tables.items():
            table.label = f"tab:{self.prefix}{name}"

    def figure_stem(self, plot: Plot) -> str:
        return f"figures/{self.prefix}{plot.name}"


def tables_of(
    ranking: Ranking, reference: str | None = None, ablation: Table | None = None
) -> dict[str, Table]:
    """Every table that has something to say, by the name of its files."""
    tables = {
        "leaderboard": leaderboard_table(ranking),
        "leaderboard-sd": leaderboard_table(ranking, spread="sd"),
        "leaderboard-interval": leaderboard_table(ranking, spread="interval"),
    }
    if ablation:
        tables["ablation"] = ablation
    tables |= downstream_tables(ranking)
    tables["cost"] = cost_table(ranking)
    if len(ranking.ranked) > 1 or reference:
        tables["significance"] = significance_table(ranking, reference)
        tables["ranks"] = ranks_table(ranking)
        tables["friedman"] = friedman_table(ranking)
    if ranking.ranked and ranking.controls:
        tables["controls"] = controls_table(ranking)
    if min(ranking.ranks.shape) > 1:
        tables["agreement"] = agreement_table(ranking)
    if ranking.run.failures:
        tables["failures"] = failures_table(ranking)
    return tables


def tables_by_dataset(
    rankings: Sequence[Ranking],
    reference: str | None,
    studies: Sequence[Ranking],
    ablation: Sequence[str],
) -> dict[Ranking, dict[str, Table]]:
    """Each dataset takes those of the named methods that it has. `studies` hold the ablation's."""
    with reading("ablation"):
        named = [find_method(name, *(study.run for study in studies)) for name in ablation]
    with reading("reference"):
        reference = reference and find_method(reference, *(it.run for it in rankings))
    tables = {}
    for ranking, study in zip(rankings, studies, strict=True):
        rows = [name for name in named if name in study.run.methods]
        # A baseline that was named alone is set against every other method.
        wanted = named and rows[:1] == named[:1] and (len(rows) > 1 or len(named) == 1)
        changes = ablation_table(study, rows[0], rows[1:]) if wanted else None
        own = reference if reference in ranking.run.methods else None
        tables[ranking] = tables_of(ranking, own, changes)
    return tables


def plots_by_dataset(
    rankings: Sequence[Ranking],
    every: bool,
    pairs: Sequence[str],
    regions: Sequence[Region],
    **grid_options: Any,
) -> dict[Ranking, list[Plot]]:
    """The figures that papers print, or `every` one. Each dataset takes the pairs that it has."""
    # A report of tables alone must not wait for Matplotlib.
    from fusionmetrics.reports.downstream.figures import downstream_plots
    from fusionmetrics.reports.figures.choosing import further_plots, usual_plots

    all_pairs = {pair for ranking in rankings for pair in ranking.run.pairs}
    plots = {}
    for ranking in rankings:
        # A name that no dataset has stays, to be refused with a suggestion.
        elsewhere = all_pairs - ranking.run.pairs.keys()
        grid_options["pairs"] = [pair for pair in pairs if pair not in elsewhere]
        grid_options["regions"] = [region for region in regions if region.pair not in elsewhere]
        plots[ranking] = [*usual_plots(ranking, **grid_options), *downstream_plots(ranking)]
        plots[ranking] += further_plots(ranking) if every else ()
    return plots


def sections_of(
    tables: Mapping[Ranking, dict[str, Table]], plots: Mapping[Ranking, list[Plot]]
) -> list[Section]:
    """Of several datasets, each has a folder of its own."""
    folders = file_names([ranking.run.dataset for ranking in tables])
    return [
        Section(it, f"{folders[it.run.dataset]}/" * (len(tables) > 1), own, plots.get(it, []))
        for it, own in tables.items()
    ]
