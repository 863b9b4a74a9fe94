"""Which tables and figures a report holds for one dataset."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from fusionmetrics.reports import score_tables, statistics_tables
from fusionmetrics.reports.comparison import Comparison
from fusionmetrics.reports.figures.agreement import agreement_figure
from fusionmetrics.reports.figures.bars import bars_figure
from fusionmetrics.reports.figures.critical_difference import critical_difference_figure
from fusionmetrics.reports.figures.curves import cumulative_figure, per_pair_figure
from fusionmetrics.reports.figures.grid import Region, comparison_figure
from fusionmetrics.reports.figures.quality_time import quality_time_figure, timed_methods
from fusionmetrics.reports.figures.radar import radar_figure, radar_metrics
from fusionmetrics.reports.inference import rank_test
from fusionmetrics.reports.naming import metric_stems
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

    comparison: Comparison
    prefix: str
    tables: dict[str, Table]
    plots: list[Plot]

    def figure_stem(self, plot: Plot) -> str:
        return f"figures/{self.prefix}{plot.name}"


def tables_of(
    comparison: Comparison, reference: str | None, ablation: Sequence[str]
) -> dict[str, Table]:
    """Every table that has something to say, by the name of its files."""
    tables = {
        "leaderboard": score_tables.leaderboard_table(comparison),
        "leaderboard-sd": score_tables.leaderboard_table(comparison, spread="sd"),
        "leaderboard-interval": score_tables.leaderboard_table(comparison, spread="interval"),
    }
    if ablation:
        tables["ablation"] = score_tables.ablation_table(comparison, ablation[0], ablation[1:])
    tables["cost"] = score_tables.cost_table(comparison)
    if len(comparison.ranked) > 1 or reference:
        tables["significance"] = statistics_tables.significance_table(comparison, reference)
        tables["ranks"] = statistics_tables.ranks_table(comparison)
        tables["friedman"] = statistics_tables.friedman_table(comparison)
    if comparison.ranked and comparison.controls:
        tables["controls"] = statistics_tables.controls_table(comparison)
    if min(comparison.ranks.shape) > 1:
        tables["agreement"] = statistics_tables.agreement_table(comparison)
    if comparison.run.failures:
        tables["failures"] = score_tables.failures_table(comparison)
    return tables


def plots_of(
    comparison: Comparison, pairs: Sequence[str], regions: Sequence[Region]
) -> Iterator[Plot]:
    """Every figure that can be drawn."""
    # Drawn at once, so that a wrong pair or region is refused before anything is written.
    grid = comparison_figure(comparison, pairs, regions)
    yield Plot(
        "comparison", "The sources and each method's result", lambda: grid, from_scores=False
    )
    if radar_metrics(comparison):
        yield Plot("radar", "All metrics at once", partial(radar_figure, comparison))
    if not rank_test(comparison, None).obstacle:
        draw = partial(critical_difference_figure, comparison)
        yield Plot("critical-difference", "Which gaps in rank are more than chance", draw)
    if timed_methods(comparison):
        yield Plot("quality-time", "Quality against time", partial(quality_time_figure, comparison))
    if min(comparison.ranks.shape) > 1:
        yield Plot("agreement", "How the metrics agree", partial(agreement_figure, comparison))
    for key, stem in metric_stems(comparison.metrics).items():
        kinds: list[tuple[str, str, Callable[..., Figure]]] = [
            ("bars", "Means with intervals", bars_figure),
            ("per-pair", "Pair by pair", per_pair_figure),
            ("cumulative", "Cumulative distribution", cumulative_figure),
        ]
        if not rank_test(comparison, key).obstacle:
            kinds.append(("critical-difference", "Critical difference", critical_difference_figure))
        for kind, caption, figure in kinds if comparison.means[key].notna().any() else ():
            yield Plot(f"{kind}-{stem}", caption, partial(figure, comparison, key), key)
