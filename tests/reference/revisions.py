"""The values of each revision of each metric, from its plain statement, in `revisions.csv`.

After adding a metric or raising a revision, run `python tests/reference/revisions.py`. It adds the
missing rows and never changes one, so that numbers cannot change under the same revision.
"""

import csv
from pathlib import Path

import numpy as np
from plain_metrics import plain_score

from fusionmetrics import catalogue

RECORD = Path(__file__).with_suffix(".csv")


def _scene(number, rows=163, columns=170):
    """Ramps, tiles and grain on 0..255, from whole numbers alone: the same on every machine."""
    i, j = np.indices((rows, columns), np.int64)
    ramp = abs((i * (1 + number) + j * (4 - number)) % 200 - 100)
    tiles = ((i + 5 * number) // 19 * 7 + j // (13 + 4 * number) * (3 + number)) % 5 * 32
    grain = ((i * 211 + j * 97 + number * 1009) ** 3 % 65521) % 28
    return ramp + tiles + grain


def _triples():
    a, b, other = map(_scene, range(3))
    dark = (np.indices(a.shape).sum(axis=0) > 90) * 1
    return {
        "mean": (a, b, (a + b + 1) // 2),
        "max": (a, b // 2, np.maximum(a, b // 2)),  # its gradients tie with a source's
        "clipped": (a, b, (a + b - 60).clip(0, 255)),
        "dim": (a // 3 + 9, b // 2, (a + b + other) // 5),  # stretching matters
        "black corner": (a * dark, b, (3 * a + b) // 4),
        "faint": (a / 32, b / 32, np.maximum(a, b) / 32),  # ties of gradients under 1
        "fractional": (a / 2, b * 0.75, (a + b) / 4 + other / 8),
    }


TRIPLES = _triples()


def recorded():
    """{(metric or variant, revision): one value for each triple}."""
    with RECORD.open(newline="") as file:
        return {
            (row["metric"], row["revision"]): [float(row[name]) for name in TRIPLES]
            for row in csv.DictReader(file)
        }


def record_missing():
    known = recorded()
    conventions = (c for m in catalogue.metrics().values() for c in m.conventions.values())
    with RECORD.open("a", newline="") as file:
        for new in (c for c in conventions if (c.key, c.revision) not in known):
            values = (f"{plain_score(new, *triple):.12g}" for triple in TRIPLES.values())
            csv.writer(file, lineterminator="\n").writerow([new.key, new.revision, *values])


if __name__ == "__main__":
    record_missing()
