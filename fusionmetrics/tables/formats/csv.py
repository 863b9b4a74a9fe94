"""CSV that stays rectangular: numbers in full, and what stands under a table in columns."""

import csv
import io

from fusionmetrics.tables.model import Column, Table
from fusionmetrics.tables.spreadsheet import spreadsheet_text

SUFFIX = ".csv"
#: Of a file. Without the byte-order mark, Excel garbles the arrows.
ENCODING = "utf-8-sig"

_Column = tuple[str, list[str]]


def render(table: Table) -> str:
    columns = _own_columns(table)
    columns += [(head, cells) for head, cells in _further_columns(table) if any(cells)]
    text = io.StringIO()
    # With "\n" as its terminator, the writer would leave a name's own "\r" unquoted.
    rows = zip(*([head, *cells] for head, cells in columns), strict=True)
    lines = [[spreadsheet_text(cell) for cell in row] for row in rows]
    has_return = any("\r" in cell for line in lines for cell in line)
    csv.writer(text, lineterminator="\r\n" if has_return else "\n").writerows(lines)
    return text.getvalue()


def _own_columns(table: Table) -> list[_Column]:
    columns = []
    for index, column in enumerate(table.columns):
        cells = [row[index] for row in table.rows]
        values = [c.key or c.text if c.value is None else _number(c.value) for c in cells]
        columns.append((_head(column), values))
        for part in dict.fromkeys(name for cell in cells for name, _ in cell.parts):
            numbers = [dict(cell.parts).get(part, float("nan")) for cell in cells]
            columns.append((f"{_head(column)} {part}", [_number(n) for n in numbers]))
    return columns


def _further_columns(table: Table) -> list[_Column]:
    count = len(table.rows)
    blocks, block = [], ""
    for index in range(count):
        block = table.blocks.get(index, block)
        blocks.append(block)
    heads = {_head(column) for column in table.columns}
    notes = " ".join([*table.notes, *table.comments])
    return [
        ("Best in", _marked(table, "best")),
        ("Second in", _marked(table, "second")),
        ("Block", blocks),
        ("Remarks", [" ".join(r for cell in row for r in cell.remarks) for row in table.rows]),
        *((name, [fact] * count) for name, fact in table.facts.items() if name not in heads),
        ("Notes", [notes if table.facts and i == 0 else "" for i in range(count)]),
    ]


def _marked(table: Table, mark: str) -> list[str]:
    return [
        "; ".join(_head(table.columns[i]) for i, cell in enumerate(row) if cell.mark == mark)
        for row in table.rows
    ]


def _head(column: Column) -> str:
    return column.key or column.full_head


def _number(value: float) -> str:
    return "" if value != value else str(value)
