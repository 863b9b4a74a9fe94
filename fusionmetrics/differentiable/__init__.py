"""Metrics as PyTorch functions with gradients, for use in a loss. Importing this loads PyTorch.

Each takes N×C×H×W tensors and the arguments of its namesake in `fusionmetrics`, and gives N values.
The modules have the names of those in `fusionmetrics.metrics`, whose kernels are tested against
these formulas.
"""

from fusionmetrics.differentiable.activity import ag, sf
from fusionmetrics.differentiable.correlation import crr, scd, sd
from fusionmetrics.differentiable.edges import qabf
from fusionmetrics.differentiable.fidelity import vif
from fusionmetrics.differentiable.loss import FusionLoss
from fusionmetrics.differentiable.multiscale import ms_ssim
from fusionmetrics.differentiable.structure import ssim

__all__ = ["FusionLoss", "ag", "crr", "ms_ssim", "qabf", "scd", "sd", "sf", "ssim", "vif"]
