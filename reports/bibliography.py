"""`report.bib`: the sources of the metrics, methods and datasets that a report shows."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fusionmetrics import catalogue
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.citations import Citation
from fusionmetrics.methods.registry import methods
from fusionmetrics.reports.declarations import built_in_dataset, built_in_method
from fusionmetrics.tables.latex_text import escape
from fusionmetrics.tables.model import one_line

#: Ends the name of a quoted row if a method that was run has that name too.
AS_REPORTED = " (as reported)"

# BibTeX counts a brace even after a backslash.
_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}


class GivenCitation(NamedTuple):
    """The text that a user gave as a method's `citation`."""

    key: str
    text: str

    def bibtex(self) -> str:
        # Other scripts stay as they are, as in any .bib file.
        plain = one_line(self.text)
        note = re.sub(r"[{}]|[ -z|~]+", lambda m: _BRACES.get(m[0]) or escape(m[0]), plain)
        return f"@misc{{{self.key},\n  key = {{{self.key}}},\n  note = {{{note}}},\n}}\n"


def report_bibliography(runs: Sequence[Run], quoted: Iterable[str] = ()) -> str:
    """Each source once."""
    sources: list[Citation | GivenCitation] = [
        *catalogue.citations(key for run in runs for key in run.metrics),
        *row_citations(runs, quoted).values(),
        *(source for run in runs for source in dataset_citations(run)),
    ]
    return "\n".join({source.key: source.bibtex() for source in sources}.values())


def dataset_citations(run: Run) -> Sequence[Citation]:
    dataset = built_in_dataset(run)
    return dataset.citation if dataset else ()


def row_citations(
    runs: Sequence[Run], quoted: Iterable[str] = ()
) -> dict[str, Citation | GivenCitation]:
    """A quoted row that has the name of a built-in method cites that method's paper."""
    found: dict[str, Citation | GivenCitation] = {}
    for name, info in (item for run in runs for item in run.methods.items()):
        method = built_in_method(info)
        citation = method.citation if method else info.origin.get("citation")
        if isinstance(citation, Citation):
            found[name] = citation
        elif citation:
            # The same in every table, whatever the row is called and whichever rows are shown.
            stem = fold(info.origin.get("id", "")).encode("ascii", "ignore").decode() or "method"
            found[name] = GivenCitation(f"{stem}-{digest(citation)[:4]}", citation)
    if quoted := list(quoted):
        papers = {fold(it.label): it.citation for it in methods().values() if it.builtin}
        named = {name: papers.get(fold(name.removesuffix(AS_REPORTED))) for name in quoted}
        found |= {name: paper for name, paper in named.items() if isinstance(paper, Citation)}
    return found
