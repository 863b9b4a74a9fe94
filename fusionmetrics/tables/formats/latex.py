"""A booktabs float with its caption and label, which pdfLaTeX compiles whatever the names hold."""

import textwrap

from fusionmetrics.tables.latex_text import cite, comment, escape, label, source
from fusionmetrics.tables.model import Cell, Table, spans

SUFFIX = ".tex"

_MARKS = {None: "%s", "best": r"\textbf{%s}", "second": r"\underline{%s}"}
_LINES_PER_PAGE = 52
# Widths are in characters.
_WRAP_FROM = 60  # of a cell
_ONE_COLUMN = 62  # of a table that fits one column of two, shrunk by a tenth at most
_PAGE = 118  # the same, for both columns
_ROOM = 135  # of a row, beyond which a table is stacked rather than shrunk further
_NARROWEST_FOOTNOTE = 45
_CITATION = 4

_NEEDS = (
    r"% Needs \usepackage{booktabs}. With graphicx a wide table shrinks to fit, and with colortbl "
    "a highlighted row is shaded."
)
_SHADE = r"\ifdefined\rowcolor\rowcolor[gray]{0.92}\fi"
_TWO_LINES = r"\vtop{\baselineskip=8.5pt\hbox{%s}\hbox{\strut%s}}"
_SHRINK_TO_FIT = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox"
    r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0\par\smallskip"
)


def render(table: Table) -> str:
    panels = tabulars(table)
    below = _details_below(table)
    environment = "table" if sum(_widths(table, below)) <= _ONE_COLUMN else "table*"
    second_lines = below * sum(any(cell.detail for cell in row) for row in table.rows)
    per_float = max(1, _LINES_PER_PAGE // (len(panels[0]) + second_lines))
    lines = comments(table)
    for first in range(0, len(panels), per_float):
        lines += [rf"\begin{{{environment}}}[tp]", r"\centering"]
        if table.title and first:
            lines.append(rf"\caption{{{escape(table.title)} (continued).}}\smallskip")
        elif table.title:
            lines.append(rf"\caption{{{caption(table)}}}")
            lines += [label(table.label)] * bool(table.label) + [r"\smallskip"]
        lines.append(r"\small\setlength{\tabcolsep}{4.5pt}")
        for tabular in panels[first : first + per_float]:
            lines += [r"\sbox0{%", *tabular, "}%", _SHRINK_TO_FIT]
        lines.append(rf"\end{{{environment}}}")
    return source(lines)


def caption(table: Table) -> str:
    return escape(f"{table.title.rstrip('.')}. {table.how_to_read()}".strip())


def comments(table: Table) -> list[str]:
    """What stays in the source, unprinted."""
    facts = (f"{name}: {fact}" for name, fact in table.facts.items())
    return [_NEEDS, *map(comment, [*table.comments, *facts])]


def tabulars(table: Table) -> list[list[str]]:
    """The lines of the tabular, or of each part of a very wide one. The last has the footnotes."""
    widths = _widths(table, _details_below(table))
    panels = table.panels(widths, _ROOM)
    remarks = " ".join(f"{symbol}\xa0{remark}" for remark, symbol in table.remarks.items())
    footnotes = ["" if table.title else table.how_to_read(), remarks, " ".join(table.notes)]
    return [
        _tabular(table, panel, widths, footnotes if panel is panels[-1] else []) for panel in panels
    ]


def _widths(table: Table, details_below: bool) -> list[int]:
    def width(cell: Cell) -> int:
        text = len(cell.text) + len(table.symbols(cell)) // 2 + _CITATION * bool(cell.cite)
        detail = len(cell.detail) * 3 // 4
        return max(text, detail) if details_below else text + detail

    return [
        2 + max([len(column.head), *(width(row[i]) for row in table.rows)])
        for i, column in enumerate(table.columns)
    ]


def _details_below(table: Table) -> bool:
    """Beside their numbers, they would make the table wider than the page."""
    has_details = any(cell.detail for row in table.rows for cell in row)
    return has_details and sum(_widths(table, details_below=False)) > _PAGE


def _tabular(table: Table, panel: list[int], widths: list[int], footnotes: list[str]) -> list[str]:
    columns = [table.columns[i] for i in panel]
    alignment = "".join(_alignment(table, i, widths[i]) for i in panel)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    if any(column.group for column in columns):
        heads, rules, first = [], "", 1
        for group, count in spans(columns):
            heads.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(group)}}}")
            rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}" if group else ""
            first += count
        lines += [_row(heads), rules]
    lines += [_row([escape(column.head) for column in columns]), r"\midrule"]
    across = rf"\multicolumn{{{len(panel)}}}{{l}}"
    below = _details_below(table)
    for index, row in enumerate(table.rows):
        if index in table.blocks:
            heading = rf"{across}{{\emph{{{escape(table.blocks[index])}}}}}"
            lines += [r"\midrule"] * (index > 0) + [_row([heading])]
        highlighted = index in table.highlighted
        cells = [_cell(row[i], table, highlighted and i == 0, below) for i in panel]
        lines += [_SHADE] * highlighted + [_row([cell or "--" for cell in cells])]
    lines.append(r"\bottomrule")
    # As rows, the footnotes go wherever the bare tabular goes.
    room = max(_NARROWEST_FOOTNOTE, sum(min(widths[i], _WRAP_FROM) for i in panel))
    for paragraph in footnotes:
        for line in textwrap.wrap(paragraph, room, break_on_hyphens=False):
            lines.append(rf"{across}{{\footnotesize {escape(line)}}} \\[-1pt]")
    return [*lines, r"\end{tabular}%"]


def _alignment(table: Table, index: int, width: int) -> str:
    if not table.columns[index].numeric:
        return "l" if width < _WRAP_FROM else "p{8cm}"
    # Numbers that may have a detail after them line up on the left.
    return "l" if any(row[index].detail for row in table.rows) else "r"


def _cell(cell: Cell, table: Table, bold: bool, detail_below: bool) -> str:
    text = cell.latex or escape(cell.text)
    if cell.value is not None and text.startswith("-"):
        text = "$-$" + text[1:]
    text = _MARKS["best" if bold else cell.mark] % text + cite(cell.cite)
    if cell.detail:
        detail = escape(cell.detail.replace("(-", "(−").replace("± ", "±"))
        small = rf"{{\scriptsize {detail}}}"
        text = _TWO_LINES % (text, small) if detail_below else rf"{text}\,{small}"
    if cell.remarks:
        text += rf"\textsuperscript{{{escape(table.symbols(cell))}}}"
    return text


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
