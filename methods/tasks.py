"""The four kinds of fusion, which datasets pose and methods are made for."""

from typing import Literal, get_args

from fusionmetrics._support.names import look_up

FusionTask = Literal["infrared-visible", "medical", "multi-focus", "multi-exposure"]
FUSION_TASKS: tuple[FusionTask, ...] = get_args(FusionTask)

_SHORT_NAMES: dict[str, FusionTask] = {
    "infrared": "infrared-visible",
    "focus": "multi-focus",
    "exposure": "multi-exposure",
}


def task_named(name: str) -> FusionTask:
    return look_up(name, {task: task for task in FUSION_TASKS} | _SHORT_NAMES, "task")
