"""CSV manifests, as spreadsheets save them."""

import csv
import io
from collections.abc import Collection, Iterator
from pathlib import Path

from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.pairing.building import Row
from fusionmetrics.benchmark.pairing.listing import usual_split
from fusionmetrics.benchmark.pairing.naming import ROLE_OF_WORD, Entry, caseless
from fusionmetrics.benchmark.pairing.sources import single_row
from fusionmetrics.errors import InputError

COLUMNS = {
    **dict.fromkeys(("pair", "pairid", "id", "name"), "pair"),
    **dict.fromkeys(("group", "patient"), "group"),
    **dict.fromkeys(("fused", "result"), "fused"),
    "split": "split",
    "method": "method",
    "sourcea": "a",
    "sourceb": "b",
    **ROLE_OF_WORD,
}


def manifest_at(path: Path) -> Path | None:
    """The path itself if it is a table, or the manifest.csv in it if it is a folder."""
    if path.is_dir():
        return next(path.glob("[Mm][Aa][Nn][Ii][Ff][Ee][Ss][Tt].[Cc][Ss][Vv]"), None)
    return path if path.suffix.lower() in (".csv", ".tsv", ".txt") else None


def source_rows(manifest: Path) -> list[Row]:
    """Columns a and b hold paths; pair, group and split are optional."""
    files = _Files(manifest)
    rows: dict[tuple[str, str], Row] = {}
    for line, cells in _records(manifest, ("a", "b")):
        a, b = files.find(cells["a"], line), files.find(cells["b"], line)
        split = usual_split(cells.get("split", ""))
        pair_id = cells.get("pair") or single_row(a, b).id
        row = Row(pair_id, cells.get("group", ""), split, a, b)
        if rows.setdefault((row.split, row.id), row) is not row:
            raise InputError(
                f"Line {line} of {manifest} repeats the pair {row.id!r}. "
                "Give each row its own name in the column pair."
            )
    return list(rows.values())


def result_entries(manifest: Path) -> dict[str, list[Entry]]:
    """Each method's files, from the columns pair, fused and, optionally, method."""
    files = _Files(manifest)
    methods: dict[str, list[Entry]] = {}
    for line, cells in _records(manifest, ("pair", "fused")):
        entry = Entry(cells["pair"], files.find(cells["fused"], line))
        methods.setdefault(cells.get("method", ""), []).append(entry)
    return methods


def _records(manifest: Path, needed: Collection[str]) -> list[tuple[int, dict[str, str]]]:
    """The rows below the heading, with their line numbers, less the blank ones."""
    try:
        text = manifest.read_text(encoding="utf-8-sig")
        tables = [list(_lines(text, delimiter)) for delimiter in ",;\t|"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"Cannot read {manifest} ({error}). Save it as 'CSV UTF-8'.") from None
    for lines in tables:
        for position, (_, cells) in enumerate(lines):
            if set(needed) <= {COLUMNS.get(fold(cell)) for cell in cells}:
                return _below_heading(manifest, cells, lines[position + 1 :], needed)
    raise InputError(
        f"{manifest} has no heading with the columns {' and '.join(needed)}. "
        f"Add a first line that names each column, such as: {','.join(needed)}"
    )


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        filled = list(filter(None, cells))
        is_comment = len(filled) == 1 and filled[0].startswith("#")
        if filled and not is_comment:
            yield reader.line_num, cells


def _below_heading(
    manifest: Path, heading: list[str], lines: list[tuple[int, list[str]]], needed: Collection[str]
) -> list[tuple[int, dict[str, str]]]:
    places = _column_places(manifest, heading)
    records = []
    for line, cells in lines:
        if cells == heading:
            continue
        record = {name: cells[place] for name, place in places.items() if place < len(cells)}
        if empty := [name for name in needed if not record.get(name)]:
            raise InputError(
                f"Line {line} of {manifest} has nothing in the column {empty[0]}. "
                "Fill it in or delete the row."
            )
        records.append((line, record))
    if not records:
        raise InputError(f"{manifest} has no rows below its heading. Add one for each pair.")
    return records


def _column_places(manifest: Path, heading: list[str]) -> dict[str, int]:
    names = [fold(cell) for cell in heading]
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        column = COLUMNS.get(name)
        if column is None or (column != name and column in names):
            continue
        if places.setdefault(column, place) != place:
            raise InputError(
                f"The columns {heading[places[column]]!r} and {heading[place]!r} of {manifest} "
                f"both stand for {column!r}. Give that name to the one that is meant, and no other."
            )
    return places


class _Files:
    """Finds a manifest's paths, also as Windows takes them: with backslashes and in any case."""

    def __init__(self, manifest: Path) -> None:
        self._manifest = manifest
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, cell: str, line: int) -> Path:
        path = self._spelt_right(self._manifest.parent / cell.replace("\\", "/"))
        if not path.exists():
            raise InputError(
                f"Line {line} of {self._manifest} names {cell}, but there is no file {path}. "
                "Paths are taken from the manifest's own folder."
            )
        return path

    def _spelt_right(self, path: Path) -> Path:
        if path.exists():
            return path
        folder = self._spelt_right(path.parent)
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for child in folder.glob("*"):
                listing.setdefault(caseless(child.name), []).append(child)
        spellings = self._listings[folder].get(caseless(path.name), [])
        return spellings[0] if len(spellings) == 1 else folder / path.name
