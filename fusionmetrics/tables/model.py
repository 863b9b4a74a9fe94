"""What a table holds, whatever its format."""

import pkgutil
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import groupby
from types import ModuleType
from typing import Literal

from fusionmetrics._support.names import look_up
from fusionmetrics.tables import formats

Mark = Literal["best", "second"]

_SYMBOLS = "†‡§¶"
_BOLD_AND_UNDERLINED = "Best in bold, second underlined."


@dataclass(frozen=True)
class Cell:
    """Printed `text`; for a number also its full `value`, which CSV holds and sorting uses."""

    text: str
    value: float | None = None
    mark: Mark | None = None
    #: Printed after the text: "± 0.02", "(+0.13)".
    detail: str = ""
    #: The numbers behind `detail`, by name. Each gets a column of its own in CSV.
    parts: tuple[tuple[str, float], ...] = ()
    #: Footnotes. Equal remarks share a symbol.
    remarks: tuple[str, ...] = ()
    #: What programs call it, where `text` is a name for print. CSV holds this.
    key: str = ""
    #: For LaTeX alone: the user's own code, in place of `text`, and a BibTeX key to cite after it.
    latex: str = ""
    cite: str = ""


@dataclass(frozen=True)
class Column:
    """A column's head. Neighbours with the same `group` share a head above theirs."""

    head: str
    group: str = ""
    numeric: bool = False
    #: What programs call it, where the head is a name for print. CSV holds this.
    key: str = ""

    @property
    def full_head(self) -> str:
        return f"{self.group}: {self.head}" if self.group else self.head


class Table:
    """Rows under column heads. Plain strings serve as columns and as cells.

    `blocks` maps the index of a row to the heading of the block that starts there, and the rows
    in `highlighted` stand out. Under the table stand the `legend` (how to read the marks),
    footnotes, `notes`, `comments` (background), and `facts` such as the signature.

    In LaTeX the title and legend are the caption, `label` is for `\\ref`, and the comments and
    facts are in the source but not printed.
    """

    def __init__(
        self,
        columns: Iterable[str | Column],
        rows: Iterable[Iterable[str | Cell]],
        notes: Iterable[str] = (),
        *,
        title: str = "",
        legend: str = "",
        facts: Mapping[str, str] | None = None,
        blocks: Mapping[int, str] | None = None,
        highlighted: Iterable[int] = (),
        comments: Iterable[str] = (),
        label: str = "",
    ) -> None:
        self.columns = [Column(c) if isinstance(c, str) else c for c in columns]
        self.rows = [[c if isinstance(c, Cell) else Cell(str(c)) for c in row] for row in rows]
        self.notes = list(notes)
        self.title = title
        self.legend = legend
        self.facts = dict(facts or {})
        self.blocks = dict(blocks or {})
        self.highlighted = set(highlighted)
        self.comments = list(comments)
        self.label = label
        #: The symbol of each footnote.
        self.remarks = footnote_symbols(r for row in self.rows for c in row for r in c.remarks)

    def render(self, format: str = "table") -> str:
        """The table as text in one of `table_formats()`, ending in a line break."""
        return _format_named(format).render(self)

    def files(self, stem: str, *formats: str) -> dict[str, bytes]:
        """The content of `stem.md`, `stem.csv` and so on, by name."""
        return {
            stem + module.SUFFIX: module.render(self).encode(
                getattr(module, "ENCODING", "utf-8"), "backslashreplace"
            )
            for module in map(_format_named, formats)
        }

    def __str__(self) -> str:
        return self.render().rstrip()

    def _repr_html_(self) -> str:
        return self.render("html")

    def symbols(self, cell: Cell) -> str:
        """The footnote symbols of a cell."""
        return ",".join(self.remarks[remark] for remark in cell.remarks)

    def how_to_read(self, marks: str = _BOLD_AND_UNDERLINED) -> str:
        """The legend. `marks` says how the format shows the best and the second."""
        marked = any(cell.mark for row in self.rows for cell in row)
        return f"{marks if marked else ''} {self.legend}".strip()

    def footnotes(self) -> list[str]:
        """What a reader must know: the cells' remarks after their symbols, then the notes."""
        return [*(f"{symbol} {remark}" for remark, symbol in self.remarks.items()), *self.notes]

    def sentences(self, marks: str = _BOLD_AND_UNDERLINED) -> list[str]:
        """What stands under the table, facts aside."""
        return list(filter(None, [self.how_to_read(marks), *self.footnotes(), *self.comments]))

    def panels(self, widths: Sequence[int], room: int) -> list[list[int]]:
        """Column indices of the parts in which a wide table is stacked; each repeats column 0.

        The parts are as few as fit in `room`, and then as even as can be.
        """
        fewest = len(self._filled(widths, room))
        if fewest > 1:
            room = next(r for r in range(room + 1) if len(self._filled(widths, r)) <= fewest)
        return self._filled(widths, room)

    def _filled(self, widths: Sequence[int], room: int) -> list[list[int]]:
        panels = [[0]]
        for index, column in enumerate(self.columns[1:], start=1):
            needed = widths[index]
            if column.group != self.columns[index - 1].group:  # keep a group together if it fits
                needed = sum(
                    w for w, c in zip(widths, self.columns, strict=True) if c.group == column.group
                )
            if (
                panels[-1][1:]
                and column.numeric
                and sum(widths[i] for i in panels[-1]) + needed > room
            ):
                panels.append([0])
            panels[-1].append(index)
        return panels


def table_formats() -> dict[str, str]:
    """Each format's name and module. A format is a module with `SUFFIX` and `render(table)`."""
    found = pkgutil.iter_modules(formats.__path__)
    return {module.name: f"{formats.__name__}.{module.name}" for module in found}


def _format_named(name: str) -> ModuleType:
    return import_module(look_up(name, table_formats(), "table format"))


def footnote_symbols(remarks: Iterable[str]) -> dict[str, str]:
    """†, ‡, §, ¶, †† and so on, in the order in which the remarks first come."""
    return {
        remark: _SYMBOLS[i % len(_SYMBOLS)] * (i // len(_SYMBOLS) + 1)
        for i, remark in enumerate(dict.fromkeys(remarks))
    }


def spans(columns: Iterable[Column]) -> list[tuple[str, int]]:
    """Each run of columns with one group: its head and its length."""
    return [(group, len(list(run))) for group, run in groupby(c.group for c in columns)]


def one_line(text: str) -> str:
    """Replace line breaks and other control characters, which would break a row."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)
