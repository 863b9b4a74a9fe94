"""Code in a user's file, as in `file.py:function`."""

import importlib
import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from traceback import extract_tb
from types import CodeType, ModuleType
from typing import Any
from uuid import uuid4

from fusionmetrics._support.hashes import digest
from fusionmetrics.errors import InputError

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
    read_from: Path = field(default_factory=Path.cwd, repr=False)

    @classmethod
    def read(cls, file: str | Path) -> "UserFile":
        """Read the file, without running it yet."""
        path = Path(file).expanduser().absolute()
        if not path.is_file():
            raise InputError(f"There is no file {file}. Check the path.")
        return cls(path, path.read_bytes())

    def first_folder(self) -> Path:
        """The working folder in which it starts. Another machine may lack the reader's."""
        return self.read_from if self.read_from.is_dir() else Path.cwd()

    @contextmanager
    def opened(self) -> Iterator[ModuleType]:
        """Yield the module, with its own modules, `sys.path` and working folder in force."""
        name = f"_file_{self.path.stem}"
        with _one_at_a_time, _environment_of(self).entered():
            yield sys.modules.get(name) or self._execute(name)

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

    @contextmanager
    def opened(self) -> Iterator[Callable[..., Any]]:
        """Yield the function itself. What it raises meanwhile becomes one message."""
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
            try:
                yield function
            except InputError:
                raise
            except (Exception, SystemExit) as error:
                raise InputError(f"{self.name} raised {describe_error(error)}.") from error

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with self.opened() as function:
            return function(*arguments, **keywords)


class _Environment:
    """The modules, `sys.path` and working folder of one file.

    Two repositories often each have a `model.py`, and so may the caller. Each sees only its own.
    """

    def __init__(self, file: Path, working_folder: Path) -> None:
        self._own_module = f"_file_{file.stem}"
        self._modules: dict[str, ModuleType] = {}
        self._working_folder = working_folder
        script = getattr(sys.modules.get("__main__"), "__file__", None) or "none"
        callers = {Path.cwd(), Path(script).absolute().parent}
        self._callers_folders = [p for p in sys.path if Path(p).absolute() in callers]
        self._path = [str(file.parent), *(p for p in sys.path if p not in self._callers_folders)]
        self._is_entered = False

    @contextmanager
    def entered(self) -> Iterator[None]:
        if self._is_entered:
            yield
            return
        callers_modules, callers_path = self._take_modules(), sys.path[:]
        sys.modules.update(self._modules)
        sys.path[:] = self._path
        sys.meta_path.append(self)
        # Cached bytecode misses an edit that keeps the size and the second.
        wrote_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        self._is_entered = True
        try:
            with chdir(self._working_folder):
                try:
                    yield
                finally:
                    self._working_folder, self._modules = Path.cwd(), self._take_modules()
        finally:
            self._is_entered = False
            sys.dont_write_bytecode = wrote_no_bytecode
            sys.meta_path.remove(self)
            self._path, sys.path[:] = sys.path[:], callers_path
            sys.modules.update(callers_modules)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """The caller's folders are searched last, after any that the file adds to its path."""
        return None if path else PathFinder.find_spec(name, self._callers_folders)

    def _take_modules(self) -> dict[str, ModuleType]:
        names = {*users_modules(), self._own_module} & sys.modules.keys()
        return {name: sys.modules.pop(name) for name in names}


@lru_cache(maxsize=64)
def _environment_of(file: UserFile) -> _Environment:
    return _Environment(file.path, file.first_folder())


def users_modules() -> dict[str, ModuleType]:
    """The loaded modules that are neither Python's nor installed, apart from the main script."""

    def is_users_package(module: object) -> bool:
        facts = getattr(module, "__dict__", {})
        # A folder without an __init__.py is a package that has no file.
        places = [facts["__file__"]] if facts.get("__file__") else facts.get("__path__", ())
        return any(isinstance(place, str) and is_users(place) for place in places)

    loaded = sys.modules.copy()
    tops = {name for name, module in loaded.items() if "." not in name and is_users_package(module)}
    tops -= {"__main__", "__mp_main__"}
    return {name: module for name, module in loaded.items() if name.partition(".")[0] in tops}


@cache
def is_users(file: str) -> bool:
    """Whether a file is outside Python, the installed libraries and this package."""
    if file.startswith("<frozen"):
        return False
    path = Path(os.path.realpath(file))
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not installed and not any(map(path.is_relative_to, _library_folders()))


@cache
def _library_folders() -> list[Path]:
    package = Path(__file__).resolve().parents[1]
    # In a checkout, the other folders of the package lie beside it.
    ours = [package.with_name(name) for name in ("methods", "benchmark", "reports", "cli")]
    python = Path(sysconfig.get_path("stdlib")), Path(sys.base_exec_prefix, "DLLs")
    return [folder.resolve() for folder in (*python, package, *ours)]


def code_digest(function: Callable[..., Any] | CodeType) -> str:
    """A hash of a function's own instructions and constants, and not of what it calls."""

    def parts(value: Any) -> Any:
        if isinstance(value, CodeType):
            return [value.co_code.hex(), value.co_names, *map(parts, value.co_consts)]
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    code = function if isinstance(function, CodeType) else getattr(function, "__code__", None)
    return digest(parts(code) if code else type(function).__qualname__)


def describe_error(error: BaseException) -> str:
    """An exception and the last line of the user's that it passed, in place of a traceback."""
    frames = [frame for frame in extract_tb(error.__traceback__) if is_users(frame.filename)]
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    notes = "".join(f". {note}" for note in getattr(error, "__notes__", ()))
    if not frames:
        return text + notes
    file, line = frames[-1].filename, frames[-1].lineno
    # Pickled code, and that typed at a prompt, has no file.
    place = f"in {frames[-1].name}" if file.startswith("<") else Path(file).name
    return f"{text} ({place}, line {line}){notes}"
