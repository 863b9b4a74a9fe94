"""File names for labels and pair ids, which may hold any character."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from fusionmetrics._support.hashes import digest

# What some file system refuses or reads as a path, and "~", which marks a changed name.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f\ud800-\udfff<>:"/\\|?*~]|^[. ]|[. ]\Z')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(?=\.|\Z)", re.IGNORECASE)
_MAX_BYTES = 120


def file_names(names: Collection[str]) -> dict[str, str]:
    """Each name as it is where that is safe on every system, else tidied and followed by a hash.

    No two results are equal, even where the file system ignores case or accents' encoding.
    """
    uses = Counter(map(_folded, names))
    result = {}
    for name in names:
        tidy = _tidy(name)
        usable = tidy == name and uses[_folded(name)] == 1
        result[name] = name if usable else f"{tidy}~{digest(name)[:12]}"
    return result


def _tidy(name: str) -> str:
    name = _UNSAFE.sub("_", name) or "_"
    if _WINDOWS_DEVICE.match(name):
        name = f"_{name}"
    return name.encode()[:_MAX_BYTES].decode(errors="ignore")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKD", name).casefold()
