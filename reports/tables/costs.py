"""What each method costs in time and parameters."""

from collections import defaultdict

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.leaderboard import method_table, number_cell, rank_column
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.tables import Cell, Column, Table


def cost_table(runs: Runs) -> Table:
    """Each method's time for a pair and its number of parameters, beside its mean rank."""
    ranking = compare(runs)
    times = {
        name: number_cell(1000 * seconds, 0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2)
        for name, seconds in ranking.seconds().items()
    }
    parameters = {
        name: Cell(f"{info.parameters:,}", info.parameters)
        for name, info in ranking.run.methods.items()
        if info.parameters is not None
    }
    return method_table(
        [ranking],
        [
            (Column("Time (ms) ↓", numeric=True), times),
            (Column("Parameters", numeric=True), parameters),
            rank_column(ranking),
        ],
        title=f"Cost on {ranking.run.dataset}",
        legend="Median time to fuse one pair, on the machine of its run. Results that came as "
        "files have no time; only learned methods have parameters.",
        notes=filter(None, [device_note(ranking), *ranking.notes]),
    )


def device_note(ranking: Ranking) -> str:
    """Where each method was timed, if not all on the same device."""
    timed = defaultdict(list)
    for name in ranking.seconds().index:
        if device := ranking.run.methods[name].device:
            timed[device].append(name)
    places = "; ".join(f"{name_list(names)} on {device}" for device, names in timed.items())
    return f"Timed on different devices: {places}." if len(timed) > 1 else ""
