"""The tables of docs/methods.md are made from the declarations. Run this file to renew them."""

from pathlib import Path

from fusionmetrics.methods import methods

PAGE = Path(__file__).parents[2] / "docs/methods.md"


def weights_of(method):
    if method.weights is None:
        return ""
    if isinstance(method.weights, Path):
        return "shipped"
    return "downloaded" if method.weights.url else "your file"


def summary_of(method):
    summary = method.function.__doc__.splitlines()[0]
    return summary + (f" Note: {method.note}." if method.note else "")


def markdown(columns, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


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


def current_page():
    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables().items():
        start = f"<!-- generated: {name} -->\n"
        before, after = page.split(start)
        page = before + start + table + after[after.index("<!-- end -->") :]
    return page


def test_the_tables_are_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), f"run: python {__file__}"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
