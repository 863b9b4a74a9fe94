"""Pickling a user's code for the workers, as it is in memory."""

import io
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from fusionmetrics._support.hashes import digest, file_hash
from fusionmetrics._support.user_code import code_digest, is_users, users_modules
from fusionmetrics.errors import InputError


class Packed(NamedTuple):
    content: bytes
    #: A hash of the code that went into it, and of the user's files that this came from.
    code: str


def packed(thing: object, subject: str) -> Packed:
    """The user's modules go by value: a worker that imported them would miss loaded weights."""
    try:
        return _with_users_modules(thing)
    except Exception as error:  # Pickling runs the objects' own code, which may raise anything.
        raise InputError(
            f"{subject} cannot be sent to the worker processes ({error}). Create that object "
            "inside the function, or put both in a file and name it as file.py:function."
        ) from error


def packed_by_name(thing: object) -> Packed | None:
    """The workers then import the user's modules afresh. None if that will not do either."""
    with suppress(Exception):
        return _pickled(thing)
    return None


def _with_users_modules(thing: object) -> Packed:
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in users_modules().items()
        if _file_of(module).endswith(".py") and name == module.__name__ and name not in already
    ]
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        return _pickled(thing)
    finally:
        for module in modules:
            with suppress(ValueError):
                cloudpickle.unregister_pickle_by_value(module)


def _pickled(thing: object) -> Packed:
    code, files = set(), set()

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, CodeType):
                code.add(code_digest(value))
                files.add(value.co_filename)
            elif isinstance(value, ModuleType):
                files.add(_file_of(value))
            return super().reducer_override(value)

    content = io.BytesIO()
    Pickler(content).dump(thing)
    users = [file_hash(Path(file)) for file in files if is_users(file) and Path(file).is_file()]
    return Packed(content.getvalue(), digest(sorted(code), sorted(users)))


def _file_of(module: object) -> str:
    return getattr(module, "__dict__", {}).get("__file__") or ""
