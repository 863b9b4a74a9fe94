"""SSIM (Wang, Bovik, Sheikh and Simoncelli 2004)."""

from torch import Tensor

from fusionmetrics.differentiable.arithmetic import PIXELS, SOURCES
from fusionmetrics.differentiable.declaring import of_sources
from fusionmetrics.differentiable.windows import Moments, moments
from fusionmetrics.metrics.structure import CDDFUSE_WINDOW
from fusionmetrics.numerics.similarity import WANG_WINDOW


@of_sources
def ssim(s: Tensor, f: Tensor, variant: str) -> Tensor:
    """Structural similarity between the fused image and each source, averaged.

    SSIM = the mean of (2 μS μF + C1) (2 c + C2) / ((μS² + μF² + C1) (vS + vF + C2))
    """
    window = CDDFUSE_WINDOW if variant == "cddfuse" else WANG_WINDOW
    local = moments(s, f, window.taps)
    each = (luminance(local, window.c1) * structure(local, window.c2)).mean(PIXELS)
    return each.sum(SOURCES) if variant in ("sum", "cddfuse") else each.mean(SOURCES)


def luminance(m: Moments, c1: float) -> Tensor:
    return (2 * m.mean_s * m.mean_f + c1) / (m.mean_s**2 + m.mean_f**2 + c1)


def structure(m: Moments, c2: float) -> Tensor:
    """The factors of contrast and of structure, as one."""
    return (2 * m.covariance + c2) / (m.variance_s + m.variance_f + c2)
