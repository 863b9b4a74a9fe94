"""Small triples for the metrics' tests."""

import csv
import warnings
from collections import defaultdict

import numpy as np
from shared_files import REPOSITORY, SHARED
from skimage import data

import fusionmetrics as fm
from fusionmetrics import catalogue
from fusionmetrics.images.roles import image_roles

CONVENTIONS = [
    c for m in catalogue.metrics().values() if m.built_in for c in m.conventions.values()
]
KEYS = [convention.key for convention in CONVENTIONS]
RULES = {
    "mean": lambda a, b: (a + b + 1) // 2,
    "max": np.maximum,
    "sum": lambda a, b: np.clip(a + b - 100, 0, 255),
}


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def cases(path):
    """The expected values of each case, which the other columns name."""
    found = defaultdict(dict)
    for row in read_rows(path):
        key, value = row.pop("metric"), float(row.pop("value"))
        found[tuple(row.values())][key] = value
    return found


ON_PHOTOGRAPHS = cases(REPOSITORY / "tests/reference/metrics-skimage.csv")


def real_cases():
    """Its `nabf:unit` is left out: that breaks ties exactly, which the authors' script does not."""
    found = cases(SHARED / "reference/metrics.csv")
    for expected in found.values():
        del expected["nabf:unit"]
    return found


def photographs(rows=170, columns=181, a="camera", b="moon", fused="mean"):
    a, b = (getattr(data, name)()[100 : 100 + rows, 100 : 100 + columns] for name in (a, b))
    return a, b, RULES[fused](a.astype(int), b.astype(int)).astype(np.uint8)


def everything(*images, data_range=None):
    """Every metric and variant, of the sources and then the fused image. A is also the truth.

    A range is believed, and a warning from NumPy is an error.
    """
    *sources, fused = images
    ranges = data_range and dict.fromkeys(image_roles(len(sources), truth=True), data_range)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", fm.UndefinedWarning)
        warnings.simplefilter("ignore", fm.InputWarning)
        return fm.score(*sources, fused=fused, truth=sources[0], metrics=KEYS, data_range=ranges)


def disagreements(scores, expected):
    """The values that miss the reference's tolerance: FMI 1e-5; else 1e-6 relative or 1e-7."""

    def tolerance(key):
        relative = 1e-6 * abs(np.nan_to_num(expected[key], posinf=0, neginf=0))
        return 1e-5 if key.startswith("fmi") else max(1e-7, relative)

    return {
        key: (scores[key], value)
        for key, value in expected.items()
        if not np.isclose(scores[key], value, rtol=0, atol=tolerance(key), equal_nan=True)
    }
