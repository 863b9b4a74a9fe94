"""What was said about single results, gathered so that each thing is said once."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping

from fusionmetrics._support.names import listed, name_list, pair_list
from fusionmetrics.errors import InputWarning

_MOST_REMARKS = 30
#: By the label of a row.
_Pairs = dict[str, list[str]]


class Remarks:
    def __init__(self) -> None:
        self._results: dict[str, _Pairs] = defaultdict(lambda: defaultdict(list))
        self._undefined: dict[tuple[str, str], _Pairs] = defaultdict(lambda: defaultdict(list))

    def add(self, text: str, label: str, pair: str) -> None:
        self._results[text][label].append(pair)

    def add_undefined(self, metric: str, reason: str, label: str, pair: str) -> None:
        self._undefined[metric, reason.rstrip(".")][label].append(pair)

    def sentences(self) -> list[str]:
        said = [f"For {_where(results)}: {text}" for text, results in self._results.items()]
        alike = defaultdict(list)
        for (metric, reason), results in self._undefined.items():
            alike[_where(results), reason].append(metric)
        for (where, reason), metrics in alike.items():
            subject = f"{metrics[0]} is" if len(metrics) == 1 else f"Each of {listed(metrics)} is"
            said.append(f"For {where}: {subject} undefined (NaN): {reason}.")
        if (more := len(said) - _MOST_REMARKS) > 1:
            return [*said[:_MOST_REMARKS], f"There are {more} more remarks on single results."]
        return said


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, InputWarning, stacklevel=3)


def _where(results: Mapping[str, list[str]]) -> str:
    labels = defaultdict(list)
    for label, pairs in results.items():
        labels[tuple(pairs)].append(label)
    return "; ".join(f"{name_list(each)} on {pair_list(pairs)}" for pairs, each in labels.items())
