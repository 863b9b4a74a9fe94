"""What every built-in method must do. A new one is tested by being declared."""

import json

import cloudpickle
import numpy as np
import pytest
from pictures import scene
from substitute_weights import substitute_weights

from fusionmetrics.citations import Citation
from fusionmetrics.errors import InputError
from fusionmetrics.images import grey
from fusionmetrics.methods import fuse, methods, resolve

BUILT_IN = {id: method for id, method in methods().items() if method.builtin}
SIZE = (33, 37)
A, B = scene(1, SIZE), scene(2, SIZE)


@pytest.fixture(scope="module", params=BUILT_IN)
def method(request):
    return BUILT_IN[request.param]


@pytest.fixture(scope="module")
def choice(method, tmp_path_factory):
    """On substitute weights where the real ones are absent, and padded if it needs more pixels."""
    options = {"pad": method.min_size} if method.min_size > min(SIZE) else {}
    if method.missing_weights:
        options |= substitute_weights(method.id, tmp_path_factory.mktemp(method.id))
    return resolve(method.id, **options)


@pytest.fixture(scope="module")
def usual_result(choice):
    return fuse(choice, A, B)


def test_the_public_ids_are_all_there():
    ids = (
        "grpafusion lsist-cnn adf msvd dwt dct dlf densefuse fusiongan u2fusion superfusion "
        "swinfusion nsst-sf-pcnn csr cnn lp gff gtf"
    )
    assert set(ids.split()) <= {id for id, each in BUILT_IN.items() if not each.control}
    controls = {id for id, each in BUILT_IN.items() if each.control}
    assert controls == {"average", "max", "source-a", "source-b", "noisy-average"}


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (2, 3), (7, 5), (16, 17), (41, 32)])
def test_odd_and_small_sizes(method, choice, size):
    choice = resolve(choice, pad=method.pad)
    a, b = scene(1, size), scene(2, size)
    if min(size) < method.min_size:
        with pytest.raises(InputError, match=f"at least {method.min_size}×"):
            fuse(choice, a, b)
        size = tuple(max(side, method.min_size) for side in size)
        a, b = scene(1, size), scene(2, size)
    fused = fuse(choice, a, b)
    assert (fused.shape, fused.dtype) == (size, np.uint8)


@pytest.mark.parametrize("levels", [(0, 0), (100, 100), (255, 255), (0, 255), (60, 200)])
def test_black_and_constant_pairs(method, choice, levels):
    fused = fuse(choice, *(np.full(SIZE, level, np.uint8) for level in levels), output="plain")
    assert fused.shape == SIZE
    # A network has biases, and nothing makes it leave a flat pair alone.
    if not method.parameters and method.id != "noisy-average":
        assert min(levels) <= fused[16, 18] <= max(levels)
        assert levels[0] != levels[1] or (fused == levels[0]).all()


def test_one_black_source(choice):
    fused = fuse(choice, A, 0 * B), fuse(choice, 0 * A, B)
    assert max(map(np.ptp, fused)) > 30


@pytest.mark.parametrize("both", [False, True])
def test_colour(method, choice, both):
    a, b = scene(1, SIZE, colour=both), scene(2, SIZE, colour=True)
    fused = fuse(choice, a, b)
    assert (fused.shape, fused.dtype) == ((*SIZE, 3), np.uint8)
    assert np.ptp(fused, axis=2).any()
    if not method.colour:
        np.testing.assert_array_equal(grey(fused), fuse(choice, grey(a), grey(b)))


def test_16_bit_and_float_copies_give_the_8_bit_result(choice, usual_result):
    expected = usual_result.astype(np.uint16) * 257
    deep = fuse(choice, A.astype(np.uint16) * 257, B.astype(np.uint16) * 257)
    np.testing.assert_array_equal(deep, expected, strict=True)
    np.testing.assert_array_equal(fuse(choice, A / 255, B / 255, data_range=1), expected)


def test_16_bit_sources_keep_their_depth(choice, usual_result):
    a, b = (np.uint16(x * 256.9 + scene(3, SIZE) / 10) for x in (A, B))
    fused = fuse(choice, a, b)
    assert fused.dtype == np.uint16
    unclipped = fused[(fused > 0) & (fused < 65535)]
    assert np.mean(unclipped % 257 != 0) > 0.5
    assert np.abs(fused / 257 - usual_result).mean() < 2


def test_the_same_output_twice_whatever_the_layout_and_threads(method, choice, monkeypatch):
    a, b = A.copy(), np.asfortranarray(B)
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "2")
    first = fuse(choice, a, b)
    np.testing.assert_array_equal([a, b], [A, B])
    np.testing.assert_array_equal(fuse(choice, A, B), first)
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "1")
    difference = np.abs(fuse(choice, A, B) - 1.0 * first)
    # PyTorch may sum in another order on another number of threads.
    assert difference.max() <= bool(method.parameters)


def test_a_choice_is_recorded_and_travels(method, choice):
    record = json.loads(json.dumps(choice.describe()))
    assert record["options"]["output"] == method.output
    assert (record["weights"] is None) == (method.weights is None)
    assert cloudpickle.loads(cloudpickle.dumps(choice)).describe() == choice.describe()
    assert method.function.__doc__
    assert isinstance(method.citation, Citation) or method.control
