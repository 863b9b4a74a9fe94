"""SF and AG."""

import torch
from torch import Tensor

from fusionmetrics.differentiable.arithmetic import PIXELS, root
from fusionmetrics.differentiable.declaring import of_one_image


@of_one_image
def sf(f: Tensor, variant: str) -> Tensor:
    """Spatial frequency: SF = √((Σ Δdown² + Σ Δacross²) / MN)."""
    down, across = (f.diff(dim=axis) ** 2 for axis in PIXELS)
    if variant == "differences":
        return root(down.mean(PIXELS) + across.mean(PIXELS))
    rows, columns = f.shape[-2:]
    frequency = root((down.sum(PIXELS) + across.sum(PIXELS)) / (rows * columns))
    return frequency / 255 if variant == "unit" else frequency


@of_one_image
def ag(f: Tensor, variant: str) -> Tensor:
    """Average gradient: AG = Σ √((Δdown² + Δacross²) / 2) / ((M − 1)(N − 1))."""
    if variant == "kumar":
        down, across = (f.roll(-1, axis) - f for axis in PIXELS)
        return root(down**2 + across**2).mean(PIXELS)
    if variant in ("central", "central-mean"):
        down, across = torch.gradient(f, dim=PIXELS)
    else:
        down, across = f.diff(dim=-2)[..., :-1], f.diff(dim=-1)[..., :-1, :]
    rows, columns = f.shape[-2:]
    count = rows * columns if variant == "central-mean" else (rows - 1) * (columns - 1)
    return root((down**2 + across**2) / 2).sum(PIXELS) / count
