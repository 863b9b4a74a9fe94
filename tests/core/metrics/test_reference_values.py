"""Agreement with programs other than this one.

`metrics-skimage.csv` and `reference/metrics.csv` come from an independent NumPy statement of the
definitions, itself checked against the authors' scripts. `published/` holds MATLAB's own output.
"""

import numpy as np
import pytest
from shared_files import SHARED, needs
from triples import (
    KEYS,
    ON_PHOTOGRAPHS,
    cases,
    disagreements,
    everything,
    photographs,
    read_rows,
    real_cases,
)

import fusionmetrics as fm


def sources(dataset):
    folder = SHARED / "data" / dataset
    return {
        r["pair"]: (folder / r["a"], folder / r["b"]) for r in read_rows(folder / "manifest.csv")
    }


@pytest.mark.parametrize("case", ON_PHOTOGRAPHS, ids="-".join)
def test_every_variant_on_photographs(case):
    a, b, rows, columns, rule = case
    scores = everything(*photographs(int(rows), int(columns), a, b, rule))
    assert set(ON_PHOTOGRAPHS[case]) <= set(KEYS)
    assert disagreements(scores, ON_PHOTOGRAPHS[case]) == {}


@needs("reference/metrics.csv", "reference/fused", "data")
def test_every_variant_on_real_triples():
    real = real_cases()
    assert sum(map(len, real.values())) == 9 * 56
    for files, expected in real.items():
        assert disagreements(everything(*(SHARED / f for f in files)), expected) == {}, files


@needs("published/vifb", "data/vifb")
def test_vifb_profile_gives_matlabs_five_digits():
    published, pairs = cases(SHARED / "published/vifb/scores.csv"), sources("vifb")
    assert sum(map(len, published.values())) == 1911
    wrong = []
    for (method, pair), expected in published.items():
        fused = SHARED / f"published/vifb/fused/{pair}_{method}.jpg"
        scores = fm.score(*pairs[pair], fused=fused, profile="vifb")
        wrong += [
            (method, pair, key, scores[key], value)
            for key, value in expected.items()
            if float(f"{scores[key]:.5g}") != value
        ]
    assert wrong == []


@needs("published/tang", "data/tno21")
def test_tang_profile_gives_matlabs_values():
    published, pairs = cases(SHARED / "published/tang/scores.csv"), sources("tno21")
    assert sum(map(len, published.values())) == 112
    for (method, pair), expected in published.items():
        fused = SHARED / f"published/tang/fused/{method}/{pair}.png"
        assert disagreements(fm.score(*pairs[pair], fused=fused, profile="tang"), expected) == {}


def test_ssim_agrees_with_scikit_image():
    from skimage.metrics import structural_similarity

    a, b, fused = photographs()
    settings = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    theirs = [structural_similarity(s, fused, data_range=255, **settings) for s in (a, b)]
    assert fm.ssim(a, b, fused=fused) == pytest.approx(sum(theirs) / 2, abs=1e-9)


def test_ssim_and_classic_ms_ssim_agree_with_pytorch_msssim():
    import pytorch_msssim
    import torch

    # Sides that halve evenly: that library pads odd ones with zeros, unlike the authors' program.
    a, b, fused = photographs(192, 208)
    x, y = (
        torch.tensor(pair, dtype=torch.float64)[:, None]
        for pair in (np.stack([a, b]), np.stack([fused, fused]))
    )
    window = torch.exp(-0.5 * (torch.arange(-5, 6, dtype=torch.float64) / 1.5) ** 2)
    options = {"win": (window / window.sum()).reshape(1, 1, 1, -1)}
    ours = fm.score(a, b, fused=fused, metrics="ssim,ms_ssim:wang")
    assert ours["ssim"] == pytest.approx(pytorch_msssim.ssim(x, y, **options).item(), abs=1e-9)
    theirs = pytorch_msssim.ms_ssim(x, y, **options).item()
    assert ours["ms_ssim:wang"] == pytest.approx(theirs, abs=1e-9)
