"""The paper's values, ours, and how the two rank the methods."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import pandas as pd
from scipy.stats import kendalltau

from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.benchmark.leaderboard import TRAINED_ON, facts, number_cell, number_text
from fusionmetrics.benchmark.protocols.declaration import OurRow, PaperTable
from fusionmetrics.benchmark.protocols.runner import ProtocolRuns
from fusionmetrics.reports.selection import compare
from fusionmetrics.reports.tables.costs import device_note
from fusionmetrics.tables import Cell, Column, Table

SECONDS = "Seconds"
FEWEST_TO_RANK = 3
FEWEST_DECIMALS = 3
NO_METHOD = "we do not have this method"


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
        tables = {t.dataset or f"table-{t.number}": self._beside(t) for t in self.protocol.tables}
        if self.protocol.jpeg:
            tables["lossless"] = self._without_jpeg()
        tables[f"{self.protocol.main.dataset}-ranking".lstrip("-")] = self._ranking()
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
        rows = [
            row for row in table.rows if row.our_rows and row.our_rows[0].label not in self.not_run
        ]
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
        printed = 3 if table.holds == "seconds" else self.protocol.decimals
        digits = max(printed, FEWEST_DECIMALS)
        lines: list[list[str | Cell]] = []
        for row in table.rows:
            lines.append([row.name, "paper", *(number_cell(v, printed) for v in row.values)])
            if not row.our_rows:
                lines.append([row.name, f"not run: {NO_METHOD}", *[""] * len(row.values)])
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
            title=table.title,
            legend="A difference is the line above it minus the paper's.",
            facts=facts(self.scored),
        )

    def _origin(self, our_row: OurRow) -> Cell:
        if not isinstance(our_row.source, str):
            return Cell("authors' published images", remarks=our_row.remarks)
        method = self.lossless.run.methods[our_row.label]
        remarks = our_row.remarks + (TRAINED_ON,) * method.trained_on_these_pairs
        return Cell("our run, stretched" if method.stretched else "our run", remarks=remarks)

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
        where = f" on {self.protocol.main.title}" if self.protocol.main.dataset else ""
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
            title=f"Does the paper's ranking hold{where}?",
            legend="Over the methods that were run. τ is 1 for the same order and −1 for the "
            "reverse; p is the chance of a τ this high if the orders were unrelated.",
            facts=facts(self.scored),
        )


def agreement(parts: Sequence[Findings]) -> Table:
    """For a paper with several datasets, how much of each row we get as it is printed."""
    counts: dict[str, dict[int, str]] = defaultdict(dict)
    for column, findings in enumerate(parts):
        table = findings.protocol.main
        paper, ours = findings.paper_and_ours(table)
        equal = ours.round(findings.protocol.decimals).sub(paper).abs() < 1e-9
        for row in table.rows:
            was_run = row.name in equal.index
            counted = f"{equal.loc[row.name].sum()} of {len(row.values)}" if was_run else "not run"
            counts[row.name][column] = counted
    return Table(
        ["Method", *(findings.protocol.main.title for findings in parts)],
        [[name, *(each.get(n, "") for n in range(len(parts)))] for name, each in counts.items()],
        dict.fromkeys(filter(None, (findings.trial_note() for findings in parts))),
        title="How many of our values equal the paper's",
        legend="Ours are rounded to the paper's decimals. A cell is empty where it has no row.",
    )


def _with_ranks(value: float, before: float, after: float) -> Cell:
    change = f"({before:.0f}→{after:.0f})" if before != after else ""
    ranks = ("rank with JPEG", before), ("rank", after)
    return Cell(number_text(value, 4), value, detail=change, parts=ranks)
