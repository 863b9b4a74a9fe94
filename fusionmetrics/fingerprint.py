"""A hash that changes whenever a function's results might, so that no stale score is served.

It covers the text of every file that the function imports. For a user's function it also covers the
objects in memory (a notebook has no file, and a closure or a loaded model is not in one), and
the weight and settings files that its code names.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from fusionmetrics._support.hashes import file_hash
from fusionmetrics._support.user_code import FileFunction
from fusionmetrics.source_files import PACKAGE, data_files, imported_files, is_users, module_of
from fusionmetrics.version import VERSION


def code_fingerprint(function: Callable[..., Any], *settings: Any) -> str:
    """Hash a function, with `settings`: any further values that decide its results."""
    digest = _Digest()
    if isinstance(function, FileFunction):
        with function.opened() as opened:
            digest.files[function.file.path] = ""
            digest.add((VERSION, function.file.source, function.name, opened, settings))
            return digest.finish()
    digest.add_module(sys.modules.get(module_of(function)))
    # Our own functions are followed import by import; a user's may call any of them by name.
    ours = module_of(function).partition(".")[0] == PACKAGE
    digest.add((None if ours else VERSION, function, settings))
    return digest.finish()


class _Digest:
    """Hashes objects by content. Pickles will not do: they hold addresses and the order of sets."""

    def __init__(self) -> None:
        self.hash = hashlib.sha256()
        self.seen: dict[int, tuple[int, Any]] = {}
        self.files: dict[Path, str] = {}
        self.texts: set[str] = set()

    def finish(self) -> str:
        """Add every file that was met, and return the hash."""
        files, libraries = imported_files(
            (file, package) for file, package in self.files.items() if file.is_file()
        )
        self.add(sorted(file_hash(file) for file in files))
        # Reinstalling a library rewrites its files, even if its version stays.
        self.add([library.stat().st_mtime_ns for library in libraries])
        users = [file for file in files if is_users(str(file))]
        self.add(sorted(map(file_hash, data_files(users, self.texts))))
        return self.hash.hexdigest()

    def add_module(self, module: ModuleType | None) -> None:
        """Note a module's file, to be hashed with what it imports."""
        if file := getattr(module, "__file__", None):
            self.files[Path(file)] = getattr(module, "__package__", None) or ""

    def add(self, value: Any) -> None:
        """Hash an object and, without recursion, all that it holds."""
        pending = [value]
        while pending:
            value = pending.pop()
            if isinstance(value, str | Path):
                self.texts.add(str(value))
            if isinstance(value, bytes | bytearray):
                self.hash.update(b"%d:%b" % (len(value), bytes(value)))
            elif type(value) in (str, int, float, complex, bool, type(None)):
                self.hash.update(f"{value!a},".encode())
            elif id(value) in self.seen:
                self.hash.update(b"#%d" % self.seen[id(value)][0])
            else:
                # Whether equal tuples are one object varies from one process to the next.
                if not isinstance(value, tuple | frozenset):
                    self.seen[id(value)] = len(self.seen), value
                parts = list(self._parts(value))
                self.hash.update(f"{type(value).__name__}({len(parts)}".encode())
                pending += parts

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (list, tuple):
            yield from value
        elif isinstance(value, set | frozenset):
            yield from sorted(value, key=repr)
        elif type(value) is dict:
            yield from value.items()
        elif isinstance(value, np.ndarray):
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            yield from (str(value.dtype), value.shape, content)
        elif "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
            yield from (str(value.dtype), value.detach().cpu().to_dense().double().numpy())
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
        elif isinstance(value, FunctionType):
            yield from self._function_parts(value)
        elif isinstance(value, ModuleType | type):
            yield from self._namespace_parts(value)
        elif isinstance(value, property):
            yield value.fget
        elif wrapped := getattr(value, "__dict__", {}).get("__wrapped__"):
            yield wrapped  # Such as a function under Numba or `functools.cache`.
        elif isinstance(value, staticmethod | classmethod):
            yield value.__func__
        else:
            yield from _state(value)

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield function.__qualname__
        # A library's decorator holds the user's function in its closure.
        yield [cell.cell_contents for cell in function.__closure__ or () if _is_filled(cell)]
        if function.__globals__.get("__name__", "").partition(".")[0] == PACKAGE:
            self.add_module(sys.modules.get(function.__globals__["__name__"]))
        elif is_users(code.co_filename):
            self.add_module(sys.modules.get(function.__globals__.get("__name__", "")))
            yield from (code, function.__defaults__, function.__kwdefaults__, vars(function))
            yield _named_in(code, function.__globals__)

    def _namespace_parts(self, owner: ModuleType | type) -> Iterator[Any]:
        is_class = isinstance(owner, type)
        module = sys.modules.get(owner.__module__) if is_class else owner
        file = getattr(module, "__file__", None)
        in_notebook = is_class and owner.__module__ == "__main__"
        yield owner.__name__
        if in_notebook or is_users(file):
            self.add_module(module)  # type: ignore[arg-type]
            yield getattr(owner, "__bases__", ())
            yield [item for item in vars(owner).items() if _is_content(*item)]


def _named_in(code: CodeType, namespace: Mapping[str, Any]) -> list[tuple[str, Any]]:
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    named = [(name, namespace[name]) for name in code.co_names if name in namespace]
    return named + [item for each in inner for item in _named_in(each, namespace)]


def _is_content(name: str, value: Any) -> bool:
    """Leave out Python's own bookkeeping, some of which appears only after first use."""
    return isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))


def _is_filled(cell: Any) -> bool:
    return cell != CellType()


def _state(value: Any) -> Iterator[Any]:
    """What pickling would keep of an object, or its attributes if it cannot be pickled."""
    yield type(value)
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        yield from (getattr(value, "__name__", None), getattr(value, "__dict__", None))
        return
    for part in [recipe] if isinstance(recipe, str) else recipe:
        yield list(part) if isinstance(part, Iterator) else part
