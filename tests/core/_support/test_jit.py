import os
import subprocess
import sys

import pytest

INNER = """
from fusionmetrics._support.jit import kernel

@kernel(inline=True)
def step(x):
    return x + {}
"""
OUTER = """
from fusionmetrics._support.jit import kernel
from inner import step
from settings import GAIN

@kernel
def twice(x):
    return GAIN * step(step(x))
"""


@pytest.fixture
def call(tmp_path):
    """Call the kernel in a new process: its value, and whether it came from the cache."""
    (tmp_path / "inner.py").write_text(INNER.format(1))
    (tmp_path / "settings.py").write_text("GAIN = 1")
    (tmp_path / "outer.py").write_text(OUTER)
    variables = {name: v for name, v in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    variables["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    program = "from outer import twice; print(twice(0), bool(twice.dispatcher.stats.cache_hits))"
    command = [sys.executable, "-B", "-c", program]
    return lambda: subprocess.check_output(command, cwd=tmp_path, env=variables, text=True).split()


def test_a_change_to_a_called_kernel_or_an_imported_constant_is_noticed(call, tmp_path):
    assert [call(), call()] == [["2", "False"], ["2", "True"]]
    (tmp_path / "inner.py").write_text(INNER.format(5))
    assert call() == ["10", "False"]
    (tmp_path / "settings.py").write_text("GAIN = 3")
    assert call() == ["30", "False"]


def test_a_numba_without_its_private_cache_class_still_caches(call, tmp_path):
    # Numba's own modules take the class first.
    without = "from numba.core import caching, ccallback\ndel caching.FunctionCache\nGAIN = 1"
    (tmp_path / "settings.py").write_text(without)
    assert [call(), call()] == [["2", "False"], ["2", "True"]]


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder")
def test_an_unwritable_install_is_cached_in_the_users_folder(call, tmp_path):
    (tmp_path / "__pycache__").touch()  # unlike permissions, this stops root too
    assert [call(), call()] == [["2", "False"], ["2", "True"]]
    assert list((tmp_path / "cache").rglob("*.nbc"))


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's cache folder")
def test_a_kernel_runs_where_nothing_can_be_written(call, tmp_path):
    (tmp_path / "__pycache__").touch()
    (tmp_path / "cache").touch()
    assert call() == ["2", "False"]
