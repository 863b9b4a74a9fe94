"""Tables, statistics, figures and a web page from stored runs. No score is computed again.

Each function takes a run, its folder, a list of them, or what `compare` returns.
"""

import lazy_loader

# The names are in __init__.pyi. A finished run, run again, must not wait for Matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
