"""The reference page on datasets follows the manifests."""

from pages import check_tables, markdown

from fusionmetrics.benchmark.datasets import datasets


def pairs_of(dataset):
    return ", ".join(f"{count} `{split}`" for split, count in dataset.splits.items())


def test_the_datasets_page():
    rows = [[f"`{d.name}`", d.description, pairs_of(d), d.credit] for d in datasets().values()]
    table = markdown(["Name", "Images", "Pairs", "Credit and terms"], rows)
    check_tables("docs/reference/datasets.md", {"datasets": table})
