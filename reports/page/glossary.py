"""What each name on the page means, from the declarations of the metrics and methods."""

import inspect
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fusionmetrics import catalogue
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.citations import Citation
from fusionmetrics.reports.declarations import built_in_method


class Reference(NamedTuple):
    text: str
    link: str = ""


class Term(NamedTuple):
    #: As the tables print it.
    name: str
    meaning: str
    full_name: str = ""
    #: What the command line calls it.
    id: str = ""
    sources: Sequence[Reference] = ()


_BETTER = {
    "higher": "Higher is better.",
    "lower": "Lower is better.",
    "zero": "Nearer zero is better.",
}
_WORDS = {
    "Controls": "A control is a trivial fusion, such as the average of the sources. It shows what "
    "a metric gives for no effort, and it takes no rank.",
    "Incomplete": "A row that lacks results for some pairs. It takes no rank, because its means "
    "are over other pairs than those of the other rows.",
    "Mean rank": "For each metric, the methods are ranked by their means, and 1 is best. This is "
    "the mean of those ranks. Lower is better.",
    "All metrics": "The mean rank that the tests use. The methods are ranked within each group of "
    "pairs, and the ranks are averaged over the groups. So every group counts the same, however "
    "large its differences are, and the order may differ from that of the leaderboard.",
    "Pairs": "A pair is the source images of one scene. Pairs that are not independent, such as "
    "the slices of one patient, form a group. Otherwise each pair is a group of its own.",
    "More than chance": "A test finds a gap this large in fewer than 5% of datasets on which the "
    "methods are equally good. The sentence above the leaderboard uses Friedman's and Nemenyi's "
    "tests, or Wilcoxon's test if there are two methods.",
    "Data fingerprint": "A hash of the dataset's images, names and groups. Two tables with the "
    "same fingerprint were made on the same data.",
    "Signature": "The settings that the scores depend on, and the releases that computed them.",
}


def glossary(ranking: Ranking) -> dict[str, list[Term]]:
    quoted = "Its scores are quoted from a paper, and were not computed here."
    return {
        "metrics": [_metric(ranking, key) for key in ranking.metrics],
        "methods": [
            *(_method(ranking, name) for name in ranking.run.methods),
            *(Term(ranking.label(name), quoted) for name in ranking.reported),
        ],
        "words": [Term(*entry) for entry in _WORDS.items()],
    }


def _metric(ranking: Ranking, key: str) -> Term:
    name, better = ranking.metric_label(key), _BETTER[ranking.run.metrics[key].direction]
    built_in = (metric for metric in catalogue.metrics().values() if metric.built_in)
    found = {c.key: c for metric in built_in for c in metric.conventions.values()}.get(key)
    if found is None:
        return Term(name, f"A metric that is not built into fusionmetrics. {better}", id=key)
    metric = found.metric
    meaning = metric.default.description.removeprefix(f"{metric.title}: ")
    variant = f" The variant “{found.variant}”: {found.description}" if found.variant else ""
    sources = _sources(catalogue.citations([key]))
    text = f"{meaning[:1].upper()}{meaning[1:]} {better}{variant}"
    if re.search(r"\b[BF]\b", text):
        text += " F is the fused image, and A and B are the sources."
    return Term(name, text, metric.title, key, sources)


def _method(ranking: Ranking, row: str) -> Term:
    name, info = ranking.label(row), ranking.run.methods[row]
    method = built_in_method(info)
    if method is None:
        meaning = "A method that is not built into fusionmetrics."
        if "id" not in info.origin:
            meaning = "Its images were fused elsewhere, and scored here."
        return Term(name, meaning, sources=_sources([info.origin.get("citation", "")]))
    meaning = _summary(method.function)
    if method.control:
        return Term(name, f"{meaning} It is a control, and takes no rank.", id=method.id)
    # The module of a classical method spells out its name. A network goes by its short one.
    full_name = "" if method.weights else _summary(inspect.getmodule(method.function))
    return Term(name, meaning, full_name.rstrip("."), method.id, _sources([method.citation]))


def _summary(documented: object) -> str:
    paragraph = (inspect.getdoc(documented) or "").split("\n\n")[0]
    return " ".join(paragraph.replace("`", "").split())


def _sources(citations: Iterable[Citation | str]) -> list[Reference]:
    return [
        Reference(it.full_text(), f"https://doi.org/{it.doi}" if it.doi else it.url)
        if isinstance(it, Citation)
        else Reference(it)
        for it in citations
        if it
    ]
