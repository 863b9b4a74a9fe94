"""One name, one model: a row of a table must be the same method on every dataset."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

from fusionmetrics.benchmark.probe import samples_agree
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.errors import InputError


def check_one_model_per_name(runs: Iterable[Run]) -> None:
    """Nothing is known of a folder of results, or asked of a row that was named per dataset."""
    for one, other in combinations(runs, 2):
        for label in (label for label in one.methods if label in other.methods):
            if difference := _difference(one.methods[label], other.methods[label]):
                raise InputError(
                    f"The row {label} is not the same model on {one.dataset} and on "
                    f"{other.dataset}: {difference}. Run it again on both datasets, or give each "
                    "model its own label. If it is meant to have a model for each dataset, name "
                    "those with --methods-for, or under [run.methods-for] in the config."
                )


def _difference(one: MethodInfo, other: MethodInfo) -> str | None:
    first, second = one.origin, other.origin
    if not all("id" in each and not each.get("per_dataset") for each in (first, second)):
        return None
    both_probed = first.get("probe") and second.get("probe")
    if both_probed and not samples_agree(first["probe"], second["probe"]):
        return "it gives different images for the same sources"
    if not both_probed and first["id"] != second["id"]:
        return f"it is {first['id']} on one and {second['id']} on the other"
    if ("revision" in first) != ("revision" in second):
        return "it is a built-in method on one, and a function of yours on the other"
    if first.get("revision") != second.get("revision"):
        return "they are different revisions of the method"
    # A built-in method may have a file for each kind of fusion.
    by_task = {*first.get("set_by_task", ()), *second.get("set_by_task", ())}
    changed = {
        name
        for name in one.options.keys() & other.options.keys() - {"weights"}
        if one.options[name] != other.options[name]
    }
    if changed - by_task:
        return f"it has different options ({', '.join(sorted(changed - by_task))})"
    if not changed and _weights(first) != _weights(second):
        return "it has different weights"
    return None


def _weights(origin: dict[str, Any]) -> str | None:
    return (origin.get("weights") or {}).get("sha256")
