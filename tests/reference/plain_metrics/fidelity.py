"""VIFF (Han et al. 2013), from the maps of VIF."""

import numpy as np

from fusionmetrics.differentiable.fidelity import information
from plain_metrics.blocks import as_batch


def viff(sources, f):
    shares = []
    # The sources are reversed, so that the last wins a tie.
    for maps in information(as_batch(*sources[::-1]), as_batch(f), noise=0.005 * 255**2):
        gains, kept, offered = (x[0].numpy() for x in maps)
        chosen = np.argmin(gains, axis=0, keepdims=True)
        kept, offered = (
            np.take_along_axis(x, chosen, axis=0) / np.log(10) for x in (kept, offered)
        )
        shares.append(np.sum(kept + 1e-7) / np.sum(offered + 1e-7))
    return np.dot([1, 0, 0.15, 1], shares) / 2.15
