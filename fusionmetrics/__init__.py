"""Fast, exact quality metrics for image fusion.

Each metric is a function, such as `en(f)` or `qabf(a, b, fused=f)`; `score` computes several.
"""

import os

import lazy_loader

from fusionmetrics.version import VERSION

__version__ = VERSION

# In a checkout without symbolic links, as is usual on Windows, `benchmark` and the other
# subpackages are found only beside this folder.
if not os.path.isdir(f"{__path__[0]}/benchmark"):  # noqa: PTH112 (pathlib is slow to import)
    __path__.append(os.path.dirname(__path__[0]))  # noqa: PTH120

# The names are in __init__.pyi. Each loads on first use, so that importing costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
