import copy

import pytest
import torch
from torch import nn

from fusionmetrics.methods.networks.winograd import Winograd, fastest


@pytest.mark.parametrize("shape", [(5, 5), (6, 9), (8, 7), (70, 131)])
@pytest.mark.parametrize(
    "options",
    [
        {"kernel_size": 3, "padding": 1},
        {"kernel_size": 3, "padding": 1, "padding_mode": "reflect"},
        {"kernel_size": 3, "padding": (0, 1), "bias": False},
        {"kernel_size": 5},
    ],
)
def test_it_equals_the_direct_convolution_but_for_float32s_rounding(shape, options):
    torch.manual_seed(0)
    conv, x = nn.Conv2d(3, 20, **options), torch.randn(2, 3, *shape)
    with torch.inference_mode():
        exact = copy.deepcopy(conv).double()(x.double())
        torch.testing.assert_close(Winograd(conv)(x).double(), exact, rtol=0, atol=2e-5)


def test_only_plain_wide_layers_are_replaced():
    assert isinstance(fastest(nn.Conv2d(64, 128, 3)), Winograd)
    others = [{"stride": 2}, {"dilation": 2}, {"groups": 2}, {"padding": "same"}]
    for conv in [nn.Conv2d(16, 16, 3), *(nn.Conv2d(64, 128, 3, **other) for other in others)]:
        assert fastest(conv) is conv
