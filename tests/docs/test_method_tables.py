"""The reference pages on methods and weights follow the declarations."""

import inspect
from pathlib import Path

from pages import check_tables, markdown

from fusionmetrics.methods import methods
from fusionmetrics.methods.tasks import FUSION_TASKS
from fusionmetrics.methods.weights import weight_files

BUILT_IN = [method for method in methods().values() if method.builtin]


def tasks_of(method):
    return "all" if all(map(method.suits, FUSION_TASKS)) else ", ".join(method.tasks)


def sentence(words):
    return words[:1].upper() + words[1:]


def in_brackets(options):
    return ",".join(f"{name}={str(value).lower()}" for name, value in options.items())


def summary_of(method):
    summary = inspect.getdoc(method.function).split("\n\n")[0]
    return summary + (f" Note: {method.note}." if method.note else "")


def paper_of(method):
    paper = method.citation
    return f"[{paper}](https://doi.org/{paper.doi})" if paper.doi else f"{paper}, {paper.venue}"


def test_the_methods_page():
    real = [
        [
            f"`{each.id}`",
            each.label,
            str(each.year),
            tasks_of(each),
            summary_of(each),
            paper_of(each),
            f"`{each.output}`",
        ]
        for each in BUILT_IN
        if not each.control
    ]
    learned = [
        [
            f"`{each.id}`",
            "included" if isinstance(each.weights, Path) else "downloaded",
            f"{each.parameters:,}" if each.parameters else "",
            sentence(each.licence),
            sentence(each.training_data),
        ]
        for each in BUILT_IN
        if each.weights
    ]
    assert all(licence and data for *_, licence, data in learned)
    by_task = [
        [f"`{each.id}`"]
        + [
            f"`{in_brackets(each.options_by_task[task])}`" if task in each.options_by_task else ""
            for task in FUSION_TASKS
        ]
        for each in BUILT_IN
        if each.options_by_task
    ]
    controls = [[f"`{each.id}`", summary_of(each)] for each in BUILT_IN if each.control]
    options = [
        [f"`{each.id}`", f"`{name}`", str(option.default).lower(), option.expected]
        for each in BUILT_IN
        for name, option in each.options.items()
        if name not in ("output", "pad", "weights")
    ]
    tables = {
        "methods": markdown(
            ["Id", "Name", "Year", "Tasks", "What it does", "Paper", "Default `output`"], real
        ),
        "learned": markdown(["Id", "Weights", "Parameters", "Licence", "Training data"], learned),
        "by-task": markdown(["Method", *FUSION_TASKS], by_task),
        "controls": markdown(["Id", "Result"], controls),
        "options": markdown(["Method", "Option", "Default", "Values"], options),
    }
    check_tables("docs/reference/methods.md", tables)


def test_the_weights_page():
    rows = [
        [
            f"`{each.id}`",
            ", ".join(f"[`{file.folder}/{file.name}`]({file.url})" for file in files),
            " ".join(dict.fromkeys(file.terms for file in files)),
        ]
        for each in BUILT_IN
        if (files := weight_files(each))
    ]
    table = markdown(["Method", "Files", "Terms"], rows)
    check_tables("docs/reference/weights.md", {"weights": table})
