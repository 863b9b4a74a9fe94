"""Aligned text for the terminal; styled and fitted to its width when there is one."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from fusionmetrics.tables.model import Cell, Table, one_line

SUFFIX = ".txt"

# Rich strips trailing spaces before it aligns, so this holds the place of a missing sign.
_FILLER = "\N{BRAILLE PATTERN BLANK}"
# The signs keep the marks in a pipe or a log, where styles are lost.
_MARKS = {None: (_FILLER, ""), "best": ("*", "bold"), "second": ("+", "underline")}
_GAP = 2
_UNLIMITED = 100_000


def render(table: Table) -> str:
    console = Console(highlight=False, force_jupyter=False)
    if not console.is_terminal:
        console.width = _UNLIMITED
    signed = {i for row in table.rows for i, cell in enumerate(row) if cell.mark}
    heads = [
        Text(f"{one_line(c.group)}\n{one_line(c.head)}".strip() + _FILLER * (i in signed))
        for i, c in enumerate(table.columns)
    ]
    rows = [[_text(c, table, i in signed) for i, c in enumerate(row)] for row in table.rows]
    widths = [
        _GAP + max(cell_len(line) for text in column for line in text.plain.split("\n"))
        for column in zip(heads, *rows, strict=True)
    ]
    with console.capture() as capture:
        if table.title:
            console.print(Text(one_line(table.title), "bold"), end="\n\n")
        for number, panel in enumerate(table.panels(widths, console.width + _GAP)):
            if number:
                console.print()
            console.print(_grid(table, heads, rows, panel))
        under = table.sentences("* best, + second.")
        under += [f"{name}: {fact}" for name, fact in table.facts.items()]
        if under:
            console.print(Text("\n" + "\n".join(map(one_line, under))), soft_wrap=True)
    lines = capture.get().replace(_FILLER, " ").splitlines()
    return "\n".join(line.rstrip() for line in lines) + "\n"


def _grid(table: Table, heads: list[Text], rows: list[list[Text]], panel: list[int]) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for i in panel:
        numeric = table.columns[i].numeric
        grid.add_column(heads[i], justify="right" if numeric else "left", overflow="fold")
    for index, row in enumerate(rows):
        if index in table.blocks:
            if index:
                grid.add_row()
            grid.add_row(Text(one_line(table.blocks[index]), "italic"))
        grid.add_row(*(row[i] for i in panel))
    return grid


def _text(cell: Cell, table: Table, signed: bool) -> Text:
    sign, style = _MARKS[cell.mark]
    sign = sign if signed else ""
    after = "".join(f" {part}" for part in (cell.detail, table.symbols(cell)) if part)
    return Text.assemble((one_line(cell.text), style), sign, one_line(after))
