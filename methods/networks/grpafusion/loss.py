"""The content and detail losses, equations 8 to 15 of the paper."""

import torch
from torch import Tensor

from fusionmetrics.methods.networks.grpafusion.network import sobel

BLACK_GUARD = 1e-8  # the paper's weights are 0/0 where both sources are black


def content_target(infrared: Tensor, visible: Tensor, content: str) -> Tensor:
    """The sources weighted by their levels: at each pixel, or averaged over each image."""
    alpha, beta = infrared, visible
    if content == "global-average":
        alpha, beta = (source.mean(dim=(2, 3), keepdim=True) for source in (infrared, visible))
    return (alpha * infrared + beta * visible) / (alpha + beta + BLACK_GUARD)


def fusion_loss(fused: Tensor, infrared: Tensor, visible: Tensor, content: str) -> Tensor:
    """Mean absolute distance to the content target, plus that to the stronger gradient."""
    content_loss = (fused - content_target(infrared, visible, content)).abs().mean()
    detail_loss = (sobel(fused) - torch.maximum(sobel(infrared), sobel(visible))).abs().mean()
    return content_loss + detail_loss
