"""The methods that a run was asked for, before any of them is loaded."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fusionmetrics._support.names import fold
from fusionmetrics.benchmark.method_groups import GROUPS, members
from fusionmetrics.benchmark.pairing import Dataset
from fusionmetrics.methods import Choice, methods, resolve, split_specs
from fusionmetrics.methods.choice import FileSpec
from fusionmetrics.methods.registry import check_number_of_sources

_OneMethod = str | Callable[..., Any] | Choice
Specs = _OneMethod | Iterable["_OneMethod | Asked"] | Mapping[str, _OneMethod]


@dataclass(frozen=True)
class Asked:
    """A method as the user named it. A file is read, but runs only in a worker."""

    #: A text is the name of a group.
    method: Choice | FileSpec | str
    #: The key of a mapping of methods.
    label: str | None = None
    #: What was typed, which tells it from another function of the same name.
    text: str | None = None
    #: Whether it was named for this dataset alone, so that its row may differ on others.
    per_dataset: bool = False


def read_specs(specs: Specs) -> list[Asked]:
    """Refuse at once a name or an option that is wrong."""

    def asked(spec: _OneMethod | Asked, label: str | None = None) -> Asked:
        if isinstance(spec, Asked):
            return spec
        if not isinstance(spec, str):
            return Asked(resolve(spec), label)
        if label is None and fold(spec) in GROUPS and spec not in methods():
            return Asked(fold(spec))
        return Asked(FileSpec.read(spec) or resolve(spec), label, spec)

    if isinstance(specs, Mapping):
        return [asked(spec, str(label)) for label, spec in specs.items()]
    if isinstance(specs, str):
        specs = split_specs(specs)
    elif isinstance(specs, Choice) or callable(specs):
        specs = [specs]
    given = list(specs)
    return [asked(spec) for index, spec in enumerate(given) if spec not in given[:index]]


def for_dataset(asked: list[Asked], dataset: Dataset) -> list[Asked]:
    """With each group's members in its place, and each method's options for the dataset's task."""
    named = {each.label or each.method.label for each in asked if isinstance(each.method, Choice)}
    found = []
    for each in asked:
        if isinstance(each.method, str):
            group = members(each.method, dataset)
            found += [Asked(choice) for choice in group if choice.label not in named]
        elif isinstance(each.method, Choice):
            method = each.method.method
            check_number_of_sources(method.id, method.stacks, dataset.most_sources)
            found.append(replace(each, method=each.method.for_task(dataset.task)))
        else:
            found.append(each)
    return found
