"""The hashes by which stored work is found again."""

import hashlib
import json


def digest(*parts: object) -> str:
    """A hash of values that JSON can hold."""
    return content_digest(json.dumps(parts).encode())


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
