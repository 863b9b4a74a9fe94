"""When and where a board's rows were made."""

from fusionmetrics.benchmark.leaderboard import method_table
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.tables import Cell, Column, Table

_UNKNOWN = "not recorded"


def origins_table(ranking: Ranking) -> Table:
    rows = ranking.run.methods
    dates = {name: Cell(info.date or _UNKNOWN) for name, info in rows.items()}
    hardware = {name: Cell(info.hardware or _UNKNOWN) for name, info in rows.items()}
    return method_table(
        [ranking],
        [(Column("Date"), dates), (Column("Hardware"), hardware)],
        title=f"When and where each row was made on {ranking.title}",
    )


def summary(ranking: Ranking) -> str:
    """The size of the leaderboard, and the dates of its rows."""
    counts = {
        "ranked method": len(ranking.mean_rank),
        "control": len(ranking.controls),
        "pair": len(ranking.pairs),
        "metric": len(ranking.metrics),
    }
    size = ", ".join(f"{n} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n)
    dates = sorted({info.date for info in ranking.run.methods.values()})
    if not all(dates) or not dates:
        return f"{size}."
    span = f"on {dates[0]}" if len(dates) == 1 else f"from {dates[0]} to {dates[-1]}"
    return f"{size}. Run {span}."
