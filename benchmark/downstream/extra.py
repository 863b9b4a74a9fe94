"""The libraries of the extra `tasks`."""

from importlib import import_module
from types import ModuleType

from fusionmetrics.errors import InputError

INSTALL = 'In the fusionmetrics checkout, run: pip install ".[tasks]"'


def from_extra(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f"This needs {error.name}, from the extra 'tasks'. {INSTALL}") from None
