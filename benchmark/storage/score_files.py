"""A run's scores and times: DataFrames in memory, and CSV files in its folder."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from fusionmetrics.errors import InputError
from fusionmetrics.tables import from_spreadsheet_text, spreadsheet_text

# In each, the last column holds numbers and the others hold names.
SCORE_COLUMNS = ("dataset", "method", "pair", "metric", "value")
TIME_COLUMNS = ("dataset", "method", "pair", "seconds")


def frame(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(columns)).astype(_types(columns))


def to_csv(table: pd.DataFrame) -> bytes:
    """In full precision, with the names safe in a spreadsheet."""
    safe = _with_names(table, spreadsheet_text)
    text = safe.to_csv(index=False, na_rep="nan", lineterminator="\r\n")
    return text.encode(errors="backslashreplace")


def read_csv(file: Path, columns: Sequence[str]) -> pd.DataFrame:
    try:
        # As text, or a pair called 007 or NA would be taken for a number.
        table = pd.read_csv(file, dtype=str, na_filter=False)
        if list(table.columns) != list(columns) or not isinstance(table.index, pd.RangeIndex):
            raise ValueError("its columns differ")
        table = table.astype(_types(columns))
    except ValueError as error:
        raise InputError(
            f"{file} has been changed, and no longer reads as {','.join(columns)} ({error}). "
            "Give the run's command again, with --force, to mend it."
        ) from error
    return _with_names(table, from_spreadsheet_text)


def _types(columns: Sequence[str]) -> dict[str, type]:
    return dict.fromkeys(columns[:-1], str) | {columns[-1]: float}


def _with_names(table: pd.DataFrame, convert: Any) -> pd.DataFrame:
    changes = {
        column: {name: new for name in table[column].unique() if (new := convert(name)) != name}
        for column in table.columns[:-1]
    }
    return table.replace({column: names for column, names in changes.items() if names})
