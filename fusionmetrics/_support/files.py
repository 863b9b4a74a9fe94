"""Writing a file so that no reader ever finds half of it."""

import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """A reader finds the old file or the whole new one, whenever the writer is stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
