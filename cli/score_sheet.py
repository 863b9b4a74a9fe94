"""What `fusionmetrics score` prints, in each format."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from fusionmetrics._support.names import listed, look_up
from fusionmetrics.images.image import Range
from fusionmetrics.profiles import Profile
from fusionmetrics.tables import Cell, Column, Table, table_formats


class Scored(NamedTuple):
    pair: str
    values: dict[str, float]
    undefined: dict[str, str]
    ranges: list[Range]


def checked_format(name: str) -> str:
    return look_up(name, {known: known for known in (*table_formats(), "json")}, "format")


@dataclass(frozen=True)
class Sheet:
    profile: Profile
    rows: list[Scored]
    notes: list[str]

    @property
    def signature(self) -> str:
        return self.profile.signature(used for row in self.rows for used in row.ranges)

    def render(self, format: str) -> str:
        if format == "json":
            return self._json()
        if format == "csv":
            cells = [(r.pair, key, str(v)) for r in self.rows for key, v in r.values.items()]
            return Table(["pair", "metric", "value"], cells).render("csv")
        return self._table().render(format)

    def undefined_notes(self) -> list[str]:
        pairs = defaultdict(list)
        for row in self.rows:
            for key, reason in row.undefined.items():
                pairs[key, reason].append(row.pair)
        return [
            f"{key} is undefined (NaN) for {listed(ids)}: {reason.rstrip('.')}."
            for (key, reason), ids in pairs.items()
        ]

    def _means(self) -> dict[str, float]:
        """NaN wherever one pair's value is."""
        count = len(self.rows)
        return {k: sum(row.values[k] for row in self.rows) / count for k in self.profile.metrics}

    def _table(self) -> Table:
        heads = {c.key: f"{c.label} {c.arrow}" for c in self.profile.conventions}
        notes, facts = self.notes + self.undefined_notes(), {"Signature": self.signature}
        if len(self.rows) == 1:
            cells = [(heads[key], _cell(value)) for key, value in self.rows[0].values.items()]
            return Table(["Metric", Column("Value", numeric=True)], cells, notes, facts=facts)
        lines = [(row.pair, row.values) for row in self.rows] + [("Mean", self._means())]
        return Table(
            ["Pair", *(Column(head, numeric=True) for head in heads.values())],
            [(name, *(_cell(values[key]) for key in heads)) for name, values in lines],
            notes,
            facts={"Pairs": str(len(self.rows)), **facts},
        )

    def _json(self) -> str:
        document = {
            "signature": self.signature,
            "pairs": {row.pair: _finite(row.values) for row in self.rows},
            "mean": _finite(self._means()),
            "notes": self.notes + self.undefined_notes(),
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
