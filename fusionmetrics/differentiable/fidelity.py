"""VIF (Sheikh and Bovik 2006), in the pixel domain."""

from collections.abc import Iterator

from torch import Tensor

from fusionmetrics.differentiable.arithmetic import PIXELS, SOURCES, divide, floored
from fusionmetrics.differentiable.declaring import of_sources
from fusionmetrics.differentiable.windows import moments, window_means
from fusionmetrics.metrics.fidelity import VARIANCE_FLOOR, VIF_NOISE, WINDOWS


@of_sources
def vif(s: Tensor, f: Tensor, variant: str) -> Tensor:
    """Visual information fidelity: the share of each source's information that is kept, summed.

    V(S) = Σ log(1 + g² vS / (vF − g c + 2)) / Σ log(1 + vS / 2),  with the gain g = max(c, 0) / vS
    """
    _, kept, offered = zip(*information(s, f, VIF_NOISE), strict=True)
    return divide(_total(kept), _total(offered)).sum(SOURCES)


def information(s: Tensor, f: Tensor, noise: float) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """For each scale, maps of the gain, of the information that F keeps, and of that in S."""
    for scale, taps in enumerate(WINDOWS):
        if scale:
            s, f = (window_means(x, taps)[..., ::2, ::2] for x in (s, f))
        _, _, vs, vf, c = moments(s, f, taps)
        vs, vf = floored(vs, VARIANCE_FLOOR), floored(vf, VARIANCE_FLOOR)
        gain = c.where((vs > 0) & (vf > 0) & (c > 0), 0) / (vs + VARIANCE_FLOOR)
        distortion = (vf - gain * c).clamp(min=VARIANCE_FLOOR)
        yield gain, (1 + gain**2 * vs / (distortion + noise)).log(), (1 + vs / noise).log()


def _total(scales: tuple[Tensor, ...]) -> Tensor:
    first, *others = (windows.sum(PIXELS) for windows in scales)
    return sum(others, first)
