from pathlib import Path

from pages import check_tables, markdown

from fusionmetrics.methods import methods


def weights_of(method):
    if method.weights is None:
        return ""
    if isinstance(method.weights, Path):
        return "shipped"
    return "downloaded" if method.weights.url else "your file"


def summary_of(method):
    summary = method.function.__doc__.splitlines()[0]
    return summary + (f" Note: {method.note}." if method.note else "")


def tables():
    ours = [method for method in methods().values() if method.builtin]
    return {
        "methods": markdown(
            ["Id", "What it does", "Source", "Weights", "`output`"],
            [
                [f"`{each.id}`", summary_of(each), each.citation, weights_of(each), each.output]
                for each in ours
                if not each.control
            ],
        ),
        "controls": markdown(
            ["Id", "Result"], [[f"`{each.id}`", summary_of(each)] for each in ours if each.control]
        ),
        "options": markdown(
            ["Method", "Option", "Default", "Values"],
            [
                [f"`{each.id}`", f"`{name}`", str(option.default).lower(), option.expected]
                for each in ours
                for name, option in each.options.items()
                if name not in ("output", "weights")
            ],
        ),
    }


def test_the_methods_page_follows_the_declarations():
    check_tables("docs/methods.md", tables())
