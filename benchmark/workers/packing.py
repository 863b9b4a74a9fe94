"""Pickling a user's code for the workers, as it is in memory."""

import sys
import warnings
from contextlib import suppress

import cloudpickle

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.source_files import is_users


def packed(thing: object, subject: str) -> bytes:
    """The user's modules go by value: a worker that imported them would miss loaded weights."""
    try:
        return _with_users_modules(thing)
    except Exception as error:  # Pickling runs the objects' own code, which may raise anything.
        obstacle = error
    try:
        content = cloudpickle.dumps(thing)
    except Exception as error:
        raise InputError(
            f"{subject} cannot be sent to the worker processes ({error}). Create that object "
            "inside the function, or put both in a file and name it as file.py:function."
        ) from error
    warnings.warn(
        f"{subject} uses a module of yours that cannot be copied ({obstacle}). The workers import "
        "it afresh, and so do not see what has been changed in it since its import.",
        InputWarning,
        stacklevel=2,
    )
    return content


def _with_users_modules(thing: object) -> bytes:
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if (file := getattr(module, "__dict__", {}).get("__file__"))
        and file.endswith(".py")
        and name == module.__name__
        and name not in already
        and is_users(file)
    ]
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        return cloudpickle.dumps(thing)
    finally:
        for module in modules:
            with suppress(ValueError):
                cloudpickle.unregister_pickle_by_value(module)
