"""Every method through `fuse`."""

import tracemalloc
from functools import cache, partial
from unittest.mock import patch

import numpy as np
import plain_fusion as plain
import pytest
from reference_pairs import HARVARD, needs_sources, sources
from scipy import ndimage
from speed_inputs import SIZES, at_home, data_range, grid, triple
from substitute_weights import substitute_weights

from fusionmetrics.methods import fuse, methods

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
HEAVY = [id for id, method in methods().items() if method.weights or id == "nsst-sf-pcnn"]
QUICK = [method for method in methods() if method not in HEAVY]


@pytest.fixture(scope="module")
def fusing(tmp_path_factory):
    """On substitute weights, but for CSR: its number of steps depends on its dictionary."""

    @cache
    def weights(method):
        if method != "csr":
            return substitute_weights(method, tmp_path_factory.mktemp(method))
        if remedy := methods()[method].missing_weights:
            pytest.skip(f"no weights. {remedy}")
        return {}

    def call(method, kind, shape):
        a, b, _ = triple(kind, shape)
        return partial(fuse, method, a, b, data_range=data_range(kind), **weights(method))

    return call


@needs_sources
@pytest.mark.parametrize("pair", [1, HARVARD])
@pytest.mark.parametrize("method", OCTAVE_SECONDS)
def test_against_octave(compare, method, pair):
    if remedy := methods()[method].missing_weights:
        pytest.skip(f"no weights. {remedy}")
    a, b = sources(pair)
    budget = 0.1 if method in BUDGETED else None
    compare(lambda: fuse(method, a, b), OCTAVE_SECONDS[method][pair], "Octave", budget)


def sparse_code_plainly(atoms, image):
    maps, steps = plain.sparse_code(atoms, image)
    return np.ascontiguousarray(maps.swapaxes(0, 1), np.float32), steps


def over_3x3_plainly(combine, image):
    if combine is np.maximum:
        return ndimage.maximum_filter(image, 3)[1:-1, 1:-1]
    return ndimage.correlate(image, np.ones((3, 3)))[1:-1, 1:-1]


HAND_WRITTEN = [
    ("adf", "natural", (480, 640), "classical.adf.base_layer", plain.diffuse),
    ("gff", "natural", (480, 640), "classical.gff.guided_filter", plain.guided_filter),
    ("gtf", "natural", (480, 640), "classical.gtf._conjugate_gradients", plain.reweighted_solve),
    ("lp", "natural", (480, 640), "transforms.selection._over_3x3", over_3x3_plainly),
    ("average", "colour", (480, 640), "chroma.with_chroma", plain.with_chroma),
    ("nsst-sf-pcnn", "natural", (64, 64), "classical.nsst_sf_pcnn.count_firings", plain.firings),
    ("csr", "natural", (64, 64), "transforms.sparse_coding.encode", sparse_code_plainly),
]


@pytest.mark.parametrize("case", HAND_WRITTEN, ids=lambda case: case[3])
def test_hand_written_arithmetic_pays(compare, fusing, case):
    """It stays only while the whole call is 1.5 times quicker than with the plain version."""
    method, kind, shape, piece, plain_version = case
    call = fusing(method, kind, shape)

    def plain_call():
        with patch(f"fusionmetrics.methods.{piece}", plain_version):
            return call()

    call()
    compare(call, plain_call, "plain NumPy and SciPy", 1 / 1.5)


@grid()
@pytest.mark.parametrize("method", QUICK)
def test_quick_method(on_grid, fusing, method):
    on_grid(partial(fusing, method))


@grid(quick=at_home)
@pytest.mark.parametrize("method", HEAVY)
def test_heavy_method(on_grid, fusing, method):
    on_grid(partial(fusing, method))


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
