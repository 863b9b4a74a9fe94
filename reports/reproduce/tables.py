"""The paper's values, ours, and how the two rank the methods."""

import math
from collections.abc import Sequence
from functools import cached_property

import pandas as pd
from scipy.stats import kendalltau

from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.benchmark.leaderboard import facts, number_cell, number_text
from fusionmetrics.benchmark.protocols.declaration import OurRow, PaperTable
from fusionmetrics.benchmark.protocols.runner import ProtocolRuns
from fusionmetrics.reports.selection import compare
from fusionmetrics.reports.tables.costs import device_note
from fusionmetrics.tables import Cell, Column, Table

SECONDS = "Seconds"
FEWEST_TO_RANK = 3


class Findings:
    """The runs' means, and the tables that set them beside the paper's."""

    def __init__(self, runs: ProtocolRuns) -> None:
        self.protocol, self.not_run = runs.protocol, runs.not_run
        self.scored, self.lossless = compare(runs.scored), compare(runs.lossless)

    @cached_property
    def labels(self) -> list[str]:
        """Our rows of the main table that have scores."""
        our_rows = (our_row for row in self.protocol.main.rows for our_row in row.our_rows)
        return [our_row.label for our_row in our_rows if our_row.label not in self.not_run]

    def tables(self) -> dict[str, Table]:
        """Every table, by the name of its file."""
        tables = {f"table-{table.number}": self._beside(table) for table in self.protocol.tables}
        if self.protocol.jpeg:
            tables["lossless"] = self._without_jpeg()
        tables["ranking"] = self._ranking()
        for table in tables.values():  # Each is also a file, which is read by itself.
            table.notes += filter(None, [self.trial_note()])
        return tables

    def trial_note(self) -> str:
        """What to say if only some of the dataset's pairs were run."""
        run = self.scored.run
        total = datasets()[run.dataset].splits["test"]
        return (len(run.pairs) < total) * (
            f"This is a trial on {len(run.pairs)} of the {total} pairs, so its means cannot be "
            "compared with the paper's."
        )

    def paper_and_ours(self, table: PaperTable) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Both versions of the rows that were run, under the label of our first version of each."""
        rows = [row for row in table.rows if row.our_rows[0].label not in self.not_run]
        ours = self._ours(table).loc[[row.our_rows[0].label for row in rows]]
        return pd.DataFrame([row.values for row in rows], ours.index, ours.columns), ours

    def _ours(self, table: PaperTable) -> pd.DataFrame:
        if table.holds == "seconds":
            return self.lossless.seconds().to_frame(SECONDS)
        return self.scored.means

    def _head(self, key: str) -> str:
        return f"{SECONDS} ↓" if key == SECONDS else self.scored.head(key)

    def _columns(self, keys: Sequence[str]) -> list[Column]:
        return [Column(self._head(key), numeric=True) for key in keys]

    def _beside(self, table: PaperTable) -> Table:
        ours = self._ours(table)
        digits = 3 if table.holds == "seconds" else 4
        lines: list[list[str | Cell]] = []
        for row in table.rows:
            lines.append([row.name, "paper", *(number_cell(value, digits) for value in row.values)])
            for our_row in row.our_rows:
                if reason := self.not_run.get(our_row.label):
                    lines.append([row.name, f"not run: {reason}", *[""] * len(row.values)])
                    continue
                values = ours.loc[our_row.label]
                gaps = [
                    Cell(number_text(gap, digits, "+"), gap) for gap in values - list(row.values)
                ]
                cells = [number_cell(value, digits) for value in values]
                lines.append([row.name, self._origin(our_row), *cells])
                lines.append([row.name, "difference", *gaps])
        our_rows = [our_row for row in table.rows for our_row in row.our_rows]
        run = (each for each in our_rows if each.label not in self.not_run)
        made = [each.source for each in run if isinstance(each.source, str)]
        devices = device_note(self.lossless) if table.holds == "seconds" else ""
        return Table(
            ["Method", "Source", *self._columns(list(ours))],
            lines,
            filter(
                None, [*table.notes, devices, f"Our runs: {', '.join(made)}.", *self.scored.notes]
            ),
            title=f"Table {table.number}. {table.caption}",
            legend="A difference is the line above it minus the paper's.",
            facts=facts(self.scored),
        )

    def _origin(self, our_row: OurRow) -> Cell:
        if not isinstance(our_row.source, str):
            return Cell("authors' published images", remarks=our_row.remarks)
        stretched = self.lossless.run.methods[our_row.label].stretched
        return Cell("our run, stretched" if stretched else "our run", remarks=our_row.remarks)

    def _without_jpeg(self) -> Table:
        columns = []
        for key in self.scored.metrics:
            before, after = (
                means.merits[key][self.labels].rank(method="min", ascending=False)
                for means in (self.scored, self.lossless)
            )
            columns.append(
                [
                    _with_ranks(self.lossless.means[key][label], before[label], after[label])
                    for label in self.labels
                ]
            )
        our_rows = self.protocol.our_rows
        names = [Cell(label, remarks=our_rows[label].remarks) for label in self.labels]
        return Table(
            ["Method", *self._columns(self.scored.metrics)],
            zip(names, *columns, strict=True),
            self.lossless.notes,
            title=f"Table {self.protocol.main.number} without JPEG: the same images, lossless",
            legend="Where the rank differs, (3→1) gives it with JPEG and then without.",
            facts=facts(self.lossless),
        )

    def _ranking(self) -> Table:
        lines: list[list[str | Cell]] = []
        timed = [table for table in self.protocol.tables if table.holds == "seconds"]
        for table in (self.protocol.main, *timed):
            paper, ours = self.paper_and_ours(table)
            for key in ours:
                merits = [
                    -frame[key] if key == SECONDS else self.scored.merit(key, frame[key])
                    for frame in (paper, ours)
                ]
                orders = [
                    ", ".join(m.sort_values(ascending=False, kind="stable").index) for m in merits
                ]
                tau, p = (math.nan, math.nan)
                if len(ours) >= FEWEST_TO_RANK:
                    tau, p = kendalltau(*merits, alternative="greater")
                lines.append([self._head(key), number_cell(tau, 2), number_cell(p, 3), *orders])
        several = any(len(row.our_rows) > 1 for row in self.protocol.main.rows)
        return Table(
            [
                "Metric",
                Column("Kendall's τ", numeric=True),
                Column("p", numeric=True),
                "The paper's order, best first",
                "Our order",
            ],
            lines,
            ["A method with two lines of ours is ranked by the first."] * several,
            title="Does the paper's ranking hold?",
            legend="Over the methods that were run. τ is 1 for the same order and −1 for the "
            "reverse; p is the chance of a τ this high if the orders were unrelated.",
            facts=facts(self.scored),
        )


def _with_ranks(value: float, before: float, after: float) -> Cell:
    change = f"({before:.0f}→{after:.0f})" if before != after else ""
    ranks = ("rank with JPEG", before), ("rank", after)
    return Cell(number_text(value, 4), value, detail=change, parts=ranks)
