"""Agreement with programs other than this one.

Qp, Qm, Q0, `qw:mefb`, `qc:liu` and `metrics-mefb.csv` are from the authors' scripts under Octave.
The rest of `metrics-skimage.csv` and `reference/metrics.csv` come from an independent NumPy
statement of the definitions, itself checked against the authors' scripts. `published/` holds
MATLAB's own output.
"""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import pytest
from shared_files import REPOSITORY, SHARED, needs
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
from fusionmetrics.profiles import profiles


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


def test_mefb_profile_on_a_colour_photograph():
    (expected,) = cases(REPOSITORY / "tests/reference/metrics-mefb.csv").values()
    a, b, fused = photographs(97, 112, "astronaut", "coffee")
    scores = fm.score(a, b, fused=fused, profile="mefb")
    assert list(scores) == list(expected)
    # MEFB divides by 255 before it stretches, which moves Qcb's rounding ties.
    assert scores["qcb"] == pytest.approx(expected.pop("qcb"), abs=1e-4)
    assert disagreements(scores, expected) == {}


@pytest.mark.slow
@needs("published/mefb", "data/mefb")
def test_mefb_profile_gives_matlabs_published_scores():
    published, pairs = cases(SHARED / "published/mefb/scores.csv"), sources("mefb")
    assert sum(map(len, published.values())) == 2100
    scorer = lru_cache(1)(lambda pair: fm.Scorer(*pairs[pair], profile="mefb"))
    gaps, printed_alike = defaultdict(list), set(profiles()["mefb"].metrics)
    for (pair, method), expected in sorted(published.items()):
        scores = scorer(pair)(SHARED / f"published/mefb/fused/{pair}_{method}.jpg")
        for key, value in expected.items():
            gaps[key].append(scores[key] - value)
            if float(f"{scores[key]:.5g}") != value:
                printed_alike.discard(key)
    # On flat areas, the scripts of Qc and Qy divide rounding noise by rounding noise.
    allowed = {"qcb": 1e-4, "viff": 1e-4, "qc:liu": 0.315, "qy": 0.0455}
    assert set(gaps) - printed_alike <= set(allowed)
    assert [key for key in allowed if np.abs(gaps[key]).max() > allowed[key]] == []


@needs("reference/fused/tno21/DLF", "data/tno21")
def test_nabf_unit_gives_the_number_in_dlfs_paper():
    values = [
        fm.nabf(*files, fused=SHARED / f"reference/fused/tno21/DLF/{pair}.png", variant="unit")
        for pair, files in sources("tno21").items()
    ]
    assert f"{np.mean(values):.5f}" == "0.00120"


def test_sd_in_eight_bits_drops_what_is_under_the_mean_and_caps_the_squares():
    levels = np.array([[0, 100, 103, 199]], np.uint8)  # less the mean: −100.5, −0.5, 2.5, 98.5
    assert fm.sd(levels, variant="uint8") == pytest.approx(np.sqrt((0 + 0 + 9 + 255) / 4))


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
