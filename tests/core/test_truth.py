"""Scores against a ground truth."""

import numpy as np
import pytest
from skimage import metrics
from triples import photographs

import fusionmetrics as fm
from fusionmetrics import profiles

A, B, F = photographs()
TRUTH = np.maximum(A, B)
OF_TRUTH = ["ms_ssim:truth", "mse:truth", "psnr:truth", "rmse:truth", "ssim:truth"]


@pytest.mark.filterwarnings("error")
def test_they_are_scikit_images_and_do_not_depend_on_the_sources():
    settings = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    expected = {
        "ms_ssim:truth": fm.ms_ssim(TRUTH, TRUTH, fused=F, variant="wang"),
        "mse:truth": metrics.mean_squared_error(TRUTH, F),
        "psnr:truth": metrics.peak_signal_noise_ratio(TRUTH, F),
        "rmse:truth": np.sqrt(metrics.mean_squared_error(TRUTH, F)),
        "ssim:truth": metrics.structural_similarity(TRUTH, F, **settings),
    }
    for sources in ((A, B), (B, A, 255 - A)):
        scores = fm.score(*sources, fused=F, truth=TRUTH, metrics=OF_TRUTH)
        assert dict(scores) == pytest.approx(expected, rel=1e-9)
    assert fm.psnr(A, B, fused=F, truth=TRUTH, variant="truth") == scores["psnr:truth"]


def test_asking_for_one_without_a_truth_is_an_error():
    with pytest.raises(fm.InputError, match=r"needed for psnr:truth.*--truth"):
        fm.score(A, B, fused=F, metrics="en,psnr:truth")
    with pytest.raises(fm.InputError, match="needed for ssim:truth"):
        fm.ssim(A, B, fused=F, variant="truth")


def test_all_has_them_only_where_there_is_a_truth():
    without, with_truth = (profiles.select("all", truth=given).metrics for given in (False, True))
    assert [key for key in with_truth if key not in without] == OF_TRUTH


def test_a_truth_that_nothing_uses_is_not_ignored_in_silence():
    with pytest.warns(fm.InputWarning, match="No chosen metric uses the ground truth") as caught:
        scores = fm.score([A, A], [B, B], fused=[F, F], truth=[TRUTH, TRUTH], metrics="psnr")
    assert [warning.filename for warning in caught] == [__file__]
    assert scores.mean().notes == (profiles.UNUSED_TRUTH,)
    with pytest.raises(fm.InputError, match='Add variant="truth"'):
        fm.psnr(A, B, fused=F, truth=TRUTH)


def test_the_truth_has_its_own_range_and_must_fit():
    def error(truth, **options):
        return fm.mse(A, B, fused=F, truth=truth, variant="truth", **options)

    assert error(TRUTH / 127.5 - 1, data_range={"truth": (-1, 1)}) == error(TRUTH)
    with pytest.raises(fm.InputError, match="image 'truth' is 181×100"):
        error(TRUTH[:100])


def test_the_colour_rule_applies_to_the_truth():
    fused, truth = np.dstack([F, A, B]), np.dstack([TRUTH, B, F])
    scores = fm.score(A, B, fused=fused, truth=truth, metrics="mse:truth", profile="vifb")
    assert scores["mse:truth"] == pytest.approx(metrics.mean_squared_error(truth, fused))
