"""Each stage alone, against a plain version or a case worked by hand, and then the switches."""

import numpy as np
import pytest
from pictures import scene
from scipy import ndimage
from skimage import morphology

from fusionmetrics.methods import fuse
from fusionmetrics.methods.lsist_cnn import preparation, rules
from fusionmetrics.methods.networks.siamese import SHIPPED_WEIGHTS, weight_map
from fusionmetrics.methods.transforms.guided import guided_filter
from fusionmetrics.methods.transforms.shearlet import Shearlet

A, B = scene(0, (32, 41)), scene(1, (32, 41))
DIM = A // 2  # leaves grey-PCA something to stretch
X, Y = np.random.default_rng(0).normal(0, 0.05, (2, 24, 31))
SWITCHES = "morphology pca shearlet cnn segmentation consistency guided energy inverse".split()  # noqa: SIM905


@pytest.mark.parametrize("radius", [1, 2, 5])
def test_hats_match_scikit_image_channel_by_channel(radius):
    image, disc = scene(0, colour=True) / 255, morphology.disk(radius)
    for plane, result in zip(image.T, preparation.hat_sharpen(image, radius).T, strict=True):
        top = plane - morphology.opening(plane, disc, mode="ignore")
        bottom = morphology.closing(plane, disc, mode="ignore") - plane
        np.testing.assert_allclose(result, np.clip(plane + top - bottom, 0, 1), atol=1e-15)


def test_hats_double_small_spots():
    image = np.full((9, 9), 0.5)
    image[2, 2], image[6, 6] = 0.6, 0.3
    np.testing.assert_allclose(preparation.hat_sharpen(image, 1), 2 * image - 0.5)


@pytest.mark.parametrize("image", [A, np.dstack([A] * 3)])
def test_grey_pca_of_grey_is_a_stretch(image):
    expected = (A - A.min()) / np.ptp(A)
    np.testing.assert_allclose(preparation.grey_pca(image / 255), expected, atol=1e-12)


def test_grey_pca_of_colour_matches_a_singular_value_decomposition():
    image = scene(0, colour=True) / 255
    red, green, blue = image.reshape(-1, 3).T
    y = 0.299 * red + 0.587 * green + 0.114 * blue
    pixels = np.column_stack([y, (blue - y) / 1.772, (red - y) / 1.402])
    pixels -= pixels.mean(axis=0)
    _, spreads, axes = np.linalg.svd(pixels, full_matrices=False)
    g = sum(s**2 * np.sign(v[0]) * (pixels @ v) for s, v in zip(spreads, axes, strict=True))
    np.testing.assert_allclose(
        preparation.grey_pca(image).ravel(), (g - g.min()) / np.ptp(g), atol=1e-12
    )


def test_grey_pca_parts_colours_of_one_luma_and_keeps_a_constant_one():
    image = np.array([[[0.587, 0, 0], [0, 0.299, 0]]])
    assert sorted(preparation.grey_pca(image)[0]) == [0, 1]
    np.testing.assert_allclose(preparation.grey_pca(image[:, [0, 0]]), 0.587 * 0.299)


def test_the_consistency_check_is_a_majority_vote_in_which_a_tie_changes_nothing():
    decision = (X > 0).astype(float)
    expected, ties = decision.copy(), 0
    for y, x in np.ndindex(decision.shape):
        share = decision[max(y - 3, 0) : y + 5, max(x - 3, 0) : x + 5].mean()
        expected[y, x] = decision[y, x] if share == 0.5 else share > 0.5
        ties += share == 0.5
    assert ties
    np.testing.assert_array_equal(rules.follow_majority(decision), expected)


def test_the_energy_share():
    share = rules.energy_share(X, Y)
    first, second = (np.square(band[3:19, 5:21]).sum() for band in (X, Y))
    assert share[10, 12] == pytest.approx(first / (first + second))
    assert (rules.energy_share(0 * X, 0 * Y) == 0.5).all()


def test_the_band_rule_stage_by_stage():
    omega = weight_map(X, Y, SHIPPED_WEIGHTS)
    binary = (omega > 0.5).astype(float)
    checked = rules.follow_majority(binary)
    smooth = guided_filter(np.where(checked, X, Y), checked, 4, 0.1).clip(0, 1)
    for stages, decision in enumerate([omega, binary, checked, smooth]):
        fused = rules.fuse_bands(X, Y, SHIPPED_WEIGHTS, *(stages > i for i in range(3)))
        np.testing.assert_allclose(fused, decision * X + (1 - decision) * Y, atol=1e-12)


@pytest.mark.parametrize("weights", [SHIPPED_WEIGHTS, None])
def test_the_band_rule_takes_the_band_with_the_detail(weights):
    for bands in [(X, Y / 10), (Y / 10, X)]:
        np.testing.assert_allclose(
            rules.fuse_bands(*bands, weights, True, True, True), X, atol=1e-9
        )


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (0.9, 0.1, 0.9),
        (0.1, 0.9, 0.9),
        (0.8, 0.4, 0.68),
        (0.3, 0.3, 0.3),
        (0.5, -0.5, 0.5),
        (0, 0, 0),
    ],
)
def test_the_low_pass_rule_by_hand(x, y, expected):
    fused = rules.fuse_by_local_energy(np.full((5, 5), float(x)), np.full((5, 5), float(y)))
    np.testing.assert_allclose(fused, expected)


def test_the_low_pass_rule_follows_equations_5_to_10():
    x, y = X + 0.04, Y + 0.04
    ex, ey, cross = (ndimage.uniform_filter(p, 3, mode="nearest") for p in (x * x, y * y, x * y))
    match = 2 * cross / (ex + ey)
    least = np.where(match > 0.5, 0.5 - 0.5 * (1 - match) / (1 - 0.5), 0)
    assert 0.2 < (match > 0.5).mean() < 0.8
    alpha = np.where(ex >= ey, 1 - least, least)
    np.testing.assert_allclose(
        rules.fuse_by_local_energy(x, y), alpha * x + (1 - alpha) * y, atol=1e-12
    )


def test_the_method_is_its_stages_in_order():
    transform = Shearlet(A.shape, [(4, 8)] * 3)
    sources = (preparation.grey_pca(preparation.hat_sharpen(image / 255, 1)) for image in (A, B))
    (low_a, levels_a), (low_b, levels_b) = map(transform.decompose, sources)
    levels = [
        np.array(
            [
                rules.fuse_bands(*p, SHIPPED_WEIGHTS, True, True, True)
                for p in zip(*level, strict=True)
            ]
        )
        for level in zip(levels_a, levels_b, strict=True)
    ]
    low = rules.fuse_by_local_energy(low_a, low_b)
    inverse, plain_sum = transform.reconstruct(low, levels), low + np.sum(levels, axis=(0, 1))
    for options, expected in [({}, inverse), ({"inverse": False}, plain_sum)]:
        fused = fuse("lsist-cnn", A, B, **options)
        np.testing.assert_allclose(fused, 255 * expected.clip(0, 1), atol=0.5001)


def test_without_preparation_an_image_fused_with_itself_comes_back():
    np.testing.assert_array_equal(fuse("lsist-cnn", A, A, morphology=False, pca=False), A)


@pytest.fixture(scope="module")
def fused_at_one_level():
    return fuse("lsist-cnn", DIM, B, levels=1)


@pytest.mark.parametrize(
    "option",
    [*({name: False} for name in SWITCHES), {"radius": 2}, {"levels": 2}, {"directions": 2}],
    ids=str,
)
def test_every_option_has_an_effect(option, fused_at_one_level):
    assert (fuse("lsist-cnn", DIM, B, **{"levels": 1} | option) != fused_at_one_level).any()
