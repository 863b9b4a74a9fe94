"""What each method costs in parameters, arithmetic and time."""

import math
from collections import defaultdict

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.leaderboard import method_table, number_cell, rank_column
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.images.sizes import size_text
from fusionmetrics.reports.selection import Runs, compare
from fusionmetrics.tables import Cell, Column, Table

_UNKNOWN = "a device that was not recorded"


def cost_table(runs: Runs) -> Table:
    """Each method's parameters, multiply-accumulates and time for a pair."""
    ranking = compare(runs)
    methods = ranking.run.methods
    parameters = {
        name: Cell(f"{info.parameters:,}", info.parameters)
        for name, info in methods.items()
        if info.parameters is not None
    }
    counted = {name: info.macs for name, info in methods.items() if info.macs}
    prefix, unit = ("M", 1e6) if 0 < max(counted.values(), default=0) < 1e9 else ("G", 1e9)
    macs = {name: Cell(_three_figures(count / unit), count) for name, count in counted.items()}
    times = {
        name: number_cell(1000 * seconds, 0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2)
        for name, seconds in ranking.seconds().items()
    }
    columns = [
        (Column("Parameters", numeric=True), parameters),
        (Column(f"MACs ({prefix})", numeric=True, key="MACs"), macs),
        (Column("Time (ms) ↓", numeric=True), times),
    ]
    columns = [column for column in columns if column[1]] or columns[-1:]
    return method_table(
        [ranking],
        columns + [rank_column(ranking)] * ranking.presentation.mean_rank,
        title=f"Cost on {ranking.title}",
        legend=" ".join(filter(None, [_macs_legend(ranking) * bool(macs), _time_legend(ranking)])),
        notes=filter(None, [device_note(ranking)]),
        comments=["Results that came as files have no time; only networks have parameters."],
        only=[name for name in (*ranking.rows, *ranking.controls) if name in methods],
        label="tab:cost",
        footnotes=ranking.presentation.mean_rank,
    )


def device_note(ranking: Ranking) -> str:
    """Where each method was timed, if not all on the same device."""
    timed = _timed_on(ranking)
    places = "; ".join(f"{name_list(names)} on {device}" for device, names in timed.items())
    return f"Timed on different devices: {places}." if len(timed) > 1 else ""


def _timed_on(ranking: Ranking) -> dict[str, list[str]]:
    timed = defaultdict(list)
    for name in ranking.seconds().index:
        info = ranking.run.methods[name]
        on_cpu = f"a CPU ({info.hardware})" if info.hardware else "a CPU"
        device = on_cpu if info.device == "cpu" else info.device
        timed[device or _UNKNOWN].append(ranking.label(name))
    return timed


def _macs_legend(ranking: Ranking) -> str:
    size = next(iter(ranking.run.pairs.values())).size
    pair = f"a pair of {size_text(size)} pixels" if size else "the first pair"
    return f"MACs are multiply-accumulates for {pair}, by PyTorch's counter."


def _time_legend(ranking: Ranking) -> str:
    sizes = sorted(
        filter(None, (ranking.run.pairs[it].size for it in ranking.pairs)), key=math.prod
    )
    ends = dict.fromkeys(map(size_text, sizes[:1] + sizes[-1:]))
    pixels = f" of {' to '.join(ends)} pixels" if sizes else ""
    devices = list(_timed_on(ranking))
    place = f", on {devices[0]}" if len(devices) == 1 and devices != [_UNKNOWN] else ""
    return f"Time is the median for one pair{pixels}{place}."


def _three_figures(value: float) -> str:
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}"
