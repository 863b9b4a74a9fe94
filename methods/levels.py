"""The step from a method's floats to whole grey levels."""

import numpy as np

from fusionmetrics.methods.options import Output

# A spread below this share of the scale is rounding noise, which must not be stretched.
_FLAT = 1e-6
# What some authors add to the spread, against division by zero. It moves about 1% of the pixels.
_EPSILON = 1e-5


def to_levels(
    values: np.ndarray, scale: float, output: Output, top: int = 255, slack: float = 0
) -> np.ndarray:
    """Turn floats on 0..scale into uint8 on 0..255, or uint16 on 0..top.

    `plain` rounds, halves upwards; `truncate` rounds down; `peak` first makes the maximum white;
    `stretch` also makes the minimum black; `stretch-floor` stretches and rounds down, and
    `stretch-floor-eps` does so over a spread that is wider by 1e-5. A flat image is left unscaled.
    What falls short of the next level by less than `slack` reaches it.
    """
    black, white = 0.0, float(scale)
    if output not in ("plain", "truncate"):
        low, high = 0.0 if output == "peak" else float(values.min()), float(values.max())
        if high - low > _FLAT * scale:
            black, white = low, high + (_EPSILON * scale if output == "stretch-floor-eps" else 0)
    if output == "stretch-floor":
        slack += 1e-9  # The maximum must reach white, however the product below is rounded.
    rounding = 0.5 + slack if output in ("plain", "peak", "stretch") else slack
    levels = np.subtract(values, black, dtype=np.float64) * (top / (white - black)) + rounding
    return levels.clip(0, top).astype(np.uint8 if top == 255 else np.uint16)
