"""The reference pages on methods and weights follow the declarations."""

import inspect
from pathlib import Path

from pages import check_tables, markdown

from fusionmetrics.methods import methods
from fusionmetrics.methods.weights import WeightFile

BUILT_IN = [method for method in methods().values() if method.builtin]


def weights_of(method):
    if method.weights is None:
        return ""
    if isinstance(method.weights, Path):
        return "included"
    return "downloaded" if method.weights.url else "you supply them"


def summary_of(method):
    summary = inspect.getdoc(method.function).split("\n\n")[0]
    return summary + (f" Note: {method.note}." if method.note else "")


def paper_of(method):
    paper = method.citation
    return f"[{paper}](https://doi.org/{paper.doi})" if paper.doi else f"{paper}, {paper.venue}"


def test_the_methods_page():
    real = [
        [f"`{each.id}`", summary_of(each), paper_of(each), weights_of(each), f"`{each.output}`"]
        for each in BUILT_IN
        if not each.control
    ]
    controls = [[f"`{each.id}`", summary_of(each)] for each in BUILT_IN if each.control]
    options = [
        [f"`{each.id}`", f"`{name}`", str(option.default).lower(), option.expected]
        for each in BUILT_IN
        for name, option in each.options.items()
        if name not in ("output", "pad", "weights")
    ]
    tables = {
        "methods": markdown(["Id", "What it does", "Paper", "Weights", "Default `output`"], real),
        "controls": markdown(["Id", "Result"], controls),
        "options": markdown(["Method", "Option", "Default", "Values"], options),
    }
    check_tables("docs/reference/methods.md", tables)


def test_the_weights_page():
    files = [
        [f"`{each.id}`", f"`{each.weights.folder}/{each.weights.name}`", each.weights.terms]
        for each in BUILT_IN
        if isinstance(each.weights, WeightFile)
    ]
    table = markdown(["Method", "File", "Terms"], files)
    check_tables("docs/reference/weights.md", {"weights": table})
