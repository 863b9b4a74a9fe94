"""The files behind a function: what it imports and names, found without running anything."""

import ast
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

PACKAGE = __name__.partition(".")[0]

# Weights and settings. Not logs or pictures, which a method may well write itself.
_DATA_SUFFIXES = (
    *(".bin", ".ckpt", ".h5", ".joblib", ".keras", ".mat", ".npy", ".npz", ".onnx", ".pb"),
    *(".pkl", ".pt", ".pth", ".safetensors", ".tar", ".ini", ".json", ".toml", ".yaml", ".yml"),
)


def module_of(function: Callable[..., Any]) -> str:
    """The name of the module that defines a function, or a callable object's class."""
    if isinstance(function, partial):
        return module_of(function.func)
    return getattr(function, "__module__", None) or type(function).__module__


@cache
def is_users(file: str | None) -> bool:
    """Whether a file is outside Python, the installed libraries and this package."""
    if file is None or file.startswith("<frozen"):
        return False
    path = Path(file).resolve()
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return not installed and not any(map(path.is_relative_to, _library_folders()))


def imported_files(starts: Iterable[tuple[Path, str]]) -> tuple[list[Path], list[Path]]:
    """Follow the imports of (file, package) pairs, those inside functions too.

    Returns the files of this package and of the user that are reached, in a fixed order, and
    the top file of each installed library that the user's files import.
    """
    pending = list(starts)
    files = dict(pending)
    libraries: dict[Path, None] = {}
    for file, package in pending:
        for name in _imports(file.read_bytes(), package):
            ours = name.partition(".")[0] == PACKAGE
            if name.partition(".")[0] in sys.stdlib_module_names or (
                not ours and package.partition(".")[0] == PACKAGE
            ):
                continue
            specs = [spec for spec in _specs_along(name) if spec.has_location]
            # Our own packages' `__init__` files only gather names for users.
            for spec in [each for each in specs if each.name == name] if ours else specs:
                found = Path(str(spec.origin))
                if not ours and not is_users(spec.origin):
                    libraries[found] = None
                    break
                if found not in files:
                    files[found] = spec.parent or ""
                    pending.append((found, files[found]))
    return list(files), list(libraries)


def data_files(sources: list[Path], texts: set[str]) -> set[Path]:
    """The weight and settings files that the sources' strings, or `texts`, name.

    A path may be put together from up to three strings, and start beside a source or in the
    working folder.
    """
    texts = texts.union(*(_strings(file.read_bytes()) for file in sources))
    # Unlike pathlib's, these functions take any text at all for a path.
    join, is_folder, is_file = os.path.join, os.path.isdir, os.path.isfile
    paths = {os.path.expanduser(text) for text in texts} | {text.lstrip("/") for text in texts}  # noqa: PTH111
    names = {path for path in paths if path.lower().endswith(_DATA_SUFFIXES)}
    # A script that starts a run may read its record, which changes every time.
    names = {name for name in names if Path(name).name != "run.json"}
    folders = {Path.cwd(), *(file.parent for file in sources)}
    for _ in range(2 if names else 0):
        below = (join(folder, path) for folder in folders for path in paths)
        folders |= {Path(path).resolve() for path in below if is_folder(path)}
    return {folder / name for folder in folders for name in names if is_file(folder / name)}


@cache
def _strings(source: bytes) -> set[str]:
    constants = (node.value for node in ast.walk(_parsed(source)) if isinstance(node, ast.Constant))
    return {text for text in constants if isinstance(text, str)}


@cache
def _parsed(source: bytes) -> ast.Module:
    """The syntax tree of a file; empty for one that is compiled or half written."""
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


@cache
def _imports(source: bytes, package: str) -> list[str]:
    names = []
    for node in _statements(_parsed(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= package.count(".") + bool(package):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but many times quicker, as it stays out of expressions."""
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield from _statements(child)


def _specs_along(name: str) -> Iterator[ModuleSpec]:
    """The specs of `a`, `a.b` and `a.b.c`, as far as they exist."""
    parts = name.split(".")
    locations = None
    for depth in range(1, len(parts) + 1):
        partial_name = ".".join(parts[:depth])
        if partial_name in sys.modules:
            spec = getattr(sys.modules[partial_name], "__spec__", None)
        elif locations is None:
            spec = find_spec(partial_name)
        else:
            spec = _submodule(partial_name, locations)
        if spec is None:
            return
        yield spec
        locations = list(spec.submodule_search_locations or ())


def _submodule(name: str, locations: list[str]) -> ModuleSpec | None:
    # Looked up by its last name, as a namespace package would ask for its parent to be imported.
    spec = PathFinder.find_spec(name.rpartition(".")[2], locations)
    if spec is not None:
        spec.name = name
    return spec


@cache
def _library_folders() -> list[Path]:
    # In a checkout, the sub-packages lie beside the package's folder.
    ours = [Path(__file__).parent, *Path(__file__).parent.glob("*/")]
    return [folder.resolve() for folder in (Path(sysconfig.get_path("stdlib")), *ours)]
