"""Every method through `fuse`."""

import tracemalloc
from functools import cache, partial

import pytest
from formula_weights import checkpoint_for
from reference_pairs import HARVARD, sources
from shared_files import needs_shared
from speed_inputs import SIZES, at_home, data_range, grid, triple

from fusionmetrics.methods import fuse, methods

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
# Stated baselines too: plain PyTorch versions at 640×480, on the same kind of core.
PLAIN_SECONDS = {
    "densefuse": 1.0,
    "u2fusion": 5.6,
    "fusiongan": 6.7,
    "superfusion": 1.6,
    "swinfusion": 39,
}
HEAVY = ("grpafusion", "cnn", "dlf", "nsst-sf-pcnn", "csr", "lsist-cnn", *PLAIN_SECONDS)
QUICK = [method for method in methods() if method not in HEAVY]


@pytest.fixture(scope="module")
def fusing(tmp_path_factory):
    """Other authors' networks may get formula weights, as speed does not depend on them."""

    @cache
    def weights(method):
        if method not in (*PLAIN_SECONDS, "dlf"):
            return {}
        return {"weights": checkpoint_for(method, tmp_path_factory.mktemp(method))}

    def call(method, kind, shape):
        a, b, _ = triple(kind, shape)
        return partial(fuse, method, a, b, data_range=data_range(kind), **weights(method))

    return call


@pytest.mark.parametrize("pair", [1, HARVARD])
@pytest.mark.parametrize("method", OCTAVE_SECONDS)
def test_against_octave(compare, method, pair):
    a, b = sources(pair)
    budget = 0.1 if method in BUDGETED else None
    compare(lambda: fuse(method, a, b), OCTAVE_SECONDS[method][pair], "Octave", budget)


@grid()
@pytest.mark.parametrize("method", QUICK)
def test_quick_method(on_grid, fusing, method):
    on_grid(partial(fusing, method))


@grid(quick=at_home)
@pytest.mark.parametrize("method", HEAVY)
def test_heavy_method(on_grid, fusing, method):
    seconds = PLAIN_SECONDS.get(method)
    on_grid(partial(fusing, method), seconds, "plain PyTorch", seconds and 1)


@pytest.mark.parametrize("method", [*QUICK, "nsst-sf-pcnn", "csr"])
def test_bytes_per_pixel(fusing, method, capsys):
    """The peak of NumPy's arrays, which does not count PyTorch's."""
    shape = SIZES["640x480" if method in QUICK else "256x256"]
    fusing(method, "natural", (32, 32))()
    call = fusing(method, "natural", shape)
    tracemalloc.start()
    result = call()
    each = tracemalloc.get_traced_memory()[1] / result.size
    tracemalloc.stop()
    with capsys.disabled():
        print(f"\n{method}: {each:.0f} bytes per pixel")
    assert each < 1.1 * (methods()[method].bytes_per_pixel or 200)
