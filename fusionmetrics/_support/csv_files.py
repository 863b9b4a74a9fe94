"""Reading a user's CSV file, as spreadsheets save it."""

import csv
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from fusionmetrics._support.names import fold, listed
from fusionmetrics.errors import InputError

#: The cells of each row by column, under the number of its line.
Records = dict[int, dict[str, str]]


def read_table(
    file: Path, needed: Sequence[str], column_of: Callable[[str], str | None] = fold
) -> tuple[list[str], dict[int, list[str]]]:
    """The first line that has the `needed` columns, and the rows below it by line."""
    try:
        text = file.read_text(encoding="utf-8-sig")
        tables = [dict(_lines(text, delimiter)) for delimiter in ",;\t|"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"Cannot read {file} ({error}). Save it as 'CSV UTF-8'.") from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    for rows in tables:
        for start, heading in rows.items():
            if set(needed) <= set(map(column_of, heading)):
                return heading, {n: row for n, row in rows.items() if n > start and row != heading}
    raise InputError(
        f"{file} has no heading with the columns {' and '.join(needed)}. "
        f"Add a first line that names each column, such as: {','.join(needed)}"
    )


def by_column(rows: Mapping[int, list[str]], places: Mapping[str, int]) -> Records:
    return {
        line: {column: cells[place] for column, place in places.items() if place < len(cells)}
        for line, cells in rows.items()
    }


def check_filled(file: Path, records: Records, column: str) -> None:
    if blank := [line for line, cells in records.items() if not cells.get(column)]:
        raise InputError(
            f"{file} has nothing in the column {column} on line {listed(blank)}. Fill it in on "
            "every row; merged cells are saved on their first row only."
        )


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        filled = list(filter(None, cells))
        is_comment = len(filled) == 1 and filled[0].startswith("#")
        if filled and not is_comment:
            yield reader.line_num, cells
