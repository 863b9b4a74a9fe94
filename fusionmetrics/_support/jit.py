"""The one way in which a function becomes a Numba kernel. Numba loads on the first call."""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from numbers import Number
from pathlib import Path
from typing import Any, TypeVar, cast, overload

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(
    *, fastmath: bool = False, strict: bool = False, inline: bool = False
) -> Callable[[F], F]: ...
def kernel(
    function: Any = None, /, *, fastmath: bool = False, strict: bool = False, inline: bool = False
) -> Any:
    """Compile `function` on first use, without the GIL, and cache the result on disk.

    By default a product and a sum may be rounded as one. `strict` forbids that. `fastmath` also
    lets the compiler reorder, which sums need in order to vectorise and exact comparisons must
    not have. `inline` is for small pieces that only other kernels call.
    """
    make = partial(_Kernel, fastmath=fastmath or (not strict and {"contract"}), inline=inline)
    return make(function) if function else make


class _Kernel:
    def __init__(self, function: Any, fastmath: bool | set[str], inline: bool) -> None:
        update_wrapper(self, function)
        self.function, self.inline = function, inline
        self.options = {"error_model": "numpy", "fastmath": fastmath, "no_cfunc_wrapper": True}

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    def __reduce__(self) -> str:
        return cast(str, self.function.__name__)

    @cached_property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        numba = _numba()
        if not self.inline:
            return numba.typeof(self.dispatcher)
        from numba.core.registry import cpu_target

        # As a dispatcher, it would be compiled again for each constant among its arguments.
        numba.extending.register_jitable(forceinline=True, **self.options)(self.function)
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self.function)

    @cached_property
    def dispatcher(self) -> Any:
        # Numba notices a change to a kernel's own file only. The name carries all else.
        digest = hashlib.sha256("".join(sorted(self._ingredients())).encode()).hexdigest()
        self.function.__qualname__ = f"{self.function.__name__}_{digest[:8]}"
        dispatcher = _numba().njit(nogil=True, **self.options)(self.function)
        with suppress(RuntimeError):  # no folder at all can be written
            _cache_on_disk(dispatcher)
        return dispatcher

    def _ingredients(self) -> set[str]:
        """The files and constants that are compiled into this kernel and those that it calls."""
        code, scope = self.function.__code__, self.function.__globals__
        found = {_digest(__file__), _digest(code.co_filename)}
        for name in code.co_names:
            used = scope.get(name)
            if isinstance(used, _Kernel) and used is not self:
                found |= used._ingredients()
            elif isinstance(used, Number | tuple):
                found.add(f"{name}={used!r}")
            elif getattr(used, "__module__", "") == "fusionmetrics._support.lanes":
                found.add(_digest(inspect.getfile(inspect.unwrap(used))))
        return found


def _cache_on_disk(dispatcher: Any) -> None:
    try:
        from fusionmetrics._support.kernel_cache import KernelCache
    except ImportError:  # it builds on a class that Numba does not promise to keep
        dispatcher.enable_caching()
    else:
        dispatcher._cache = KernelCache(dispatcher.py_func)


@cache
def _digest(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


@cache
def _numba() -> Any:
    import numba
    import numpy as np
    from numba.core import event

    class Announcer(event.Listener):
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("fusionmetrics."):
                _announce()

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
    # Once glibc has freed a block this big, it keeps smaller ones for reuse. Otherwise it gives
    # each tile's or image's memory back to the system, and faults it in again for the next.
    np.empty(30 * 2**20, np.uint8)
    return numba


@cache
def _announce() -> None:
    logging.getLogger("fusionmetrics").warning(
        "Compiling kernels for this machine. This takes some seconds, the first time only."
    )
