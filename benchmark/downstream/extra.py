"""The libraries of the extra `tasks`."""

from importlib import import_module
from types import ModuleType

from fusionmetrics.errors import InputError

INSTALL = 'In the fusionmetrics checkout, run: pip install ".[tasks]"'
# The whole extra is large, and may replace the user's PyTorch. These need none of the rest.
SMALL_PACKAGES = {"pycocotools": "pycocotools", "yaml": "pyyaml"}


def from_extra(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        alone = SMALL_PACKAGES.get(str(error.name))
        remedy = f"To install it alone, run: pip install {alone}" if alone else INSTALL
        raise InputError(f"This needs {error.name}, from the extra 'tasks'. {remedy}") from None
