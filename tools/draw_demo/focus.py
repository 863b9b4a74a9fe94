"""A sharp picture as a lens with little depth of field would see it."""

import numpy as np
from scipy.ndimage import gaussian_filter

DISTANCES = 3
BLUR_PER_STEP = 1.8


def focus_stack(sharp: np.ndarray) -> list[np.ndarray]:
    """One image for each distance, from near (the bottom of the picture) to far (its top)."""
    distance = np.linspace(DISTANCES - 0.5, -0.5, len(sharp))[:, None]
    # The share of each row that lies at each distance. Rows between two are a blend of them.
    ramps = [np.clip(0.5 + 4 * (0.5 - abs(distance - step)), 0, 1) for step in range(DISTANCES)]
    shares = np.array(ramps) / sum(ramps)
    blurred = [gaussian_filter(sharp / 1.0, BLUR_PER_STEP * step) for step in range(DISTANCES)]
    return [
        np.rint(
            sum(share * blurred[abs(step - focus)] for step, share in enumerate(shares))
        ).astype(np.uint8)
        for focus in range(DISTANCES)
    ]
