"""Sentences for the reader of a run, about what may make its numbers misleading."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from fusionmetrics.benchmark.pairing.naming import listed
from fusionmetrics.benchmark.run_folder import MethodInfo

_MOST_REMARKS = 30


class Remarks:
    """What was said about single cells, gathered so that each thing is said once."""

    def __init__(self) -> None:
        self._cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    def add(self, text: str, label: str, pair: str) -> None:
        self._cells[text][label].append(pair)

    def sentences(self) -> list[str]:
        said = [f"{_where(cells)}: {text}" for text, cells in self._cells.items()]
        if (more := len(said) - _MOST_REMARKS) > 1:
            return [*said[:_MOST_REMARKS], f"There are {more} more remarks on single results."]
        return said


def method_notes(methods: Mapping[str, MethodInfo], jpeg: int | None) -> Iterator[str]:
    lossy = [label for label, method in methods.items() if method.lossy]
    lossless = [label for label, method in methods.items() if not (method.lossy or method.control)]
    if lossy and lossless:
        yield (
            f"JPEG results ({listed(lossy)}) are ranked beside lossless ones ({listed(lossless)}). "
            "Compression alone moves many scores, so the comparison is not like for like."
        )
    if jpeg:
        yield f"Every result was scored after a JPEG round trip at quality {jpeg}."
    if trained := [label for label, method in methods.items() if method.trained_on_these_pairs]:
        yield f"Trained on pairs of this dataset, and so at an advantage: {listed(trained)}."


def _where(cells: Mapping[str, list[str]]) -> str:
    labels = defaultdict(list)
    for label, pairs in cells.items():
        labels[tuple(pairs)].append(label)
    places = [f"{listed(names)} on {_pairs(pairs)}" for pairs, names in labels.items()]
    return f"For {'; '.join(places)}"


def _pairs(pairs: tuple[str, ...]) -> str:
    return f"pair {pairs[0]}" if len(pairs) == 1 else f"{len(pairs)} pairs ({listed(pairs, 6)})"
