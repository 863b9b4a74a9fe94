"""The formulas are held to the reference values in `tests/reference`. This is all else."""

import inspect
import warnings

import numpy as np
import pytest
import torch
from shared_files import needs
from skimage import data
from triples import RULES, photographs

import fusionmetrics as fm
from fusionmetrics import catalogue, differentiable
from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.catalogue.entries import DIFFERENTIABLE
from fusionmetrics.differentiable import FusionLoss

IDS = [key for key in DIFFERENTIABLE if ":" not in key]


def batch(image):
    """An 8-bit array as float32 on 0..1."""
    return torch.tensor(np.atleast_3d(image)).permute(2, 0, 1)[None] / 255


def call(module, key, *images, data_range=1.0):
    """Of the sources and then the fused image. The first source also serves as the truth."""
    chosen, (*sources, fused) = catalogue.convention(key), images
    function = getattr(module, chosen.metric.id)
    options = {"variant": chosen.variant, "data_range": data_range}
    if chosen.compares_with == "nothing":
        return function(fused, **options)
    truth = sources[0] if chosen.compares_with == "truth" else None
    return function(*sources, fused=fused, truth=truth, **options)


def check_against_the_kernels(*images, keys=DIFFERENTIABLE, data_range=1.0):
    for key in keys:
        with warnings.catch_warnings(action="ignore"):
            expected = call(fm, key, *images, data_range=data_range)
        recording = [x.clone().requires_grad_() for x in images]
        values = call(differentiable, key, *recording, data_range=data_range)
        values.sum().backward()
        assert (values.shape, values.dtype) == (expected.shape, torch.float32), key
        assert values.isfinite().all(), key
        assert all(x.grad is None or x.grad.isfinite().all() for x in recording), key
        defined = ~np.isnan(expected)
        assert values.detach().numpy()[defined] == pytest.approx(expected[defined], abs=1e-4), key


def noise(count, *shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(0)
    return 0.1 + 0.8 * torch.rand(count, *shape, generator=generator, dtype=dtype)


A, B, MEAN = map(batch, photographs(163, 170))
BLACK = torch.zeros_like(A)
DISC = torch.tensor(np.hypot(*np.indices(A.shape[2:]) - 80) < 50)
ASTRONAUT = batch(data.astronaut()[:163, 100:270])
CASES = {
    "a batch": (torch.cat([A, B]), torch.cat([B, A]), torch.cat([MEAN, A.maximum(B)])),
    "a network's result": (A, B, 0.3 * A + 0.7 * B**1.1),
    "black and white areas": (A.where(DISC, 0), B.where(DISC, 1), MEAN.where(DISC, 1)),
    "colour": (A, ASTRONAUT, ((A + ASTRONAUT) / 2 * 255).round() / 255),
    "fractional colour": (ASTRONAUT, B, 0.3 * ASTRONAUT + 0.7 * B),
    "a copy of a source": (A, B, A),
    "opposite sources": (A, 1 - A, B),
    "all black": (BLACK, BLACK, BLACK),
    "all constant": (BLACK + 0.2, BLACK + 1, BLACK + 0.6),
    "a constant source": (BLACK + 0.8, B, MEAN),
    "a constant result": (A, B, BLACK + 0.5),
}


@pytest.mark.parametrize("case", CASES)
def test_the_values_are_the_kernels_and_nothing_is_nan(case):
    check_against_the_kernels(*CASES[case])


def test_three_sources():
    keys = [key for key in DIFFERENTIABLE if catalogue.convention(key).takes(3)]
    check_against_the_kernels(A, B, ASTRONAUT, MEAN, keys=keys)


def test_a_range_for_each_image():
    images = 2 * A - 1, 255 * B, 2 * A.maximum(B) - 1
    keys = ["ssim", "qabf", "qabf:script", "qabf:petrovic"]
    check_against_the_kernels(*images, keys=keys, data_range=[(-1, 1), 255, (-1, 1)])


@pytest.mark.parametrize(
    "dataset",
    [
        pytest.param(name, marks=[needs(f"data/{name}"), *[pytest.mark.slow] * slow])
        for name, slow in [("harvard-ct-mri", 0), ("harvard-pet-mri", 1), ("tno21", 1), ("vifb", 1)]
    ],
)
def test_real_images(dataset):
    pair = open_dataset(dataset).pairs[0]
    a, b = (np.atleast_3d(source.read().pixels).astype(int) for source in pair.sources)
    check_against_the_kernels(*(batch(x.astype(np.uint8)) for x in (a, b, RULES["max"](a, b))))


@pytest.mark.parametrize("key", DIFFERENTIABLE)
def test_gradcheck(key):
    side = catalogue.convention(key).min_size + 2
    a, b, other = noise(3, 1, 1, side, side + 1, dtype=torch.float64)
    images = [x.requires_grad_() for x in (a, b, (a + b + other) / 3)]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        assert torch.autograd.gradcheck(
            lambda *x: call(differentiable, key, *x), images, atol=1e-9, rtol=1e-4, fast_mode=True
        )


def test_gradients_reach_each_channel_of_a_colour_image():
    fused = noise(1, 3, 3, 4, dtype=torch.float64).requires_grad_()
    assert torch.autograd.gradcheck(lambda f: differentiable.ag(f, data_range=1.0), fused)
    eight_bit = ASTRONAUT.clone().requires_grad_()
    differentiable.sd(eight_bit, data_range=1.0).backward()
    assert eight_bit.grad.flatten(2).any(2).all()


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_autocast_changes_nothing(half):
    a, b, fused = (x[..., :48, :48].to(half) for x in (A, B, MEAN))
    for key in IDS:
        with torch.autocast("cpu", half):
            values = call(differentiable, key, a, b, fused.requires_grad_())
        assert values.equal(call(differentiable, key, a.float(), b.float(), fused.float())), key
        assert torch.autograd.grad(values, fused)[0].isfinite().all(), key


@pytest.mark.parametrize("key", DIFFERENTIABLE)
def test_all_the_work_stays_on_the_images_device(key):
    images = [torch.empty(2, 3, 170, 170, device="meta", requires_grad=True) for _ in range(3)]
    values = call(differentiable, key, *images)
    assert values.is_meta
    assert torch.autograd.grad(values.sum(), images[-1])[0].is_meta


@pytest.mark.parametrize("name", IDS)
def test_the_arguments_are_those_of_the_namesake(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
        for function in (getattr(differentiable, name), getattr(fm, name))
    )
    assert ours == theirs


def test_training_on_qabf_raises_the_ordinary_qabf():
    ir, vis = (x[..., :48, :48] for x in (A, B))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Conv2d(2, 1, 3, padding=1), torch.nn.Sigmoid())
    optimiser, scores = torch.optim.Adam(network.parameters(), 0.03), []
    for _ in range(60):
        fused = network(torch.cat([ir, vis], dim=1))
        scores.append(fm.qabf(ir, vis, fused=fused.detach(), data_range=1.0)[0])
        optimiser.zero_grad()
        FusionLoss({"qabf": 1}, data_range=1.0)(ir, vis, fused=fused).backward()
        optimiser.step()
    assert scores[-1] > scores[0] + 0.2


def test_the_loss_is_the_weighted_sum_over_the_batch():
    a, b, fused = CASES["a batch"]
    weights = {"SSIM": 2, "cc": 1, "ag:central": 0.1, "ssim:truth": 3}
    scores = fm.score(a, b, fused=fused, truth=b, metrics=list(weights), data_range=1.0).mean()
    loss = FusionLoss(weights, data_range=1.0)(a, b, fused=fused, truth=b)
    assert loss.item() == pytest.approx(sum(w * (1 - scores[key]) for key, w in weights.items()))


def test_8_bit_tensors_need_no_range():
    whole = (A * 255).round().byte()
    assert differentiable.sd(whole).item() == pytest.approx(fm.sd(whole)[0])


def test_a_result_beyond_the_range_is_clipped_with_a_warning():
    with pytest.warns(fm.InputWarning, match="clipped, and get no gradient"):
        value = differentiable.sd(3 * A - 1, data_range=1.0)
    assert value.item() == pytest.approx(fm.sd((3 * A - 1).clamp(0, 1), data_range=1.0)[0])


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ((A, B, MEAN), {"data_range": None}, "range is not guessed"),
        ((A, B, MEAN), {"data_range": 255}, "contradicts the data range"),
        ((A, B, 255 * MEAN), {}, "fused has values from"),
        ((2 * A - 1, B, MEAN), {}, "a has values from"),
        ((A, B, MEAN * torch.nan), {}, "NaN"),
        ((A.numpy(), B, MEAN), {}, "takes tensors"),
        ((A[0], B, MEAN), {}, "N×C×H×W"),
        ((A, B, MEAN.expand(2, -1, -1, -1)), {}, "must agree"),
        ((A, B, MEAN.to("meta")), {}, "must agree"),
        ([x[..., :10] for x in (A, B, MEAN)], {}, "needs 11 pixels"),
        ((A, B, MEAN), {"variant": "summ"}, "sum"),
        ((A, B, MEAN), {"variant": "truth"}, "truth="),
        ((A, B, MEAN), {"truth": A}, "truth="),
    ],
)
def test_bad_input_is_refused(images, options, message):
    with pytest.raises(fm.InputError, match=message):
        differentiable.ssim(*images[:-1], fused=images[-1], **{"data_range": 1.0} | options)


def test_what_has_no_form_is_refused():
    with pytest.raises(fm.InputError, match="no form for 3 sources"):
        differentiable.scd(A, B, A, fused=MEAN, data_range=1.0)
    with pytest.raises(fm.InputError, match="mi has no differentiable form"):
        FusionLoss({"mi": 1})
    with pytest.raises(fm.InputError, match="weights is"):
        FusionLoss(["ssim"])
