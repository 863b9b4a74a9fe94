"""Code in a user's file, as in `file.py:function`."""

import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from traceback import extract_tb
from types import CodeType, ModuleType
from typing import Any
from uuid import uuid4

from fusionmetrics._support.hashes import digest
from fusionmetrics.errors import InputError
from fusionmetrics.source_files import is_users

_one_at_a_time = threading.RLock()


def load_file(path: str | Path) -> ModuleType:
    """Run a user's file as it is now, and return its module."""
    with UserFile.read(path).opened() as module:
        return module


@dataclass(frozen=True)
class UserFile:
    """One reading of a Python file. It pickles as the text, and runs once in each process.

    Carrying the text means that an edit during a run cannot change what the workers compute.
    """

    path: Path
    source: bytes = field(repr=False)
    reading: str = field(default_factory=lambda: uuid4().hex, repr=False)

    @classmethod
    def read(cls, file: str | Path) -> "UserFile":
        """Read the file, without running it yet."""
        path = Path(file).expanduser().absolute()
        if not path.is_file():
            raise InputError(f"There is no file {file}. Check the path.")
        return cls(path, path.read_bytes())

    @contextmanager
    def opened(self) -> Iterator[ModuleType]:
        """Yield the module, while those beside its file can be imported.

        They are taken out of `sys.modules` afterwards: two methods often each have a `model.py`.
        """
        modules = _modules_of(self)
        folder, own_name = self.path.parent, f"_file_{self.path.stem}"
        with _one_at_a_time:
            others = set(sys.modules)
            sys.modules.update(modules)
            sys.path.insert(0, str(folder))
            # Cached bytecode misses an edit that keeps the size and the second.
            wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
            try:
                if own_name not in modules:
                    modules[own_name] = self._execute(own_name)
                yield modules[own_name]
            finally:
                sys.dont_write_bytecode = wrote_bytecode
                sys.path.remove(str(folder))
                new = sys.modules.keys() - others
                for name in [name for name in new if name in modules or _lies_in(folder, name)]:
                    modules[name] = sys.modules.pop(name)

    def _execute(self, name: str) -> ModuleType:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(self.path)
        importlib.invalidate_caches()
        try:
            exec(compile(self.source, self.path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            del sys.modules[name]
            raise InputError(
                f"{self.path.name} does not load: {describe_error(error)}. Mend it, "
                'and keep what it does as a script under `if __name__ == "__main__":`.'
            ) from error
        return module


@dataclass(frozen=True)
class FileFunction:
    """A function in a user's file, which can be called in any process."""

    file: UserFile
    name: str

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with self.opened() as function:
            try:
                return function(*arguments, **keywords)
            except InputError:
                raise
            except Exception as error:
                raise InputError(f"{self.name} raised {describe_error(error)}.") from error

    @contextmanager
    def opened(self) -> Iterator[Callable[..., Any]]:
        """Yield the function itself, while its file is open."""
        with self.file.opened() as module:
            function = getattr(module, self.name, None)
            if not callable(function):
                defined = [
                    name
                    for name, value in vars(module).items()
                    if callable(value) and getattr(value, "__module__", None) == module.__name__
                ]
                raise InputError(
                    f"{self.file.path.name} has no function {self.name!r}. "
                    f"It defines: {', '.join(defined) or 'none'}."
                )
            yield function


@lru_cache(maxsize=64)
def _modules_of(file: UserFile) -> dict[str, ModuleType]:
    """The file's module and its neighbours, as far as this process has loaded them."""
    return {}


def code_digest(function: Callable[..., Any]) -> str:
    """A hash of a function's own instructions and constants, and not of what it calls."""

    def parts(code: CodeType) -> list[Any]:
        constants = [parts(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
        return [code.co_code.hex(), code.co_names, constants]

    code = getattr(function, "__code__", None)
    return digest(parts(code) if code else type(function).__qualname__)


def describe_error(error: BaseException) -> str:
    """An exception and the last line of the user's that it passed, in place of a traceback."""
    frames = [frame for frame in extract_tb(error.__traceback__) if is_users(frame.filename)]
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if not frames:
        return text
    file, line = frames[-1].filename, frames[-1].lineno
    # Pickled code, and that typed at a prompt, has no file.
    place = f"in {frames[-1].name}" if file.startswith("<") else Path(file).name
    return f"{text} ({place}, line {line})"


def _lies_in(folder: Path, name: str) -> bool:
    top = name.partition(".")[0]
    spec = getattr(sys.modules.get(top), "__spec__", None)
    if spec is None or top == "fusionmetrics":
        return False
    places = spec.submodule_search_locations or [spec.origin or ""]
    return any(Path(place).parent == folder for place in places)
