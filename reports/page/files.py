"""What the page loads: inside the page if it is little, else beside it. files.js is the reader."""

import threading
from base64 import b64encode
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from fusionmetrics._support.progress import progress
from fusionmetrics._support.threads import thread_map
from fusionmetrics._support.written_files import WrittenFiles

IMAGES = "report.images"
DATA = "report.data"

_MEDIA_TYPES = {".png": "image/png", ".pdf": "application/pdf", ".csv": "text/csv"}


class LazyFile(NamedTuple):
    #: Gives None if the content can no longer be had.
    read: Callable[[], bytes | None]
    #: Stands for what it is made from.
    key: str


def write_lacking(files: WrittenFiles, wanted: Mapping[str, LazyFile]) -> None:
    """A file that can no longer be made stays as an earlier report wrote it."""
    lacking = [name for name, file in wanted.items() if not files.is_current(name, file.key)]
    one_writer = threading.Lock()

    def write(name: str) -> None:
        if content := wanted[name].read():
            with one_writer:
                files.write(name, content, wanted[name].key)
        advance()

    with progress("Copying images", len(lacking)) as advance:
        thread_map(write, lacking)


def read_all(wanted: Mapping[str, LazyFile]) -> dict[str, bytes]:
    contents = thread_map(lambda file: file.read(), wanted.values())
    return {name: content for name, content in zip(wanted, contents, strict=True) if content}


def delivery(name: str, content: Any) -> str:
    """The script that hands JSON values to the page."""
    return f"deliver({htmlsafe_json_dumps([name, content], separators=(',', ':'))[1:-1]})"


def data_address(name: str, content: bytes) -> str:
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix, "text/plain")
    return f"data:{media_type};base64,{b64encode(content).decode()}"
