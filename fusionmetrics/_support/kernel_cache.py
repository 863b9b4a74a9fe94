"""Numba's disk cache, made quick to read and safe for many workers to write."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # The base class first imports all that compiling needs: over a third of the time that a
        # new process takes to give one metric.
        try:
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except (AttributeError, OSError):  # a newer Numba, or a file that Windows has locked
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        from filelock import FileLock

        # Two writers could file different signatures under one number. A full disk is no error.
        with suppress(OSError), FileLock(Path(self.cache_path) / "kernels.lock"):
            super().save_overload(sig, data)
