"""Which tables and figures a report holds for one dataset."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.figures.agreement import agreement_figure
from fusionmetrics.reports.figures.bars import bars_figure
from fusionmetrics.reports.figures.critical_difference import critical_difference_figure
from fusionmetrics.reports.figures.curves import cumulative_figure, per_pair_figure
from fusionmetrics.reports.figures.files import metric_stems
from fusionmetrics.reports.figures.grid import Region, comparison_figure
from fusionmetrics.reports.figures.quality_time import quality_time_figure, timed_methods
from fusionmetrics.reports.figures.radar import radar_figure, radar_metrics
from fusionmetrics.reports.statistics.friedman import rank_test
from fusionmetrics.reports.tables.costs import cost_table
from fusionmetrics.reports.tables.metric_checks import agreement_table, controls_table
from fusionmetrics.reports.tables.scores import ablation_table, failures_table, leaderboard_table
from fusionmetrics.reports.tables.significance import (
    friedman_table,
    ranks_table,
    significance_table,
)
from fusionmetrics.tables import Table


@dataclass(frozen=True)
class Plot:
    """A figure that is yet to be drawn."""

    name: str
    caption: str
    draw: Callable[[], Figure]
    metric: str | None = None
    #: Drawn from the scores and times alone, so it is up to date while they are the same.
    from_scores: bool = True


@dataclass(frozen=True)
class Section:
    """One dataset's part of a report. Its files' names start with `prefix`."""

    ranking: Ranking
    prefix: str
    tables: dict[str, Table]
    plots: list[Plot]

    def figure_stem(self, plot: Plot) -> str:
        return f"figures/{self.prefix}{plot.name}"

    def figure_files(self, plot: Plot) -> list[str]:
        return [self.figure_stem(plot) + suffix for suffix in (".png", ".pdf")]


def tables_of(ranking: Ranking, reference: str | None, ablation: Sequence[str]) -> dict[str, Table]:
    """Every table that has something to say, by the name of its files."""
    tables = {
        "leaderboard": leaderboard_table(ranking),
        "leaderboard-sd": leaderboard_table(ranking, spread="sd"),
        "leaderboard-interval": leaderboard_table(ranking, spread="interval"),
    }
    if ablation:
        tables["ablation"] = ablation_table(ranking, ablation[0], ablation[1:])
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


def plots_of(ranking: Ranking, pairs: Sequence[str], regions: Sequence[Region]) -> Iterator[Plot]:
    """Every figure that can be drawn."""
    # Drawn at once, so that a wrong pair or region is refused before anything is written.
    grid = comparison_figure(ranking, pairs, regions)
    yield Plot(
        "comparison", "The sources and each method's result", lambda: grid, from_scores=False
    )
    if radar_metrics(ranking):
        yield Plot("radar", "All metrics at once", partial(radar_figure, ranking))
    if not rank_test(ranking, None).obstacle:
        draw = partial(critical_difference_figure, ranking)
        yield Plot("critical-difference", "Which gaps in rank are more than chance", draw)
    if timed_methods(ranking):
        yield Plot("quality-time", "Quality against time", partial(quality_time_figure, ranking))
    if min(ranking.ranks.shape) > 1:
        yield Plot("agreement", "How the metrics agree", partial(agreement_figure, ranking))
    for key, stem in metric_stems(ranking.metrics).items():
        kinds: list[tuple[str, str, Callable[..., Figure]]] = [
            ("bars", "Means with intervals", bars_figure),
            ("per-pair", "Pair by pair", per_pair_figure),
            ("cumulative", "Cumulative distribution", cumulative_figure),
        ]
        if not rank_test(ranking, key).obstacle:
            kinds.append(("critical-difference", "Critical difference", critical_difference_figure))
        for kind, caption, figure in kinds if ranking.means[key].notna().any() else ():
            yield Plot(f"{kind}-{stem}", caption, partial(figure, ranking, key), key)
