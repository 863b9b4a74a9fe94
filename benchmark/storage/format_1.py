"""Run folders of format 1, which release 0.1.0 wrote."""

import sqlite3
from contextlib import closing, suppress
from typing import Any

from fusionmetrics._support.hashes import content_digest
from fusionmetrics._support.written_files import PRIVATE_FOLDER, WrittenFiles

_BUILT_IN_METHODS = {
    *("grpafusion", "lsist-cnn", "adf", "msvd", "dwt", "dct", "dlf", "densefuse", "fusiongan"),
    *("u2fusion", "superfusion", "swinfusion", "nsst-sf-pcnn", "csr", "cnn", "lp", "gff", "gtf"),
    *("average", "max", "source-a", "source-b", "noisy-average"),
}


def upgrade(record: dict[str, Any]) -> None:
    """Bring the fields of its run.json to format 2. All that was built in is revision 1."""
    record.pop("identity", None)
    for key, metric in record["metrics"].items():
        code = metric.pop("definition", "")
        # The signature marks a user's own metric.
        metric["revision"] = code[:8] if f"{key}@" in record["signature"] else "1"
    for method in record["methods"].values():
        origin = method["origin"]
        # A user's function that has the name of one of ours has it as its title too.
        if origin.get("id") in _BUILT_IN_METHODS and method["title"] != origin["id"]:
            origin["revision"] = 1


def adopt_files(files: WrittenFiles) -> None:
    """Take over its account of the files that it wrote."""
    store = files.folder / PRIVATE_FOLDER / "store-1.sqlite"
    if not store.exists():
        return
    with closing(sqlite3.connect(store)) as old, suppress(sqlite3.DatabaseError):
        for path, digest in old.execute("SELECT path, digest FROM files"):
            files.adopt(path, digest, "run")
    # It kept no hashes of plots, but wrote this stamp straight after them.
    stamp = files.folder / "plots" / ".drawn-from"
    if stamp.exists():
        for plot in (*stamp.parent.glob("per-pair-*.png"), *stamp.parent.glob("side-by-side.png")):
            if plot.stat().st_mtime_ns <= stamp.stat().st_mtime_ns:
                files.adopt(f"plots/{plot.name}", content_digest(plot.read_bytes()), "plots")
        stamp.unlink()
    for part in store.parent.glob(f"{store.name}*"):
        part.unlink()
