"""The record in the header of our weight files, read without loading PyTorch."""

import json
import math
from pathlib import Path
from typing import Any

import safetensors

FORMAT = 1
RECORD_KEY = "fusionmetrics"


def read_header(path: Path) -> tuple[dict[str, Any], int] | None:
    """The record and the number of values in the file, or None unless it is whole and ours."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            record = json.loads((file.metadata() or {})[RECORD_KEY])
            shapes = [file.get_slice(name).get_shape() for name in file.keys()]  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, KeyError, ValueError):
        return None
    ours = isinstance(record, dict) and {"format", "network"} <= record.keys()
    return (record, sum(map(math.prod, shapes))) if ours else None


def facts_of(path: Path) -> dict[str, Any]:
    """`trained_on` and `parameters` as the file gives them, or nothing if it is not ours."""
    record, parameters = read_header(path) or ({}, 0)
    if record.get("format") != FORMAT:
        return {}
    name, split = record["data"]["name"], record["data"].get("split")
    return {"trained_on": [f"{name}:{split}" if split else name], "parameters": parameters}
