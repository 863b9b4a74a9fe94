"""The classical methods through `fuse`, on one thread."""

import numpy as np
import pytest
from reference_pairs import HARVARD, sources
from shared_files import needs_shared
from speed_inputs import KINDS, SIZES, data_range, triple

from fusionmetrics.methods import fuse

pytestmark = needs_shared

# A stated baseline: the authors' programs under GNU Octave 7, on one core of an AMD EPYC.
OCTAVE_SECONDS = {
    "adf": {1: 0.3, HARVARD: 0.3},
    "msvd": {1: 0.6, HARVARD: 0.5},
    "cnn": {1: 19, HARVARD: 17},
    "csr": {1: 70, HARVARD: 112},
    "lp": {1: 0.1, HARVARD: 0.1},
    "gff": {1: 0.2, HARVARD: 0.2},
    "gtf": {1: 2.3, HARVARD: 1.6},
}
BUDGETED = ("adf", "msvd", "cnn", "csr")
QUICK = ("average", "adf", "msvd", "dwt", "dct", "lp", "gff", "gtf")
HEAVY = ("cnn", "csr", "nsst-sf-pcnn", "densefuse", "u2fusion", "grpafusion", "lsist-cnn")


def tiled(height, width):
    return [np.pad(x, ((0, height - 480), (0, width - 640)), "symmetric") for x in sources(4)]


@pytest.mark.parametrize("pair", [1, HARVARD])
@pytest.mark.parametrize("method", OCTAVE_SECONDS)
def test_against_octave(compare, method, pair):
    a, b = sources(pair)
    budget = 0.1 if method in BUDGETED else None
    compare(lambda: fuse(method, a, b), OCTAVE_SECONDS[method][pair], "Octave", budget)


@pytest.mark.parametrize("method", [*QUICK, "nsst-sf-pcnn"])
def test_method_at_640x480(compare, method):
    a, b = sources(4)
    compare(lambda: fuse(method, a, b))


@pytest.mark.parametrize(
    "size", [(1024, 1280), pytest.param((3000, 4000), marks=pytest.mark.slow)], ids=str
)
@pytest.mark.parametrize("method", QUICK)
def test_method_per_pixel(compare, method, size):
    small, large = sources(4), tiled(*size)
    compare(
        lambda: fuse(method, *large),
        lambda: fuse(method, *small),
        "640x480, per pixel",
        budget=1.3 if size == SIZES["12MP"] else None,
        scale=large[0].size / small[0].size,
    )


@pytest.mark.parametrize("kind", KINDS[1:])
@pytest.mark.parametrize(
    "method", [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in HEAVY)]
)
def test_method_on_other_input(compare, method, kind):
    def fusing(kind):
        a, b, _ = triple(kind, SIZES["640x480" if method in QUICK else "256x256"])
        return lambda: fuse(method, a, b, data_range=data_range(kind))

    budget = 1.5 if kind in ("16-bit", "float") else None
    compare(fusing(kind), fusing("natural"), "8-bit grey", budget)
