"""Every metric and variant in plain NumPy: slow, in float64, and made to be read beside its paper.

Nothing here uses the package's code. `f` is the fused image, and `sources` are any number of them;
a metric with no form for more than two takes `a` and `b`. All are grey float64 arrays on 0..255.
The variant `ag:central-mean` is the function `ag_central_mean`, in the module that has the name of
the metric's module in `fusionmetrics/metrics`.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import numpy as np


def statement(convention):
    module = import_module(f"{__name__}.{Path(convention.metric.plain_statement).stem}")
    return getattr(module, re.sub("[:-]", "_", convention.key))


def plain_score(convention, *images):
    """Of the sources and then the fused image. The first source also serves as the truth."""
    function = statement(convention)
    *sources, f = (np.asarray(image, np.float64) for image in images)
    given = {"a": sources[0], "b": sources[1], "sources": sources, "truth": sources[0], "f": f}
    return float(function(*(given[name] for name in inspect.signature(function).parameters)))
