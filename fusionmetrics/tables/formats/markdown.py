"""GitHub-flavoured Markdown."""

import re
from dataclasses import replace

from fusionmetrics.tables.model import Cell, Table, one_line

SUFFIX = ".md"

# GitHub drops <u>, and underlines <ins>.
_MARKS = {None: "{}", "best": "**{}**", "second": "<ins>{}</ins>"}
# An underscore inside a word, as in fmi_pixel, is no mark-up.
_MARK_UP = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])")
_STARTS_A_BLOCK = re.compile(r"^\s*(\d*)([#+\-]|(?<=\d)[.)](?= ))")


def render(table: Table) -> str:
    lines = [f"**{escape(table.title)}**", ""] if table.title else []
    lines.append(_row([escape(column.full_head) for column in table.columns]))
    lines.append(_row(["---:" if column.numeric else ":---" for column in table.columns]))
    for index, row in enumerate(table.rows):
        if index in table.blocks:
            lines.append(_row([f"*{escape(table.blocks[index])}*", *[""] * (len(row) - 1)]))
        name = replace(row[0], mark="best") if index in table.highlighted else row[0]
        lines.append(_row([_cell(cell, table) for cell in (name, *row[1:])]))
    under = [_STARTS_A_BLOCK.sub(r"\1\\\2", escape(line)) for line in table.sentences()]
    under += [f"{escape(name)}: {_code(fact)}" for name, fact in table.facts.items()]
    if under:
        lines += ["", *(f"- {line}" for line in under)]
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    """Make `text` show as it is."""
    text = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARK_UP.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    return escape(text) if text.isdecimal() or "`" in text else f"`{one_line(text)}`"


def _cell(cell: Cell, table: Table) -> str:
    parts = _MARKS[cell.mark].format(escape(cell.text)), escape(cell.detail), table.symbols(cell)
    return " ".join(filter(None, parts))


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
