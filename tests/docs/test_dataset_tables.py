"""The reference page on datasets follows the manifests."""

from pages import check_tables, markdown

from fusionmetrics.benchmark.datasets import datasets


def test_the_datasets_page():
    known = datasets().values()
    rows = [[f"`{d.name}`", d.title, d.task or "mixed", d.description, d.size_text] for d in known]
    credits = {}
    for each in known:
        credits.setdefault(each.credit, []).append(f"`{each.name}`")
    tables = {
        "datasets": markdown(["Name", "Title in tables", "Task", "Images", "Pairs"], rows),
        "credits": markdown(
            ["Datasets", "Credit and terms"], [[", ".join(n), c] for c, n in credits.items()]
        ),
    }
    check_tables("docs/reference/datasets.md", tables)
