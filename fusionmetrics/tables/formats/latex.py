"""A booktabs float that pdfLaTeX compiles whatever the names hold."""

import re
import unicodedata
from itertools import groupby

from fusionmetrics.tables.model import Cell, Table, one_line, spans

SUFFIX = ".tex"

_MARKS = {None: "%s", "best": r"\textbf{%s}", "second": r"\underline{%s}"}
_LINES_PER_PAGE = 52
_WRAP_FROM = 60  # characters in a cell
_ROOM = 135  # characters in a row, beyond which a table is stacked rather than shrunk further

_MATHS = {
    "↑": r"\uparrow", "↓": r"\downarrow", "→": r"\rightarrow", "±": r"\pm", "×": r"\times",
    "−": "-", "∞": r"\infty", "†": r"\dagger", "‡": r"\ddagger", "§": r"\mathsection",
    "¶": r"\mathparagraph", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "·": r"\cdot",
    "²": "^2", "°": r"^\circ", "$": r"\$", "<": "<", ">": ">", "Δ": r"\Delta", "Ω": r"\Omega",
    "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "ε": r"\epsilon",
    "θ": r"\theta", "λ": r"\lambda", "μ": r"\mu", "ρ": r"\rho", "σ": r"\sigma", "τ": r"\tau",
    "χ": r"\chi", "ω": r"\omega",
}  # fmt: skip
_ESCAPES = (
    {char: f"${maths}$" for char, maths in _MATHS.items()}
    | {char: "\\" + char for char in "#%&_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # or they would join the \\ before them
    | {"\\": r"\textbackslash{}", "|": r"\textbar{}", "~": r"\textasciitilde{}"}
    | {"^": r"\textasciicircum{}", '"': r"\texttt{\char34}", "`": r"\`{}", "…": r"\dots{}"}
    | {"–": "--{}", "—": "---{}", "‘": "`", "’": "'", "“": "``", "”": "''", "\xa0": "~"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
                    "`'^~=u.\"rHvc", strict=True))  # fmt: skip
_LIGATURES = "-',"  # doubled, these would print as a dash or a quotation mark

_NEEDS = r"% Needs \usepackage{booktabs}; with graphicx, a wide table shrinks to fit."
_OTHER_SCRIPTS = [
    r"% pdfLaTeX has no font for some names, and prints their code points; XeLaTeX prints them.",
    r"\providecommand{\unicodetext}[2]{\ifdefined\Umathchar#1\else\texttt{[#2]}\fi}",
]
_SHRINK_TO_FIT = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox"
    r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0\par\smallskip"
)


def render(table: Table) -> str:
    widths = [
        2
        + max([len(column.head), *(len(r[i].text) + len(r[i].detail) * 3 // 4 for r in table.rows)])
        for i, column in enumerate(table.columns)
    ]
    tabulars = [_tabular(table, panel, widths) for panel in table.panels(widths, _ROOM)]
    per_float = max(1, _LINES_PER_PAGE // len(tabulars[0]))
    lines = []
    for first in range(0, len(tabulars), per_float):
        lines += [r"\begin{table*}[tp]", r"\centering\small"]
        if table.title:
            lines.append(
                rf"\caption{{{escape(table.title)}{' (continued)' if first else ''}}}\smallskip"
            )
        for tabular in tabulars[first : first + per_float]:
            lines += [r"\sbox0{%", *tabular, _SHRINK_TO_FIT]
        lines += [*_small_print(table), r"\end{table*}"]
    if any(r"\unicodetext" in line for line in lines):
        lines = _OTHER_SCRIPTS + lines
    return "\n".join([_NEEDS, *lines]) + "\n"


def _small_print(table: Table) -> list[str]:
    lines = [escape(line) for line in table.sentences()]
    for name, fact in table.facts.items():
        breakable = re.sub(r",|\\textbar\{\}", r"\g<0>\\allowbreak{}", escape(fact))
        lines.append(f"{escape(name)}: {breakable}")
    text = "\\par\n".join(lines)
    return [r"\parbox{\linewidth}{\scriptsize\raggedright", text + "}"] if lines else []


def escape(text: str) -> str:
    """Make `text` print as it is."""
    text = unicodedata.normalize("NFC", one_line(text))
    pieces = []
    for known, run in groupby(text, lambda char: _character(char) is not None):
        chars = "".join(run)
        if known:
            pieces += [
                f"{_character(char)}{'{}' * (char in _LIGATURES and chars[i + 1 : i + 2] == char)}"
                for i, char in enumerate(chars)
            ]
        else:
            codes = " ".join(f"U+{ord(char):04X}" for char in chars)
            pieces.append(rf"\unicodetext{{{chars}}}{{{codes}}}")
    return "".join(pieces)


def _character(char: str) -> str | None:
    if char in _ESCAPES or char.isascii():
        return _ESCAPES.get(char, char)
    letter, *accents = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return None


def _tabular(table: Table, panel: list[int], widths: list[int]) -> list[str]:
    columns = [table.columns[i] for i in panel]
    alignment = "".join(
        "r" if table.columns[i].numeric else "l" if widths[i] < _WRAP_FROM else "p{8cm}"
        for i in panel
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    if any(column.group for column in columns):
        heads, rules, first = [], "", 1
        for group, count in spans(columns):
            heads.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(group)}}}")
            rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}" if group else ""
            first += count
        lines += [_row(heads), rules]
    lines += [_row([escape(column.head) for column in columns]), r"\midrule"]
    for index, row in enumerate(table.rows):
        if index in table.blocks:
            heading = (
                rf"\multicolumn{{{len(panel)}}}{{l}}{{\emph{{{escape(table.blocks[index])}}}}}"
            )
            lines += [r"\midrule"] * (index > 0) + [_row([heading])]
        lines.append(_row([_cell(row[i], table) for i in panel]))
    return [*lines, r"\bottomrule", r"\end{tabular}}%"]


def _cell(cell: Cell, table: Table) -> str:
    text = escape(cell.text)
    if cell.value is not None and text.startswith("-"):
        text = "$-$" + text[1:]
    text = _MARKS[cell.mark] % text
    if cell.detail:
        text += rf" {{\scriptsize {escape(cell.detail)}}}"
    if cell.remarks:
        text += rf"\textsuperscript{{{escape(table.symbols(cell))}}}"
    return text


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
