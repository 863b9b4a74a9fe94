"""The network and its loss against the paper's equations, written out directly."""

import numpy as np
import pytest
import torch
from scipy import ndimage
from torch.nn import functional as F

from fusionmetrics.methods.networks.grpafusion.inference import in_tiles
from fusionmetrics.methods.networks.grpafusion.loss import fusion_loss
from fusionmetrics.methods.networks.grpafusion.network import GRPAFusion, PyramidAttention, sobel


def seeded(make, gain=1.0):
    """A network whose weights are large enough for every path to matter."""
    torch.manual_seed(0)
    network = make()
    with torch.no_grad():
        for parameter in network.parameters():
            parameter *= gain
    return network


def plain_sobel(x):
    return sum(np.abs(ndimage.sobel(x, axis, mode="constant")) for axis in (0, 1))


def direct_attention(attention, features):
    """Equations 5 to 7 with the pyramid's maps made in full."""
    maps = [
        F.conv2d(features, layer.weight, padding=size // 2, groups=groups)
        for layer, size, groups in zip(attention.pyramid, (3, 5, 7, 9), (1, 4, 8, 16), strict=True)
    ]
    excited = torch.stack([attention.excite(each.mean(dim=(2, 3))) for each in maps])
    return features * torch.cat(list(excited.softmax(dim=0)), dim=1)[..., None, None]


@pytest.mark.parametrize("shape", [(10, 13), (3, 20), (1, 1)])
def test_the_shortcut_equals_the_direct_pyramid_and_so_do_its_gradients(shape):
    attention = seeded(lambda: PyramidAttention(128), gain=3).double()
    attention.excite[0].bias.data.fill_(5)  # or both hidden units may be off
    features = torch.randn(2, 128, *shape, dtype=torch.float64, requires_grad=True)
    quick, direct = attention(features), direct_attention(attention, features)
    torch.testing.assert_close(quick, direct, rtol=0, atol=1e-14)
    inputs = [features, *attention.parameters()]
    slopes = [torch.autograd.grad(y.square().sum(), inputs) for y in (quick, direct)]
    assert all(slope.any() for slope in slopes[1])
    torch.testing.assert_close(*slopes, rtol=0, atol=1e-10)


def test_a_block_follows_equations_1_to_4():
    block = seeded(lambda: GRPAFusion(64)).infrared[3].double()
    x = torch.randn(1, 16, 9, 11, dtype=torch.float64)
    m2 = F.leaky_relu(block.scales[0](x[:, 4:8]), 0.2)
    m3 = F.leaky_relu(block.scales[1](x[:, 8:12] + m2), 0.2)
    m4 = F.leaky_relu(block.scales[2](x[:, 12:] + m3), 0.2)
    gradient = torch.tensor(np.stack([plain_sobel(plane) for plane in x[0].numpy()]))[None]
    structure = block.structure(torch.cat([x[:, :4], m2, m3, m4], dim=1))
    torch.testing.assert_close(block(x), F.relu(block.coarse(x) + block.fine(gradient) + structure))


@pytest.mark.parametrize(("channels", "count"), [(64, 56_718), (128, 225_867)])
def test_parameter_counts(channels, count):
    assert sum(p.numel() for p in GRPAFusion(channels).parameters()) == count


@pytest.mark.parametrize("content", ["level-map", "global-average"])
def test_the_loss_follows_equations_8_to_15(content):
    images = np.random.default_rng(0).random((3, 2, 12, 15)) ** [[[[1]], [[3]]]]
    expected = []
    for y, ir, vis in images.swapaxes(0, 1):
        alpha = ir / (ir + vis) if content == "level-map" else ir.mean() / (ir.mean() + vis.mean())
        detail = plain_sobel(y) - np.maximum(plain_sobel(ir), plain_sobel(vis))
        expected.append(np.abs(y - alpha * ir - (1 - alpha) * vis).mean() + np.abs(detail).mean())
    loss = fusion_loss(*torch.tensor(images)[:, :, None], content)
    assert loss.item() == pytest.approx(np.mean(expected), abs=1e-6)


@pytest.mark.parametrize("content", ["level-map", "global-average"])
def test_a_black_pair_has_a_loss_of_zero(content):
    black = torch.zeros(1, 1, 8, 8)
    assert fusion_loss(black, black, black, content) == 0
    assert not sobel(black).any()


@pytest.mark.parametrize(
    "architecture", [(64,), (128,), (64, False, True), (64, True, False)], ids=str
)
@pytest.mark.parametrize(
    ("shape", "side", "kept_bytes"),
    [((70, 45), 256, 1 << 30), ((70, 45), 24, 1 << 30), ((70, 45), 24, 1 << 20), ((1, 3), 2, 0)],
)
def test_tiles_change_nothing(architecture, shape, side, kept_bytes):
    network = seeded(lambda: GRPAFusion(*architecture), gain=2)
    # A ramp, so that no tile has the means of the whole.
    a, b = torch.rand(2, 1, 1, *shape) * torch.linspace(0.1, 1, shape[1])
    with torch.no_grad():
        tiled = in_tiles(network, a, b, side, kept_bytes)
        whole = network.double()(a.double(), b.double())
    assert whole.std() > 1e-3
    torch.testing.assert_close(tiled.double(), whole, rtol=0, atol=1e-5)
