"""What `fusionmetrics score` prints, in each format."""

import json
import math

from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.folder_scoring import FolderScores
from fusionmetrics.tables import Cell, Column, Table, table_formats


def checked_format(name: str) -> str:
    return look_up(name, {known: known for known in (*table_formats(), "json")}, "format")


def render(scored: FolderScores, format: str) -> str:
    if format == "json":
        return _json(scored)
    if format == "csv":
        cells = [(pair, k, str(v)) for pair, row in scored.values.items() for k, v in row.items()]
        return Table(["pair", "metric", "value"], cells).render("csv")
    return _table(scored).render(format)


def _table(scored: FolderScores) -> Table:
    heads = {c.key: f"{c.label} {c.arrow}" for c in scored.profile.conventions}
    facts = {"Signature": scored.signature}
    if len(scored.values) == 1 and not scored.missing:
        cells = [(heads[key], _cell(value)) for key, value in scored.mean().items()]
        return Table(["Metric", Column("Value", numeric=True)], cells, scored.notes, facts=facts)
    lines = [*scored.values.items(), *([] if scored.missing else [("Mean", scored.mean())])]
    return Table(
        ["Pair", *(Column(head, numeric=True) for head in heads.values())],
        [(name, *(_cell(values[key]) for key in heads)) for name, values in lines],
        scored.notes,
        facts={"Pairs": str(len(scored.values)), **facts},
    )


def _json(scored: FolderScores) -> str:
    document = {
        "signature": scored.signature,
        "pairs": {pair: _finite(values) for pair, values in scored.values.items()},
        "mean": None if scored.missing else _finite(scored.mean()),
        "notes": scored.notes,
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _cell(value: float) -> Cell:
    return Cell("NaN" if math.isnan(value) else f"{value:.4f}", value)


def _finite(values: dict[str, float]) -> dict[str, float | str | None]:
    """JSON has no NaN, which becomes null, and no infinity, which becomes "inf"."""
    return {
        key: value if math.isfinite(value) else None if math.isnan(value) else str(value)
        for key, value in values.items()
    }
