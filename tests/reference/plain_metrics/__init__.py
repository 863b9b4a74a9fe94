"""Every metric and variant in plain NumPy: slow, in float64, and made to be read beside its paper.

Nothing here uses the package's code. `a` and `b` are the sources and `f` is the fused image: grey
float64 arrays on 0..255. The variant `ag:central-mean` is the function `ag_central_mean`, in the
module that has the name of the metric's module in `fusionmetrics/metrics`.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import numpy as np


def statement(convention):
    module = import_module(f"{__name__}.{Path(convention.metric.plain_statement).stem}")
    return getattr(module, re.sub("[:-]", "_", convention.key))


def plain_score(convention, a, b, f):
    function = statement(convention)
    images = {"a": a, "b": b, "f": f}
    wanted = inspect.signature(function).parameters
    return float(function(*(np.asarray(images[name], np.float64) for name in wanted)))
