"""Metrics in plain NumPy: slow, in float64, and made to be read beside their papers.

Those that `fusionmetrics.differentiable` states are not stated here again. No statement uses a
kernel. `f` is the fused image, and `sources` are any number of them; a metric with no form for more
than two takes `a` and `b`. All are grey float64 arrays on 0..255. The variant `mi:nats` is the
function `mi_nats`, in the module that has the name of the metric's in `fusionmetrics/metrics`.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import numpy as np

from fusionmetrics.differentiable.declaring import FORMULAS
from plain_metrics.blocks import as_batch


def statement(convention):
    if convention.differentiable:
        return FORMULAS[convention.metric.id]
    module = import_module(f"{__name__}.{Path(convention.plain_statement).stem}")
    return getattr(module, re.sub("[:-]", "_", convention.key))


def plain_score(convention, *images):
    """Of the sources and then the fused image. The first source also serves as the truth."""
    function = statement(convention)
    *sources, f = (np.asarray(image, np.float64) for image in images)
    if convention.differentiable:
        compared = sources[:1] if convention.compares_with == "truth" else sources
        given = {"s": as_batch(*compared), "f": as_batch(f), "variant": convention.variant}
    else:
        given = {"a": sources[0], "b": sources[1], "sources": sources, "truth": sources[0], "f": f}
    return float(function(*(given[name] for name in inspect.signature(function).parameters)))
