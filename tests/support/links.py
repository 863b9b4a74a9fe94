"""Symbolic links, which Windows does not let every user make."""

import pytest

_PRIVILEGE_NOT_HELD = 1314


def link(path, target):
    try:
        path.symlink_to(target)
    except OSError as error:
        if getattr(error, "winerror", None) == _PRIVILEGE_NOT_HELD:
            pytest.skip("needs symbolic links (Windows: turn on Developer Mode)")
        raise
