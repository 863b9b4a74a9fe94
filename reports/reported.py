"""Rows that are quoted from other papers, read from a CSV file as spreadsheets save it."""

import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from fusionmetrics import catalogue
from fusionmetrics._support.csv_files import Records, by_column, check_filled, read_table
from fusionmetrics._support.names import fold, listed
from fusionmetrics.benchmark.ranking import ReportedRow
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.bibliography import AS_REPORTED
from fusionmetrics.reports.naming import method_labels, metric_spellings

_DATASET, _METHOD, _SOURCE = "dataset", "method", "source"
_NUMBER = re.compile(r"(?P<mean>[+-]?(\d+[.,]?|\d*[.,](?P<decimals>\d+))(e(?P<power>[+-]?\d+))?)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_NOT_GIVEN = {"", "na", "nan", "null", "none"}  # folded, so dashes and n/a too


def read_reported(
    file: Path, runs: Sequence[Run], titles: Mapping[str, str]
) -> dict[str, dict[str, ReportedRow]]:
    """For each dataset of `runs`, its quoted rows by name. `titles` are the datasets' in print."""
    records = _records(file, runs)
    _check_decimal_marks(file, records)
    measured = {fold(it) for both in method_labels(runs).items() for it in both}
    found: dict[str, dict[str, ReportedRow]] = {run.dataset: {} for run in runs}
    decimals: dict[tuple[str, str], int] = {}
    spellings: dict[str, str] = {}
    others = []
    for line, cells in records.items():
        dataset, name, source = (cells.pop(column, "") for column in (_DATASET, _METHOD, _SOURCE))
        if not (known := _dataset_named(dataset, titles, file)):
            others.append(dataset)
            continue
        name = spellings.setdefault(name.casefold(), name)
        name = name + AS_REPORTED if fold(name) in measured else name
        if name in found[known]:
            raise InputError(
                f"{file} has {name} twice for {dataset}, the second time on line {line}. "
                "Delete one row, or give it another name."
            )
        numbers = {k: _number(text, file, line) for k, text in cells.items() if _is_given(text)}
        for key, (_, digits) in numbers.items():
            decimals[source, key] = max(digits, decimals.get((source, key), 0))
        means = {key: mean for key, (mean, _) in numbers.items()}
        found[known][name] = ReportedRow(means, {}, source)
    _check_datasets(file, others, found)
    # A spreadsheet drops trailing zeros, so a paper's column has the decimals of its longest value.
    return {
        dataset: {
            name: row._replace(digits={key: decimals[row.source, key] for key in row.means})
            for name, row in rows.items()
        }
        for dataset, rows in found.items()
    }


def _records(file: Path, runs: Sequence[Run]) -> Records:
    """The columns are dataset, method, source, and the keys of metrics."""
    heading, lines = read_table(file, (_DATASET, _METHOD))
    # Titles and notes hold one cell, and are left out.
    rows = {
        line: [" ".join(cell.split()) for cell in cells]
        for line, cells in lines.items()
        if sum(map(bool, cells)) > 1
    }
    used = {place for cells in rows.values() for place, cell in enumerate(cells) if cell}
    places: dict[str, int] = {}
    for place in sorted(used | {place for place, head in enumerate(heading) if head}):
        if place >= len(heading) or not heading[place]:
            raise InputError(
                f"Column {place + 1} of {file} has values but no name. Name it or delete it. "
                "If the numbers have decimal commas, save the file with semicolons."
            )
        column = _column_named(heading[place], file, runs)
        if places.setdefault(column, place) != place:
            raise InputError(
                f"The columns {heading[places[column]]!r} and {heading[place]!r} of {file} both "
                f"stand for {column}. Delete one."
            )
    records = by_column(rows, places)
    for column in (_DATASET, _METHOD):
        check_filled(file, records, column)
    return records


def _column_named(head: str, file: Path, runs: Sequence[Run]) -> str:
    name = re.sub(r"→\s*0", "", head)  # the other arrows are lost in folding
    if fold(name) in (_DATASET, _METHOD, _SOURCE):
        return fold(name)
    labels = {it.label: key for run in runs for key, it in run.metrics.items()}
    keys = {fold(known): key for known, key in (labels | metric_spellings(runs)).items()}
    if key := keys.get(fold(name)) or keys.get(fold(catalogue.id_of(name) or "")):
        return key
    raise InputError(
        f"The column {head!r} of {file} matches no metric of the run. Rename it, delete it, or "
        f"add that metric to the run. The run has: {', '.join(labels.values())}."
    )


def _dataset_named(name: str, titles: Mapping[str, str], file: Path) -> str | None:
    found = [known for known in titles if fold(known) == fold(name)]
    found = found or [known for known, title in titles.items() if fold(title) == fold(name)]
    if len(found) > 1 and name not in found:
        raise InputError(f"{name!r} in {file} may be {' or '.join(found)}. Write the one you mean.")
    return name if name in found else next(iter(found), None)


def _check_datasets(file: Path, others: list[str], found: Mapping[str, Mapping]) -> None:
    names = listed(dict.fromkeys(others)) or "no dataset"
    if not any(found.values()):
        raise InputError(
            f"{file} has rows for {names}, but the report is on {listed(found)}. "
            "Write one of these in the column dataset."
        )
    if others:
        unused = f"The rows for {names} in {file.name} are left out, as no run is on that data."
        warnings.warn(unused, InputWarning, stacklevel=3)


def _check_decimal_marks(file: Path, records: Records) -> None:
    """Refuse a value such as 1,234 among decimal points, where the comma may mark thousands."""
    numbers = [
        (line, text)
        for line, cells in records.items()
        for column, text in cells.items()
        if column not in (_DATASET, _METHOD, _SOURCE)
    ]
    if all(any(mark in text for _, text in numbers) for mark in ".,"):
        plain = "".join(text for _, text in numbers if not _THOUSANDS.fullmatch(text))
        for line, text in numbers:
            found = _THOUSANDS.fullmatch(text)
            if found and found[1] not in plain and (plain or found[1] == ","):
                raise InputError(
                    f"{file} has both points and commas in its numbers, so {text} on line {line} "
                    "can be read in two ways. Use one decimal mark, and none for thousands."
                )


def _is_given(text: str) -> bool:
    return fold(text) not in _NOT_GIVEN


def _number(text: str, file: Path, line: int) -> tuple[float, int]:
    """The value and its decimals. A standard deviation after it is left out."""
    # `float` reads the wide digits of East Asian keyboards, but not their point.
    plain = text.partition("±")[0].strip().replace("−", "-").replace("．", ".")
    found = _NUMBER.fullmatch(plain.lower())
    if not found:
        raise InputError(
            f"{text!r} on line {line} of {file} is not a number. Write it as 0.54 or 0,54, "
            "or leave the cell empty."
        )
    decimals = len(found["decimals"] or "") - int(found["power"] or 0)
    return float(found["mean"].replace(",", ".")), min(max(decimals, 0), 12)
