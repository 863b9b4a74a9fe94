"""Forward and backward on 8×1×256×256, against both sources, beside other PyTorch libraries."""

import sys
from contextlib import nullcontext
from functools import partial
from unittest.mock import MagicMock

import pytest
import pytorch_msssim
import torch
from speed_inputs import triple
from torchmetrics.functional import image as torchmetrics

from fusionmetrics import differentiable


@pytest.fixture
def piq(monkeypatch):
    # piq imports torchvision for networks that are not timed here.
    for module in ("torchvision", "torchvision.models", "torchvision.models.utils"):
        monkeypatch.setitem(sys.modules, module, MagicMock())
    return pytest.importorskip("piq", reason="needs `pip install --no-deps piq`")


@pytest.mark.parametrize(
    ("name", "library", "budget"),
    [
        ("ssim", "pytorch-msssim", 1),
        ("ssim", "piq", 0.5),
        ("ssim", "torchmetrics", 0.5),
        ("vif", "piq", 0.5),
        ("vif", "torchmetrics", 0.5),
    ],
)
def test_forward_and_backward(compare, piq, name, library, budget):
    a, b, fused = (
        torch.tensor(image).view(8, 1, 256, 256) / 255 for image in triple("natural", (2048, 256))
    )
    fused.requires_grad_()
    peer = {
        "ssim pytorch-msssim": partial(pytorch_msssim.ssim, data_range=1.0),
        "ssim piq": partial(piq.ssim, downsample=False),
        "ssim torchmetrics": partial(
            torchmetrics.structural_similarity_index_measure, data_range=1.0
        ),
        "vif piq": piq.vif_p,
        "vif torchmetrics": torchmetrics.visual_information_fidelity,
    }[f"{name} {library}"]
    # This one changes tensors that its backward pass needs, and fails unless PyTorch copies them.
    mutates = peer is torchmetrics.visual_information_fidelity

    def theirs():
        with torch.autograd.graph.allow_mutation_on_saved_tensors() if mutates else nullcontext():
            (peer(fused, a) + peer(fused, b)).backward()

    def ours():
        getattr(differentiable, name)(a, b, fused=fused, data_range=1.0).mean().backward()

    compare(ours, theirs, library, budget)
