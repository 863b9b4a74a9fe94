"""The step from a method's floats to whole grey levels."""

import numpy as np

from fusionmetrics.methods.options import Output

# A spread below this share of the scale is rounding noise, which must not be stretched.
_FLAT = 1e-6


def to_levels(
    values: np.ndarray, scale: float, output: Output, top: int = 255, slack: float = 0
) -> np.ndarray:
    """Turn floats on 0..scale into uint8 on 0..255, or uint16 on 0..top.

    `plain` rounds, halves upwards; `truncate` rounds down; `peak` first makes the maximum white;
    `stretch` also makes the minimum black. A flat image is left unscaled. What falls short of
    the next level by less than `slack` reaches it.
    """
    black, white = 0.0, float(scale)
    if output in ("peak", "stretch"):
        low, high = float(values.min()) if output == "stretch" else 0.0, float(values.max())
        if high - low > _FLAT * scale:
            black, white = low, high
    rounding = slack if output == "truncate" else 0.5 + slack
    levels = np.subtract(values, black, dtype=np.float64) * (top / (white - black)) + rounding
    return levels.clip(0, top).astype(np.uint8 if top == 255 else np.uint16)
