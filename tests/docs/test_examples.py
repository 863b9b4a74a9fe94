"""Every example in the manual.

`python` and `sh` blocks run as written. `console` blocks are in test_long_examples.py.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from pages import PAGES, blocks
from shared_files import REPOSITORY

from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.images import write_image
from fusionmetrics.methods import fuse

SHELL = "import subprocess; subprocess.run(['bash', '-euo', 'pipefail', '-c', {!r}], check=True)"
WITH_DOCTESTS = [
    ".".join(("fusionmetrics", *path.relative_to(REPOSITORY).with_suffix("").parts)).replace(
        "fusionmetrics.fusionmetrics", "fusionmetrics"
    )
    for folder in ("fusionmetrics", "methods", "benchmark", "reports", "cli")
    for path in sorted((REPOSITORY / folder).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    """The files that the examples speak of."""
    folder = tmp_path_factory.mktemp("user")
    for pair in open_dataset("demo").pairs[:3]:
        a, b = pair.a.read().pixels, pair.b.read().pixels
        images = {"ir": a, "vis": b, "fused": fuse("dwt", a, b)}
        homes = "my-data/ir", "my-data/vi", "my-results"
        for (name, pixels), home in zip(images.items(), homes, strict=True):
            write_image(folder / f"{name}.png", pixels)
            write_image(folder / home / f"{pair.id}.png", pixels)
    (folder / "mine.py").write_text("def blend(a, b):\n    return 0.6 * a + 0.4 * b\n")
    return folder


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python", "sh")])
def test_the_examples_run(page, users_files, tmp_path):
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    steps = [
        code if kind == "python" else SHELL.format(code)
        for kind, code in blocks(page, "python", "sh")
    ]
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(steps)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = (REPOSITORY / page).read_text(encoding="utf-8")
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", re.sub(r"```.*?```", "", text, flags=re.S))
    assert [t for t in targets if not ((REPOSITORY / page).parent / t).exists()] == []


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples(module, monkeypatch):
    from fusionmetrics import catalogue

    monkeypatch.setattr(catalogue, "_metrics", catalogue.metrics())  # one example registers
    failed, attempted = doctest.testmod(import_module(module))
    assert (failed, attempted > 0) == (0, True)
