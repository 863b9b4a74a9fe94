"""What a method does inside its worker: which files it imports, and which device it takes."""

import os
import platform
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from fusionmetrics._support.hashes import file_hash
from fusionmetrics._support.user_code import is_users


def watch_imports() -> dict[str, str]:
    """From now on, put the hash of each user's file into the result, at the moment that it runs.

    This lasts as long as the process, so it is for workers alone.
    """
    imported: dict[str, str] = {}

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            file = getattr(arguments[0], "co_filename", None)
        elif event == "import":  # It has a file only for a compiled module.
            file = arguments[1]
        else:
            return
        if isinstance(file, str) and not file.startswith("<") and is_users(file):
            with suppress(OSError):
                imported.setdefault(str(Path(file).absolute()), file_hash(Path(file)))

    sys.addaudithook(note)
    return imported


def gpus_in_use() -> list[int]:
    torch = sys.modules.get("torch")
    if not (torch and torch.cuda.is_initialized()):
        return []
    return [n for n in range(torch.cuda.device_count()) if torch.cuda.max_memory_allocated(n)]


def free_gpus() -> list[str] | None:
    """The GPUs on which further workers may run the method, or None if it uses no GPU."""
    if not (used := gpus_in_use()):
        return [] if _uses_apple_gpu() else None
    if used != [0]:  # The method chooses its GPUs itself.
        return []
    count = sys.modules["torch"].cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return (visible.split(",") if visible else list(map(str, range(count))))[1:count]


def device_name() -> str:
    if used := gpus_in_use():
        return ", ".join(dict.fromkeys(map(sys.modules["torch"].cuda.get_device_name, used)))
    return "mps" if _uses_apple_gpu() else "cpu"


def hardware() -> str:
    """The processor, and the GPU if this process uses one. It holds no name of the machine."""
    device = device_name()
    return _processor() if device == "cpu" else f"{_processor()} with {device}"


@cache
def _processor() -> str:
    # On Linux, `platform` knows only the architecture.
    with suppress(OSError):
        if named := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text("utf-8")):
            return named[1].strip()
    return platform.processor() or platform.machine()


def synchronise() -> None:
    """Wait for the GPU, since a call returns before its work there is done."""
    for number in gpus_in_use():
        sys.modules["torch"].cuda.synchronize(number)
    if _uses_apple_gpu():
        sys.modules["torch"].mps.synchronize()


def _uses_apple_gpu() -> bool:
    torch = sys.modules.get("torch")
    return bool(
        torch and torch.backends.mps.is_available() and torch.mps.current_allocated_memory()
    )
