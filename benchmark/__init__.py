"""Run fusion methods over a dataset, and keep the scores in a run folder."""

import lazy_loader

# The names are in __init__.pyi. Workers and the lighter commands import only parts of this package.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
