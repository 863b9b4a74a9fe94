"""The metrics against their budgets. A unit is one scikit-image SSIM of the same size."""

import math
import os
import sys
import tracemalloc
from functools import cache, partial
from unittest.mock import MagicMock

import numpy as np
import pytest
from speed_inputs import SIZES, data_range, grid, triple, unit

import fusionmetrics as fm
from fusionmetrics import catalogue

VGA = SIZES["640x480"]
BUDGETS = {
    "fmi_pixel": 0.15,
    "fmi_dct": 2.5,
    "fmi_w": 3,
    "ms_ssim": 0.7,
    "qabf": 0.12,
    "nabf": 0.15,
    "mi": 0.04,
    "ssim": 0.3,
    "vif": 0.6,
    "viff": 0.6,
    "qcb": 1.2,
    "qcv": 0.6,
    "qy": 0.3,
    "qw": 0.3,
    "qe": 0.6,
    "qp": 4,
    "qm": 0.08,
    "q0": 0.2,
}
STACKED = [m.id for m in catalogue.metrics().values() if m.needs_sources and m.default.takes(20)]
# The budget for "all" was set for these 34. The other three have only their own.
ALL = ",".join(name for name in catalogue.metrics() if name not in ("qp", "qm", "q0"))
SETS = {"four": ("en,sf,ag,crr", 0.03), "ten": (None, 6), "all": (ALL, 14)}


@cache
def scoring(metrics, kind="natural", shape=VGA):
    a, b, fused = triple(kind, shape)
    return partial(fm.score, a, b, fused=fused, metrics=metrics, data_range=data_range(kind))


@pytest.mark.parametrize(
    ("metrics", "budget"), [*BUDGETS.items(), *SETS.values()], ids=[*BUDGETS, *SETS]
)
def test_budget_in_the_quicker_unit(compare, metrics, budget):
    """Once a kernel has run, scikit-image has no page faults, and the unit is half as long."""
    scoring(metrics)()
    compare(scoring(metrics), partial(unit(VGA)), "quicker unit", budget)  # so it is timed anew


@grid()
@pytest.mark.parametrize("name", catalogue.metrics())
def test_function(on_grid, unit_seconds, name):
    def calling(kind, shape):
        a, b, fused = triple(kind, shape)
        sources = (a, b) if catalogue.metric(name).needs_sources else ()
        return partial(getattr(fm, name), *sources, fused=fused, data_range=data_range(kind))

    on_grid(calling, unit_seconds, "unit", BUDGETS.get(name))


@grid()
@pytest.mark.parametrize("name", SETS)
def test_score(on_grid, unit_seconds, name):
    metrics, budget = SETS[name]
    on_grid(partial(scoring, metrics), unit_seconds, "unit", budget)


@pytest.mark.parametrize("name", ["ten", "all"])
def test_further_result_of_a_scorer(compare, name):
    a, b, fused = triple("natural", VGA)
    scorer = fm.Scorer(a, b, metrics=SETS[name][0])
    scorer(fused)
    compare(partial(scorer, fused), scoring(SETS[name][0]), "one score call")


def scoring_a_stack(name, count):
    a, b, fused = triple("natural", VGA)
    sources = [np.roll((a, b)[k % 2], k // 2, axis=1) for k in range(count)]
    return partial(fm.score, *sources, fused=fused, metrics=name)


def peak_memory(function):
    function()
    tracemalloc.start()
    function()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("name", STACKED)
def test_twenty_sources(compare, name):
    """Ten times the sources may cost ten times as much. Two formulas cover each pair of images."""
    two, twenty = (scoring_a_stack(name, count) for count in (2, 20))
    growth = math.comb(21, 2) / math.comb(3, 2) if name in ("ms_ssim", "qncie") else 10
    compare(twenty, two, "two sources", growth)
    assert peak_memory(twenty) <= 10 * peak_memory(two)


@pytest.mark.parametrize("case", ["12MP", "batch"])
def test_two_threads(compare, case):
    images = triple("natural", SIZES["12MP"] if case == "12MP" else VGA)
    a, b, fused = images if case == "12MP" else ([image] * 16 for image in images)

    def on(threads):
        os.environ["FUSIONMETRICS_THREADS"] = str(threads)
        return fm.score(a, b, fused=fused)

    compare(partial(on, 2), partial(on, 1), "one thread", round(1 / 1.8, 3))


@pytest.mark.parametrize(
    "case",
    [
        "ssim scikit-image",
        "ssim pytorch-msssim",
        "ssim torchmetrics",
        "ssim piq",
        "ms_ssim:wang pytorch-msssim",
        "ms_ssim:wang torchmetrics",
        "ms_ssim:wang piq",
        "vif torchmetrics",
        "vif piq",
        "psnr scikit-image",
        "en scikit-image",
    ],
)
def test_peer(compare, case, monkeypatch):
    """Each peer is called once for each source, on inputs already in its own form."""
    import pytorch_msssim
    import torch
    from skimage import measure, metrics
    from torchmetrics.functional import image as tm

    def piq(function, **options):
        # piq imports torchvision for networks that are not timed here.
        for module in ("torchvision", "torchvision.models", "torchvision.models.utils"):
            monkeypatch.setitem(sys.modules, module, MagicMock())
        found = pytest.importorskip("piq", reason="needs `pip install --no-deps piq`")
        return both(getattr(found, function), data_range=255.0, **options)

    torch.set_num_threads(1)
    a, b, fused = triple("natural", VGA)
    x, y, f = (torch.tensor(image, dtype=torch.float32)[None, None] for image in (a, b, fused))

    def both(function, **options):
        return lambda: [function(f, source, **options) for source in (x, y)]

    peer = {
        "ssim scikit-image": lambda: [unit(VGA)() for _ in range(2)],
        "ssim pytorch-msssim": both(pytorch_msssim.ssim),
        "ssim torchmetrics": both(tm.structural_similarity_index_measure, data_range=255),
        "ms_ssim:wang pytorch-msssim": both(pytorch_msssim.ms_ssim),
        "ms_ssim:wang torchmetrics": both(
            tm.multiscale_structural_similarity_index_measure, data_range=255.0
        ),
        "vif torchmetrics": both(tm.visual_information_fidelity),
        "psnr scikit-image": lambda: [metrics.peak_signal_noise_ratio(s, fused) for s in (a, b)],
        "en scikit-image": partial(measure.shannon_entropy, fused),
        "ssim piq": partial(piq, "ssim", downsample=False),
        "ms_ssim:wang piq": partial(piq, "multi_scale_ssim"),
        "vif piq": partial(piq, "vif_p"),
    }[case]
    key, library = case.split()
    peer = peer() if library == "piq" else peer
    compare(scoring(key), peer, library)
