"""`fusionmetrics list`."""

import sys
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from fusionmetrics._support.names import look_up
from fusionmetrics.cli.options import TaskName
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.methods import Method
    from fusionmetrics.methods.tasks import FusionTask
    from fusionmetrics.tables import Table


def list_(
    what: Annotated[
        str, typer.Argument(metavar="metrics|profiles|methods|datasets", help="What to list.")
    ],
    format: Annotated[
        str, typer.Option(metavar="NAME", help="table, csv, markdown, latex or html.")
    ] = "table",
    task: TaskName = None,
) -> None:
    """List the metrics, profiles, methods or datasets."""
    lists = {"metrics": _metrics, "profiles": _profiles, "methods": _methods, "datasets": _datasets}
    table = look_up(what, lists, "list")
    if task and table is not _methods:
        raise InputError("Only `list methods` takes --task.")
    sys.stdout.write((_methods(task) if task else table()).render(format))


def _metrics() -> "Table":
    from fusionmetrics.catalogue import COMPARES_WITH, STACK_FORMS, metrics
    from fusionmetrics.tables import Table

    rows = [
        (
            m.id,
            m.title,
            m.direction,
            "{:g}..{:g}".format(*m.default.range),
            COMPARES_WITH[m.default.compares_with],
            STACK_FORMS[m.default.stacks],
            " ".join(m.variants),
        )
        for m in metrics().values()
    ]
    notes = [
        "Choose with --metrics, naming a variant as id:variant, such as en,ag:central.",
        "A variant called truth compares with the ground truth. A stack has over two sources.",
    ]
    heads = ["Id", "Metric", "Better", "Range", "Compares with", "For a stack", "Variants"]
    return Table(heads, rows, notes)


def _profiles() -> "Table":
    from fusionmetrics.profiles import profiles
    from fusionmetrics.tables import Table

    rows = [(p.name, p.description, p.colour, " ".join(p.metrics)) for p in profiles().values()]
    return Table(["Name", "Follows", "Colour", "Metrics"], rows, ["Choose one with --profile."])


def _methods(task: str | None = None) -> "Table":
    from fusionmetrics.methods import methods
    from fusionmetrics.methods.options import Output
    from fusionmetrics.methods.tasks import task_named
    from fusionmetrics.tables import Table

    asked = task_named(task) if task else None
    known = [m for m in methods().values() if not asked or m.suits(asked)]
    rows = [
        (m.id, m.label, str(m.year or ""), _tasks(m), _state(m), _options(m, asked)) for m in known
    ]
    notes = [
        "Give options as id[name=value,...].",
        f"Every method takes pad=N and output={'|'.join(get_args(Output))}.",
        *(f"{m.id}: {text}" for m in known for text in (m.note, m.missing_weights) if text),
    ]
    return Table(["Id", "Method", "Year", "Tasks", "State", "Options and defaults"], rows, notes)


def _tasks(method: "Method") -> str:
    return " ".join(method.tasks or ["any"]) + ", stacks" * method.stacks


def _state(method: "Method") -> str:
    return "control" if method.control else "no weights yet" if method.missing_weights else "ready"


def _options(method: "Method", task: "FusionTask | None") -> str:
    defaults = {name: option.default for name, option in method.options.items()}
    if task:
        defaults |= method.options_by_task.get(task, {})
    return " ".join(
        name if default is None else f"{name}={default}"
        for name, default in defaults.items()
        if (name, default) not in (("output", "plain"), ("pad", 1))
    )


def _datasets() -> "Table":
    from fusionmetrics.benchmark.datasets import datasets
    from fusionmetrics.tables import Table

    known = datasets().values()
    rows = [
        (d.name, d.title, d.task or "mixed", ", ".join(d.source_names), d.description, d.size_text)
        for d in known
    ]
    notes = [f"{d.name}: {d.credit}." + f" Get it from {d.home}." * bool(d.home) for d in known]
    return Table(["Name", "Title", "Task", "Sources", "Images", "Pairs"], rows, notes)
