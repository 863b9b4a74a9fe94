"""Who takes part in a run, and under which label."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from fusionmetrics.benchmark.pairing import Results
from fusionmetrics.errors import InputError
from fusionmetrics.methods import Choice, methods, resolve, split_specs
from fusionmetrics.methods.registry import control_ids

Spec = str | Callable[..., Any] | Choice
Specs = Spec | Iterable[Spec] | Mapping[str, Spec]
Entrant = Choice | Results


def default_methods() -> list[str]:
    """Those that work offline, straight after installation."""
    return [
        method.id
        for method in methods().values()
        if method.builtin and not method.control and isinstance(method.weights, Path | None)
    ]


def choose(specs: Specs) -> list[Choice]:
    """Resolve the methods. Users' functions that share a name, such as lambdas, are told apart."""
    if isinstance(specs, Mapping):
        return [replace(resolve(spec), label=str(label)) for label, spec in specs.items()]
    if isinstance(specs, str):
        specs = split_specs(specs)
    elif isinstance(specs, Choice) or callable(specs):
        specs = [specs]
    given = list(specs)
    given = [spec for index, spec in enumerate(given) if spec not in given[:index]]
    choices = list(map(resolve, given))
    labels = [choice.label for choice in choices]
    for index, (spec, choice) in enumerate(zip(given, choices, strict=True)):
        unlabelled = not choice.method.builtin and choice.label == choice.method.id
        if unlabelled and labels.count(choice.label) > 1:
            taken = [other.label for other in choices]
            label = spec if isinstance(spec, str) else _numbered(choice.label, taken)
            choices[index] = replace(choice, label=label)
    return choices


def line_up(choices: list[Choice], results: list[Results], controls: bool) -> dict[str, Entrant]:
    """Everyone by label: the methods, the folders of results, then the controls."""
    entrants: dict[str, Entrant] = {}
    given: list[Entrant] = [*choices, *results]
    for entrant in given:
        if entrant.label in entrants or not entrant.label.strip():
            raise InputError(
                f"Each row needs a label of its own, and {entrant.label!r} is empty or used twice. "
                "Write Label=method in --methods, and Label=DIR in --results."
            )
        entrants[entrant.label] = entrant
    present = {choice.method.id for choice in choices if choice.method.control}
    for id in control_ids() if controls else ():
        if id not in present:
            label = f"{id} (control)" if id in entrants else id
            label = _numbered(label, entrants) if label in entrants else label
            entrants[label] = replace(resolve(id), label=label)
    if not entrants:
        raise InputError("There is nothing to run. Give --methods or --results.")
    return entrants


def _numbered(label: str, taken: Iterable[str]) -> str:
    return next(name for number in count(1) if (name := f"{label}-{number}") not in taken)
