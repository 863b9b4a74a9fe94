"""The list of the files that we wrote into a folder, so that no one else's are touched."""

import json
from collections.abc import Collection
from pathlib import Path

from fusionmetrics.benchmark.standings import name_list
from fusionmetrics.errors import InputError
from fusionmetrics.images.writing import write_atomically


def claim(ledger: Path, names: Collection[str]) -> None:
    """Make `names`, relative to the ledger's folder, ours to write; delete those ours no longer."""
    folder = ledger.parent
    ours = set(json.loads(ledger.read_bytes())) if ledger.exists() else set()
    if foreign := [name for name in names if name not in ours and (folder / name).exists()]:
        raise InputError(
            f"{folder} already holds {name_list(foreign)}, which no report wrote. "
            "Move them, or choose another folder with --out."
        )
    for name in ours.difference(names):
        if (folder / name).parent.resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    write_atomically(ledger, json.dumps(sorted(names), indent=0).encode())
