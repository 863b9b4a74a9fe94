"""The text files of a report: its tables, all of them in one document, the protocol and BibTeX."""

from collections.abc import Sequence

from fusionmetrics.reports.contents import FURTHER_TABLES, Section
from fusionmetrics.reports.protocol import protocol_latex
from fusionmetrics.tables import Table

# Without citations, so that one pass of pdfLaTeX gives the finished pages.
_LATEX_START = r"""\documentclass{article}
\usepackage[a4paper,margin=15mm]{geometry}
\usepackage{booktabs,graphicx}
\renewcommand{\cite}[1]{\unskip}
\pagestyle{empty}
\begin{document}
"""


def documents(
    sections: Sequence[Section], overview: Table | None, bibliography: str, every: bool
) -> dict[str, bytes]:
    """The content of each file by its name. With `every`, each table has files of its own."""
    named = [("", "datasets", overview)] if overview else []
    named += [(it.prefix, name, table) for it in sections for name, table in it.tables.items()]
    files: dict[str, bytes] = {}
    printed = []
    for prefix, name, table in named:
        formats = ["markdown", "csv"]
        # A list of failures may run to thousands of rows, which no printed page holds.
        if name != "failures":
            formats += ["latex", "tabular"]
            printed.append(table)
        if every or name not in FURTHER_TABLES:
            files |= table.files(f"tables/{prefix}{name}", *formats)
    floats = "\\clearpage\n".join(table.render("latex") for table in printed)
    texts = {
        "report.md": "\n".join(table.render("markdown") for table in printed),
        "report.tex": _LATEX_START + floats + "\\end{document}\n",
        "report.bib": bibliography,
        "protocol.tex": protocol_latex([section.ranking for section in sections]),
    }
    return files | {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
