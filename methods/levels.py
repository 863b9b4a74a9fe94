"""The step from a method's floats to whole grey levels."""

import numpy as np

from fusionmetrics.methods.options import Output

# A spread below this share of the scale is rounding noise, which must not be stretched.
_FLAT = 1e-6
_VALUES_AT_ONCE = 1 << 16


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
    levels = np.empty(values.shape, np.uint8 if top == 255 else np.uint16)
    rows = max(1, _VALUES_AT_ONCE // values[0].size)
    for start in range(0, len(values), rows):
        strip = np.subtract(values[start : start + rows], black, dtype=np.float64)
        strip *= top / (white - black)
        strip += slack if output == "truncate" else 0.5 + slack
        levels[start : start + rows] = strip.clip(0, top, out=strip)
    return levels
