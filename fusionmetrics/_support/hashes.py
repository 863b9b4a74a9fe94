"""The hashes by which stored work is found again."""

import hashlib
import json
from pathlib import Path


def digest(*parts: object) -> str:
    """A hash of values that JSON can hold."""
    return content_digest(json.dumps(parts).encode())


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def file_hash(file: Path) -> str:
    """The sha256 of a file's content."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
