"""Names that stand for several methods, and the methods of a run that names none."""

from pathlib import Path

from fusionmetrics._support.names import listed
from fusionmetrics.benchmark.pairing import Dataset
from fusionmetrics.benchmark.remarks import warn_of
from fusionmetrics.errors import InputError
from fusionmetrics.methods import Choice, Method, methods, resolve
from fusionmetrics.methods.tasks import FUSION_TASKS

#: A learned method is one that has trained weights.
GROUPS = ("classical", "learned")


def default_methods(dataset: Dataset) -> list[Choice]:
    """Those that work offline, straight after installation."""
    has_exposures = dataset.task == "multi-exposure" or dataset.most_sources > 2
    return [
        resolve(method.id)
        for method in _able_to_fuse(dataset)
        if isinstance(method.weights, Path | None)
        and (has_exposures or method.tasks != ("multi-exposure",))
    ]


def members(group: str, dataset: Dataset) -> list[Choice]:
    """Those that suit the dataset's task, oldest first. One without weights is named instead."""
    if dataset.task is None:
        raise InputError(
            f"--methods {group} means the methods that suit the dataset's task, but that of "
            f"{dataset.name} is not known. Give --task with one of: {', '.join(FUSION_TASKS)}."
        )
    suited = [
        resolve(method.id).for_task(dataset.task)
        for method in sorted(_able_to_fuse(dataset), key=lambda method: method.year or 0)
        if method.suits(dataset.task) and (method.weights is not None) == (group == "learned")
    ]
    ready = list(filter(_has_weights, suited))
    if absent := [choice.label for choice in suited if choice not in ready]:
        warn_of(
            [
                f"These methods are left out, since their weights could not be had: "
                f"{listed(absent)}. `fusionmetrics list methods` says how to get them."
            ]
        )
    return ready


def _able_to_fuse(dataset: Dataset) -> list[Method]:
    ours = (method for method in methods().values() if method.builtin and not method.control)
    return [method for method in ours if method.stacks or dataset.most_sources == 2]


def _has_weights(choice: Choice) -> bool:
    try:
        choice.prepare()
    except InputError:
        return False
    return True
