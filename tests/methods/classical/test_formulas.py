"""Each method against a plain statement of its formulas, on synthetic images."""

import numpy as np
import plain_fusion as plain
import pytest
import pywt
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from pictures import mean_of, scene
from substitute_weights import substitute_atoms, substitute_weights

from fusionmetrics.errors import InputError
from fusionmetrics.methods import fuse
from fusionmetrics.methods.classical import adf, cnn, nsst_sf_pcnn
from fusionmetrics.methods.transforms.shearlet import DEFAULT_LEVELS, Shearlet

sizes = st.tuples(st.integers(1, 40), st.integers(1, 40))
A, B = scene(1, (37, 50)), scene(2, (37, 50))


RULES = {"consistency": plain.consistency, "max": plain.larger}


def assert_rounds(fused, expected, slack=1e-6):
    """Each level is the nearest to the expected value, or as near as the next but for noise."""
    np.testing.assert_allclose(fused, expected.clip(0, 255), atol=0.5 + slack, rtol=0)


@pytest.mark.parametrize("method", ["dwt", "lp"])
@given(sizes, st.integers(1, 4), st.sampled_from(list(RULES)), st.sampled_from([1, 64]))
def test_haar_and_the_pyramid_are_exact_even_in_their_ties(method, size, levels, rule, coarseness):
    a, b = scene(1, size) // coarseness, scene(2, size) // coarseness
    expected = plain.quantise(getattr(plain, method)(a * 1.0, b * 1.0, levels, RULES[rule]))
    np.testing.assert_array_equal(fuse(method, a, b, levels=levels, rule=rule), expected)


@pytest.mark.parametrize("wavelet", ["db2", "sym4", "coif1", "bior4.4"])
def test_dwt_with_other_wavelets_agrees_with_pywavelets_own_levels(wavelet):
    (low_a, *levels_a), (low_b, *levels_b) = (pywt.wavedec2(x, wavelet, level=2) for x in (A, B))
    details = [list(map(plain.consistency, x, y)) for x, y in zip(levels_a, levels_b, strict=True)]
    expected = pywt.waverec2([(low_a + low_b) / 2, *details], wavelet)[: len(A)]
    assert_rounds(fuse(f"dwt[wavelet={wavelet.upper()},levels=2]", A, B), expected)


@pytest.mark.parametrize("image", [A, A[:1, :3]], ids=["large", "smaller than the filter"])
def test_every_wavelet_gives_an_image_back(image):
    for wavelet in set(pywt.wavelist(kind="discrete")) - {"dmey"}:
        np.testing.assert_array_equal(fuse("dwt", image, image, wavelet=wavelet), image, wavelet)


@pytest.mark.parametrize("wavelet", ["db", "morl", "", 2, "dmey"])
def test_dwt_refuses_what_is_not_a_wavelet_with_an_inverse(wavelet):
    with pytest.raises(InputError, match="haar, db2"):
        fuse("dwt", A, B, wavelet=wavelet)


@pytest.mark.parametrize("method", ["adf", "gff", "gtf"])
@pytest.mark.parametrize("size", [(9, 4), (37, 50), (96, 101)])
def test_agreement_with_the_plain_statement(method, size):
    a, b = scene(1, size), scene(2, size)
    # Conjugate gradients magnify rounding noise.
    slack = 1e-2 if method == "gtf" else 1e-6
    assert_rounds(fuse(method, a, b), getattr(plain, method)(a * 1.0, b * 1.0), slack)


@pytest.mark.parametrize("signs", ["aligned", "raw"])
def test_msvd_agrees_with_the_plain_statement(signs):
    expected = 255 * plain.msvd(A / 255, B / 255, signs == "aligned")
    assert_rounds(fuse("msvd", A, B, signs=signs), expected)


@pytest.mark.parametrize("pyramid", ["laplacian", "contrast"])
def test_cnn_agrees_with_the_plain_statement_for_any_weight_map(pyramid, monkeypatch):
    weight, similar = scene(3, A.shape) / 255, mean_of(A, B)
    monkeypatch.setattr(cnn, "weight_map", lambda *_: weight)
    fused = cnn.cnn(A / 255, similar / 255, weights=None, pyramid=pyramid)
    expected = plain.cnn(A, similar, weight, pyramid == "contrast")
    np.testing.assert_allclose(255 * fused, expected, atol=1e-9)


@pytest.mark.parametrize("mode", ["multimodal", "multifocus"])
def test_csr_agrees_with_the_plain_statement_on_substitute_atoms(mode, tmp_path):
    a, b = A[:10, :26], B[:10, :26]
    fused = fuse("csr", a, b, mode=mode, **substitute_weights("csr", tmp_path))
    expected = plain.csr(a, b, substitute_atoms(), mode == "multifocus")
    assert_rounds(fused, expected, slack=0.01)  # The package's solver works in float32.


@given(sizes, st.sampled_from(["max", "block"]))
def test_dct_agrees_with_one_block_at_a_time(size, rule):
    a, b = scene(1, size), scene(2, size)
    expected = plain.quantise(plain.dct(a * 1.0, b * 1.0, rule == "block"))
    np.testing.assert_array_equal(fuse("dct", a, b, rule=rule), expected)


@given(sizes)
def test_diffusion_agrees_with_the_true_exponential(size):
    image = np.random.default_rng(0).choice([0.0, 40, 60, 70, 255], size)
    np.testing.assert_allclose(adf.base_layer(image), plain.diffuse(image), atol=1e-9, rtol=0)


@given(sizes, st.sampled_from([1, 7, 23]))
def test_firing_counts_agree_with_the_plain_statement(size, iterations):
    stimulus = np.random.default_rng(0).random(size, np.float32)
    counts = nsst_sf_pcnn.count_firings(stimulus, iterations, 3.0)
    np.testing.assert_array_equal(counts, plain.firings(stimulus, iterations))


def test_nsst_sf_pcnn_agrees_with_float64():
    shearlet = Shearlet(A.shape, DEFAULT_LEVELS[:1])
    expected = 255 * shearlet.fuse(A / 255, B / 255, plain.pcnn_rule, plain.pcnn_rule)
    assert np.mean(fuse("nsst-sf-pcnn", A, B, levels=1) != plain.quantise(expected)) <= 0.002


@pytest.mark.parametrize(
    "method", ["adf", "msvd", "msvd[signs=raw]", "dwt", "dct", "lp", "gff", "gtf", "nsst-sf-pcnn"]
)
def test_an_image_fused_with_itself_is_unchanged(method):
    np.testing.assert_array_equal(fuse(method, A, A), A)


@pytest.mark.parametrize("pyramid", ["laplacian", "contrast"])
def test_cnn_follows_its_weight_map_where_the_sources_match(pyramid, monkeypatch):
    a = A / 255
    for weight, gain in (1, 1), (0, 0.9):
        monkeypatch.setattr(cnn, "weight_map", lambda *_, w=weight: np.full(a.shape, float(w)))
        fused = cnn.cnn(a.copy(), 0.9 * a, weights=None, pyramid=pyramid)
        np.testing.assert_allclose(fused, gain * a, atol=1e-12)


@pytest.mark.parametrize("level", [0, 100])
def test_msvd_keeps_the_detail_beside_a_flat_source(level):
    flat = np.full_like(A, level)
    for fused in fuse("msvd", A, flat), fuse("msvd", flat, A):
        assert np.abs(fused - (A / 2 + level / 2)).max() < 20
        assert np.corrcoef(fused.ravel(), A.ravel())[0, 1] > 0.95


def test_msvd_enlarges_only_odd_sizes():
    even = A[:36], B[:36]
    np.testing.assert_array_equal(fuse("msvd", *even, odd="enlarge"), fuse("msvd", *even))
    ramp = np.indices((9, 8), np.uint8)[0] * 20
    # Row 4 of 10 has its centre at 4.5 · 9/10 − ½ = 3.55 of the original rows.
    assert (fuse("msvd", ramp, ramp, odd="enlarge")[4] == 71).all()


@pytest.mark.parametrize("signs", ["aligned", "raw", "matlab"])
@given(sizes, st.sampled_from(["black", "constant", "stripes", "dot", "scene"]))
def test_msvd_takes_sources_of_any_rank(signs, size, kind):
    rows, columns = np.indices(size)
    image = {
        "black": 0 * rows,
        "constant": 0 * rows + 77,
        "stripes": rows % 2 * 200,
        "dot": (rows + columns == 0) * 255,
        "scene": scene(1, size),
    }[kind].astype(np.uint8)
    np.testing.assert_array_equal(fuse("msvd", image, image, signs=signs), image)


@pytest.mark.parametrize("content", [{"D": np.ones((8, 8, 3))}, {"other": 1}, None])
def test_csr_refuses_another_file(content, tmp_path):
    file = tmp_path / "dict.mat"
    file.write_text("text")
    if content:
        scipy.io.savemat(file, content)
    with pytest.raises(InputError, match="8×8×32"):
        fuse("csr", A, B, weights=file)


def test_controls():
    np.testing.assert_array_equal(fuse("average", A, B), mean_of(A, B))
    np.testing.assert_array_equal(fuse("max", A, B), np.maximum(A, B))
    np.testing.assert_array_equal(fuse("source-a", A, B), A)
    np.testing.assert_array_equal(fuse("source-b", A, B), B)


def test_noisy_average_adds_noise_of_sigma_8():
    grey = np.full((200, 200), 128, np.uint8)
    noise = fuse("noisy-average", grey, grey) - 128.0
    assert noise.std() == pytest.approx(8, abs=0.1)
    assert noise.mean() == pytest.approx(0, abs=0.1)
    assert not np.array_equal(fuse("noisy-average[seed=1]", grey, grey), noise + 128)
