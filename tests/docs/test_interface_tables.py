"""The reference pages on the command line and on Python follow the help texts."""

import inspect
from importlib import import_module

from pages import check_tables, markdown
from typer.main import get_command

from fusionmetrics import catalogue
from fusionmetrics.cli.app import build_app

MODULES = [
    "fusionmetrics",
    "fusionmetrics.differentiable",
    "fusionmetrics.methods",
    "fusionmetrics.benchmark",
    "fusionmetrics.reports",
]


def row_of(parameter):
    if parameter.param_type_name == "argument":
        return [f"`{parameter.metavar or parameter.name.upper()}`", parameter.help or ""]
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return [f"`{names}`", parameter.help or ""]
    default = "" if parameter.default is None else f" [default: {parameter.default}]"
    return [f"`{names} {parameter.metavar or 'VALUE'}`", f"{parameter.help or ''}{default}"]


def test_the_command_line_page():
    sections = [
        f"## {name}\n\n{inspect.cleandoc(command.help)}\n\n"
        + markdown(["Argument or option", "Meaning"], map(row_of, command.params))
        for name, command in get_command(build_app([])).commands.items()
    ]
    check_tables("docs/reference/command-line.md", {"commands": "\n".join(sections)})


def names_in(module):
    metrics = {metric.function for metric in catalogue.metrics().values()}
    return [
        [f"`{name}`", (inspect.getdoc(found) or "").split("\n\n")[0]]
        for name in sorted(module.__all__, key=str.lower)
        if callable(found := getattr(module, name)) and found not in metrics
    ]


def test_the_python_page():
    sections = [
        f"## {name}\n\n" + markdown(["Name", "What it is"], names_in(import_module(name)))
        for name in MODULES
    ]
    check_tables("docs/reference/python.md", {"modules": "\n".join(sections)})
