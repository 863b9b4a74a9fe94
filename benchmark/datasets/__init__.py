"""The built-in datasets, and `open_dataset` for them and for a user's own."""

from fusionmetrics.benchmark.datasets.built_in import BuiltIn, datasets
from fusionmetrics.benchmark.datasets.opening import open_dataset

__all__ = ["BuiltIn", "datasets", "open_dataset"]
