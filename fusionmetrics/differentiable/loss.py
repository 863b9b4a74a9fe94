"""A weighted sum of metrics, as a module."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from fusionmetrics.differentiable.declaring import convention, evaluate
from fusionmetrics.errors import InputError
from fusionmetrics.images import DataRange


class FusionLoss(nn.Module):
    """The sum of weight × (1 − metric) over some metrics, averaged over the batch.

    `weights` has names such as "qabf" or "ag:central" as its keys. The loss can be negative, since
    some metrics pass 1.

    >>> ir, vis = torch.rand(2, 4, 1, 32, 32)
    >>> loss = FusionLoss({"ssim": 1, "qabf": 0.5}, data_range=1.0)
    >>> loss(ir, vis, fused=(ir + vis) / 2).shape
    torch.Size([])
    """

    def __init__(self, weights: Mapping[str, float], *, data_range: DataRange = None) -> None:
        super().__init__()
        if not (isinstance(weights, Mapping) and weights):
            raise InputError(f"weights is {weights!r}. Give each metric's, as in {{'ssim': 1}}.")
        for key in weights:
            convention(key)  # refuses a wrong name at once
        self.weights, self.data_range = dict(weights), data_range

    def forward(
        self, a: Tensor, b: Tensor, *more: Tensor, fused: Tensor, truth: Tensor | None = None
    ) -> Tensor:
        values = evaluate(list(self.weights), (a, b, *more), fused, truth, self.data_range)
        terms = [w * (1 - value) for w, value in zip(self.weights.values(), values, strict=True)]
        return torch.stack(terms).sum(0).mean()

    def extra_repr(self) -> str:
        return f"{self.weights}, data_range={self.data_range}"
