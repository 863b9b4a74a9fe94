"""A researcher's folder with three pairs, a method that logs its calls, and a first run."""

import shutil

from running import PROBE, make_pairs, run

METHOD = """
from pathlib import Path
from helper import WEIGHT

def blend(a, b, gain=1.0):
    with Path(__file__).with_name("calls.log").open("a") as log:
        print(round(float(a[0, 0]) * 255), file=log)
    if Path(__file__).with_name("broken").exists() and a[0, 0] * 255 > 2.5:
        raise RuntimeError("not today")
    return gain * (WEIGHT * a + (1 - WEIGHT) * b)
"""


class Project:
    def __init__(self, folder):
        self.folder, self.out, self.data = folder, folder / "out", make_pairs(folder / "data")
        self.method = f"{folder / 'mine.py'}:blend"
        (folder / "mine.py").write_text(METHOD)
        (folder / "helper.py").write_text("WEIGHT = 0.5\n")
        self.first = self.run()
        assert self.calls() == {1, 2, 3}

    def run(self, methods=None, out=None, **options):
        methods = [self.method] if methods is None else methods
        return run(self.data, methods, out or self.out, **options)

    def log(self):
        """The pair of each call since the last look."""
        file = self.folder / "calls.log"
        pairs = file.read_text().split() if file.exists() else []
        file.unlink(missing_ok=True)
        return [pair for pair in map(int, pairs) if pair != PROBE]

    def calls(self):
        return set(self.log())

    def fresh_scores(self, methods=None, **options):
        fresh = self.run(methods, self.folder / "fresh", **options)
        shutil.rmtree(fresh.folder)
        self.log()
        return scores_of(fresh)

    def files(self):
        files = (file for file in self.out.rglob("*") if ".fusionmetrics" not in file.parts)
        return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


def scores_of(finished):
    return finished.files()["scores.csv"]
