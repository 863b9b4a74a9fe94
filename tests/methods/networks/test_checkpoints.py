from pathlib import Path

import pytest
import torch
from torch import nn

from fusionmetrics.methods.networks.checkpoints import Checkpoint


def unit(bias):
    return nn.Sequential(nn.Conv2d(2, 3, 3, bias=bias), nn.BatchNorm2d(3))


@pytest.mark.parametrize("bias", [False, True])
def test_a_stored_normalisation_is_applied_whether_folded_or_not(bias):
    torch.manual_seed(0)
    saved, x = unit(bias), torch.randn(4, 2, 6, 6)
    nn.init.normal_(saved[1].weight)
    saved(x)  # moves the running statistics
    checkpoint = Checkpoint("Net", Path(), saved.state_dict())
    expected = saved.eval()(x)
    torch.testing.assert_close(checkpoint.fill(unit(bias), "").eval()(x), expected)
    torch.testing.assert_close(checkpoint.fill_normalised(unit(bias)[0], "0", "1")(x), expected)
