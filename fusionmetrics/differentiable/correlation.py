"""CRR, SCD and SD."""

from torch import Tensor

from fusionmetrics.differentiable.arithmetic import PIXELS, SOURCES, divide, floored, root
from fusionmetrics.differentiable.declaring import of_one_image, of_sources
from fusionmetrics.numerics.similarity import VARIANCE_FLOOR


@of_sources
def crr(s: Tensor, f: Tensor, variant: str) -> Tensor:
    """Correlation: CRR = (r(A, F) + r(B, F)) / 2, where r is Pearson's correlation."""
    return _pearson(s, f).mean(SOURCES)


@of_sources
def scd(s: Tensor, f: Tensor, variant: str) -> Tensor:
    """Sum of the correlations of differences: SCD = r(F − B, A) + r(F − A, B)."""
    a, b = s.split(1, SOURCES)
    return _pearson(f - b, a) + _pearson(f - a, b)


@of_one_image
def sd(f: Tensor, variant: str) -> Tensor:
    """Standard deviation: SD = √(Σ (F − mean(F))² / MN)."""
    return _deviation(_centred(f))


def _pearson(x: Tensor, y: Tensor) -> Tensor:
    x, y = _centred(x), _centred(y)
    return divide((x * y).mean(PIXELS), _deviation(x) * _deviation(y))


def _centred(x: Tensor) -> Tensor:
    return x - x.mean(PIXELS, keepdim=True)


def _deviation(centred: Tensor) -> Tensor:
    return root(floored((centred**2).mean(PIXELS), VARIANCE_FLOOR))
