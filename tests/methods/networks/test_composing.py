import pytest
import torch
from torch import nn

from fusionmetrics.methods.networks.composing import Composed
from fusionmetrics.methods.networks.rewriting import rewrite


def conv(inputs, outputs, side, mode="zeros", **keywords):
    return nn.Conv2d(inputs, outputs, side, padding=side // 2, padding_mode=mode, **keywords)


@pytest.mark.parametrize("size", [(2, 2), (3, 14), (13, 12)])
@pytest.mark.parametrize(
    ("layers", "composed"),
    [
        (lambda: [conv(2, 24, 7, "replicate", bias=False), conv(24, 5, 3, "replicate")], True),
        (lambda: [conv(2, 24, 3, bias=False), conv(24, 5, 3, "reflect")], True),
        (lambda: [conv(2, 6, 1, bias=False), conv(6, 6, 3, bias=False)], True),
        (lambda: [conv(2, 6, 1, bias=False), conv(6, 6, 3, "reflect", groups=3)], True),
        (lambda: [conv(2, 6, 1), conv(6, 6, 3)], False),
        (lambda: [conv(2, 6, 1, bias=False), conv(6, 6, 3, stride=2)], False),
        (lambda: [conv(2, 2, 3, bias=False), conv(2, 2, 3)], False),
    ],
)
def test_composing_changes_no_pixel_even_at_the_border(layers, composed, size):
    torch.manual_seed(0)
    network, x = nn.Sequential(*layers()).double(), torch.randn(1, 2, *size).double()
    with torch.no_grad():
        expected = network(x)
        rewrite(network)
        assert isinstance(network[1], Composed) == composed
        torch.testing.assert_close(network(x), expected, rtol=0, atol=1e-12)
