import numpy as np
import pytest
from triples import photographs

import fusionmetrics as fm
from fusionmetrics.maps import mapped

A, B, F = photographs(b="brick")


def test_which_metrics_have_maps():
    assert set(mapped()) >= {"qabf", "nabf", "fmi_pixel", "ms_ssim", "ssim", "qcb"}
    with pytest.raises(fm.InputError, match="en has no map"):
        fm.quality_map("en", A, B, fused=F)
    with pytest.raises(fm.InputError, match="too small"):
        fm.quality_map("ssim", A[:5], B[:5], fused=F[:5])


@pytest.mark.parametrize("metric", mapped())
def test_a_maps_mean_is_the_score(metric):
    found = fm.quality_map(metric, A, B, fused=F)
    assert found.values.shape == found.weights.shape == F.shape
    tolerance = 0.02 if metric == "ms_ssim" else 1e-6  # its scales are averaged apart
    assert found.mean() == pytest.approx(getattr(fm, metric)(A, B, fused=F), abs=tolerance)


@pytest.mark.parametrize("metric", mapped())
def test_a_map_shows_where_the_damage_is(metric):
    damaged, spot = A.copy(), np.s_[30:70, 110:160]
    damaged[spot] = np.random.default_rng(0).integers(0, 256, (40, 50))
    found = fm.quality_map(metric, A, A, fused=damaged)
    quality = 1 - found.values if metric == "nabf" else found.values
    assert np.nanmean(quality[spot]) < np.nanmean(quality[110:160, 10:70]) - 0.1
    picture = found.draw(damaged)
    assert (picture.shape, picture.dtype) == ((*A.shape, 3), np.uint8)
