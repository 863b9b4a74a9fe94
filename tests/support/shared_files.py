"""Reference data that may not be committed lies in `shared/`, beside the checkout."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"


def needs(*paths):
    """Skip a test unless these files or folders of `shared/` are there.

    With REQUIRE_SHARED=1 nothing is skipped, so a wrong path here cannot hide a test.
    """
    missing = [f"../shared/{path}" for path in paths if not (SHARED / path).exists()]
    return pytest.mark.skipif(
        bool(missing) and os.environ.get("REQUIRE_SHARED") != "1",
        reason=f"needs {', '.join(missing)}",
    )


needs_shared = needs("reference")
