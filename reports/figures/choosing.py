"""Which figures a report holds for one dataset."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from matplotlib.figure import Figure

from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.figures.agreement import agreement_figure
from fusionmetrics.reports.figures.bars import bars_figure
from fusionmetrics.reports.figures.critical_difference import critical_difference_figure
from fusionmetrics.reports.figures.curves import cumulative_figure, per_pair_figure
from fusionmetrics.reports.figures.files import metric_stems
from fusionmetrics.reports.figures.grid import comparison_figure
from fusionmetrics.reports.figures.quality_time import quality_time_figure, timed_methods
from fusionmetrics.reports.figures.radar import radar_figure, radar_metrics
from fusionmetrics.reports.plots import Plot
from fusionmetrics.reports.statistics.friedman import rank_test


def usual_plots(ranking: Ranking, **grid_options: Any) -> Iterator[Plot]:
    """Those that papers print."""
    # Drawn at once, so that a wrong pair or region is refused before anything is written.
    grid = comparison_figure(ranking, **grid_options)
    yield Plot(
        "comparison", "The sources and each method's result", lambda: grid, from_scores=False
    )
    if ranking.metrics:
        yield Plot("per-pair", "Pair by pair", partial(per_pair_figure, ranking))
        yield Plot("cumulative", "Cumulative distributions", partial(cumulative_figure, ranking))


def further_plots(ranking: Ranking) -> Iterator[Plot]:
    """Every other figure that can be drawn."""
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
