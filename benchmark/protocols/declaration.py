"""The parts from which a paper's protocol is declared."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class PublishedImages:
    """A ZIP archive of the authors' own results, kept as `$FUSIONMETRICS_DATA/file`."""

    file: str
    url: str
    sha256: str
    #: The name of a pair's image in the archive, with {} for the pair's number.
    member: str
    terms: str


@dataclass(frozen=True)
class OurRow:
    """One way in which we make a paper's row: a method with its options, or published images."""

    label: str
    source: str | PublishedImages
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class PaperRow:
    """A row as printed, and any versions of it that we have. The first takes part in rankings."""

    name: str
    values: tuple[float, ...]
    our_rows: tuple[OurRow, ...]


@dataclass(frozen=True)
class PaperTable:
    """Its rows hold a value for each metric of the protocol's profile, or one time in seconds."""

    #: None for the part of a printed table that is about one dataset.
    number: int | None
    caption: str
    rows: tuple[PaperRow, ...]
    holds: Literal["scores", "seconds"] = "scores"
    notes: tuple[str, ...] = ()
    #: If the paper has a table for each of several datasets.
    dataset: str = ""

    @property
    def title(self) -> str:
        return f"Table {self.number}. {self.caption}" if self.number else self.caption


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """A paper's experiment."""

    name: str
    title: str
    #: Paragraphs on what can be rebuilt, and how.
    introduction: tuple[str, ...]
    dataset: str
    profile: str
    #: The JPEG quality that the paper's results went through before they were scored.
    jpeg: int | None = None
    #: How many the paper prints.
    decimals: int = 4
    tables: tuple[PaperTable, ...]
    #: The table among `tables` that compares the methods, and how the paper draws it.
    main: PaperTable
    figures: Literal["per-pair", "bars"] | None

    @property
    def parts(self) -> list["Protocol"]:
        """The experiment on each dataset."""
        own = [table for table in self.tables if table.dataset]
        return [replace(self, dataset=t.dataset, tables=(t,), main=t) for t in own] or [self]

    @property
    def our_rows(self) -> dict[str, OurRow]:
        """Each of our rows once, by label."""
        rows = (row for table in (self.main, *self.tables) for row in table.rows)
        return {our_row.label: our_row for row in rows for our_row in row.our_rows}


def row(name: str, printed: str, *our_rows: OurRow) -> PaperRow:
    return PaperRow(name, tuple(map(float, printed.split())), our_rows)
