"""Today's declarations of the built-in methods and datasets that a stored run names."""

from contextlib import suppress

from fusionmetrics.benchmark.datasets import BuiltIn, datasets
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.errors import InputError
from fusionmetrics.methods.registry import Method, method_named


def built_in_method(info: MethodInfo) -> Method | None:
    """None for a folder of results or a user's method, even a function that is called `dwt`."""
    if "revision" in info.origin:
        with suppress(InputError):  # A later release made the run, with a method that we lack.
            return method_named(info.origin["id"])
    return None


def is_synthetic(run: Run) -> bool:
    """Whether its images are those that we drew."""
    dataset = built_in_dataset(run)
    return dataset is not None and dataset.credit.startswith("Synthetic")


def built_in_dataset(run: Run) -> BuiltIn | None:
    """None for a user's folder, even one that is called `tno21`: a run holds its whole path."""
    return datasets().get(run.options.get("dataset", ""))
