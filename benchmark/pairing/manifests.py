"""CSV manifests, as spreadsheets save them."""

from collections.abc import Container, Sequence
from itertools import count, takewhile
from pathlib import Path

from fusionmetrics._support.csv_files import Records, by_column, check_filled, read_table
from fusionmetrics._support.names import fold, listed
from fusionmetrics.benchmark.pairing.listing import usual_split
from fusionmetrics.benchmark.pairing.names import ROLE_OF_WORD, TRUTH_WORDS, NamedFile, caseless
from fusionmetrics.benchmark.pairing.rows import Row
from fusionmetrics.benchmark.pairing.sources import single_row
from fusionmetrics.errors import InputError
from fusionmetrics.images.roles import source_role

COLUMNS = {
    **dict.fromkeys(("pair", "pairid", "id", "name"), "pair"),
    **dict.fromkeys(("group", "patient"), "group"),
    **dict.fromkeys(("fused", "result"), "fused"),
    "split": "split",
    "method": "method",
    "sourcea": "a",
    "sourceb": "b",
    **dict.fromkeys(TRUTH_WORDS, "truth"),
    **ROLE_OF_WORD,
}


def manifest_at(path: Path) -> Path | None:
    """The path itself if it is a table, or the manifest.csv in it if it is a folder."""
    if path.is_dir():
        return next(path.glob("[Mm][Aa][Nn][Ii][Ff][Ee][Ss][Tt].[Cc][Ss][Vv]"), None)
    return path if path.suffix.lower() in (".csv", ".tsv", ".txt") else None


def source_rows(manifest: Path) -> tuple[list[Row], list[str]]:
    """Rows and notes. Columns a, b, c, ... and truth hold paths. Only a and b are needed."""
    records, notes = _records(manifest, needed=("a", "b"), filled_or_empty=("group", "split"))
    roles = _source_roles({column for cells in records.values() for column in cells})
    paths = _Files(manifest).find(records, [*roles, "truth"])
    rows: dict[tuple[str, str], Row] = {}
    repeats = []
    groups: dict[str, str] = {}
    for line, cells in records.items():
        truth = paths[line].pop("truth", None)
        sources = tuple(paths[line].values())
        if (last := list(paths[line])[-1]) != roles[len(sources) - 1]:
            raise InputError(
                f"Line {line} of {manifest} has a source in the column {last}, but none in a "
                "column before it. Fill the columns of the sources from the left."
            )
        pair_id = cells.get("pair") or single_row(*sources).id
        split = usual_split(cells.get("split", ""))
        # A patient who is typed in two ways is still one patient.
        group = cells.get("group", "")
        row = Row(
            pair_id,
            groups.setdefault(" ".join(caseless(group).split()), group),
            split,
            sources,
            truth,
        )
        if rows.setdefault((row.split, row.id), row) is not row:
            repeats.append(f"{row.id!r} (line {line})")
    if repeats:
        raise InputError(
            f"{manifest} repeats the pair {listed(repeats)}. "
            "Give each row its own name in the column pair."
        )
    return list(rows.values()), notes


def result_files(manifest: Path) -> tuple[dict[str, list[NamedFile]], list[str]]:
    """Each method's files, and notes, from the columns pair, fused and, optionally, method."""
    records, notes = _records(manifest, needed=("pair", "fused"), filled_or_empty=("method",))
    paths = _Files(manifest).find(records, ["fused"])
    methods: dict[str, list[NamedFile]] = {}
    for line, cells in records.items():
        file = NamedFile(cells["pair"], paths[line]["fused"])
        methods.setdefault(cells.get("method", ""), []).append(file)
    return methods, notes


def _records(
    manifest: Path, needed: Sequence[str], filled_or_empty: Sequence[str]
) -> tuple[Records, list[str]]:
    """The rows below the heading, and a note of the columns that mean nothing to us."""
    heading, rows = read_table(manifest, needed, lambda head: COLUMNS.get(fold(head)))
    places = _column_places(manifest, heading)
    records = by_column(rows, places)
    if not records:
        raise InputError(f"{manifest} has no rows below its heading. Add one for each pair.")
    for column in (*needed, *filled_or_empty):
        if column in needed or any(cells.get(column) for cells in records.values()):
            check_filled(manifest, records, column)
    filled = {place for cells in rows.values() for place, cell in enumerate(cells) if cell}
    titles = dict(enumerate(heading))
    unknown = [titles.get(n) or f"column {n + 1}" for n in sorted(filled - set(places.values()))]
    note = (
        f"Left out, as unknown columns of {manifest.name}: {listed(unknown)}. "
        f"The columns are called {listed(dict.fromkeys(('pair', *needed, *filled_or_empty)))}."
    )
    return records, [note] if unknown else []


def _source_roles(columns: Container[str]) -> list[str]:
    """The roles a and b, and those that follow them without a gap."""
    return ["a", "b", *takewhile(columns.__contains__, map(source_role, count(2)))]


def _column_places(manifest: Path, heading: list[str]) -> dict[str, int]:
    names = [fold(cell) for cell in heading]
    columns = dict(COLUMNS)
    for role in _source_roles({name.removeprefix("source") for name in names}):
        columns |= {role: role, f"source{role}": role}
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        column = columns.get(name)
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

    def find(self, records: Records, columns: Sequence[str]) -> dict[int, dict[str, Path]]:
        """The paths in the filled cells of those columns, by line."""
        folder = self._manifest.parent
        paths = {
            line: {
                c: self._spelt_right(folder / cells[c].replace("\\", "/"))
                for c in columns
                if cells.get(c)
            }
            for line, cells in records.items()
        }
        if absent := [
            f"{p} (line {n})" for n, row in paths.items() for p in row.values() if not p.exists()
        ]:
            raise InputError(
                f"{self._manifest} names files that are not there: {listed(absent, 10)}. "
                "Paths are taken from the manifest's own folder."
            )
        return paths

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
