"""`report.bib`: the sources of the metrics, methods and datasets that a report shows."""

import re
from collections.abc import Sequence

from fusionmetrics import catalogue
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.citations import Citation, bibliography
from fusionmetrics.reports.declarations import built_in_dataset, built_in_method
from fusionmetrics.tables.formats.latex import escape
from fusionmetrics.tables.model import one_line

# BibTeX counts a brace even after a backslash.
_BRACES = {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}


def report_bibliography(runs: Sequence[Run]) -> str:
    """Each source once. What a user gave as a method's `citation` becomes a note."""
    sources: list[Citation] = catalogue.citations(key for run in runs for key in run.metrics)
    given: dict[str, str] = {}
    for run in runs:
        for name, info in run.methods.items():
            method = built_in_method(info)
            citation = method.citation if method else info.origin.get("citation")
            if isinstance(citation, Citation):
                sources.append(citation)
            elif citation:
                given.setdefault(citation, name)
    for dataset in filter(None, map(built_in_dataset, runs)):
        sources += dataset.citation
    notes = [_note(_key(name, text), text) for text, name in given.items()]
    return "\n".join(filter(None, [bibliography(sources), *notes]))


def _key(method: str, text: str) -> str:
    """The method's name, which may hold any character, and enough of a hash to be unique."""
    return f"{fold(method).encode('ascii', 'ignore').decode() or 'method'}-{digest(text)[:4]}"


def _note(key: str, text: str) -> str:
    # Other scripts stay as they are, as in any .bib file.
    note = re.sub(r"[{}]|[ -z|~]+", lambda m: _BRACES.get(m[0]) or escape(m[0]), one_line(text))
    return f"@misc{{{key},\n  key = {{{key}}},\n  note = {{{note}}},\n}}\n"
