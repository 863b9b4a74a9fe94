"""Asking glibc to reuse freed memory.

By default it returns each large block to the system, and the next image or layer faults it in
again.
"""

import ctypes
import platform
from functools import cache
from itertools import product

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


@cache
def keep_freed_memory() -> None:
    """Keep blocks of up to 1 GB. It affects the whole process, so only our own may ask."""
    if platform.libc_ver()[0] == "glibc":
        # Older versions refuse the larger size for mmap, and keep the smaller.
        for parameter, size in product((_TRIM_THRESHOLD, _MMAP_THRESHOLD), (1 << 25, 1 << 30)):
            ctypes.CDLL(None).mallopt(parameter, size)
