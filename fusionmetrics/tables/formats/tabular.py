"""LaTeX's bare `tabular`, with its footnotes, for a float and a caption of the author's own."""

from fusionmetrics.tables.formats.latex import caption, comments, tabulars
from fusionmetrics.tables.latex_text import comment, source
from fusionmetrics.tables.model import Table

SUFFIX = "-tabular.tex"


def render(table: Table) -> str:
    first, *others = tabulars(table)
    lines = comments(table) + [comment(f"Caption: {caption(table)}")] * bool(table.title) + first
    return source(lines + [line for tabular in others for line in (r"\par\smallskip", *tabular)])
