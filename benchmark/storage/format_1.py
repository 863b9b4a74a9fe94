"""Run folders of format 1, which release 0.1.0 wrote."""

from typing import Any


def upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """The fields of its run.json, as format 2 has them."""
    for key, metric in record["metrics"].items():
        code = metric.pop("definition", "")
        # Every built-in metric of that release is revision 1. The signature marks a user's own.
        metric["revision"] = code[:8] if f"{key}@" in record["signature"] else "1"
    return record
