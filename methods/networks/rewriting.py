"""Layers replaced, when a network is loaded for a CPU, by ones that compute the same sooner.

So a network's own file can follow its paper.
"""

import torch
from torch import nn

from fusionmetrics.methods.networks.composing import Composed, is_worth_composing
from fusionmetrics.methods.networks.winograd import fastest

# From this many inputs on, a convolution with one output is quicker in two steps.
MANY_CHANNELS = 32


def rewrite(network: nn.Module) -> None:
    if isinstance(network, nn.Sequential):
        for index in range(1, len(network)):
            first, second = network[index - 1], network[index]
            if not (isinstance(first, nn.Conv2d) and isinstance(second, nn.Conv2d)):
                continue
            if is_worth_composing(first, second):
                network[index - 1], network[index] = nn.Identity(), Composed(first, second)
    for name, layer in list(network.named_children()):
        if not isinstance(layer, nn.Conv2d):
            rewrite(layer)
        elif layer.kernel_size == (1, 1):
            _through_onednn(layer)
        elif layer.out_channels == 1 and layer.in_channels >= MANY_CHANNELS:
            setattr(network, name, _in_two_steps(layer))
        else:
            setattr(network, name, fastest(layer))


def _through_onednn(conv: nn.Conv2d) -> nn.Conv2d:
    """On one thread, PyTorch gives a 1×1 convolution to BLAS, which can take twice as long.

    A dilated one goes to oneDNN like any other, and a single tap has no gaps to widen.
    """
    conv.dilation = (2, 2)
    return conv


def _in_two_steps(conv: nn.Conv2d) -> nn.Sequential:
    """One map for each tap of the kernel, and then the sum of those maps, each shifted.

    PyTorch fills its vector registers with output channels, so with one it leaves them idle.
    """
    kernels = conv.weight[0].flatten(1).T
    taps, inputs = kernels.shape
    weigh = nn.Conv2d(inputs, taps, 1, bias=False)
    weigh.weight = nn.Parameter(kernels[..., None, None].contiguous())
    conv.in_channels = taps
    conv.weight = nn.Parameter(torch.eye(taps).to(kernels).view(1, taps, *conv.kernel_size))
    return nn.Sequential(_through_onednn(weigh), conv)
