"""The manual's examples and links.

The `python` and `sh` blocks of a page run as written, in order, in one process. A block under
`<!-- file: NAME -->` is saved as that file. `console` blocks are in test_long_examples.py.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module

import pytest
from pages import PAGES, blocks, check_tables, files_of, text_of
from shared_files import REPOSITORY

from fusionmetrics.benchmark.datasets import open_dataset
from fusionmetrics.images import write_image
from fusionmetrics.methods import fuse

COMMAND = """
try:
    __import__("fusionmetrics.cli").cli.main({!r})
except SystemExit as stop:
    assert not stop.code, stop.code
"""
WITH_DOCTESTS = [
    ".".join(("fusionmetrics", *path.relative_to(REPOSITORY).with_suffix("").parts)).replace(
        "fusionmetrics.fusionmetrics", "fusionmetrics"
    )
    for folder in ("fusionmetrics", "methods", "benchmark", "reports", "cli")
    for path in sorted((REPOSITORY / folder).rglob("*.py"))
    # The metrics' own tests run theirs.
    if ">>> " in path.read_text(encoding="utf-8") and path.parent.name != "metrics"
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
    return folder


def as_python(commands):
    """Only our own commands are allowed, since a reader may have any shell."""
    lines = [shlex.split(line) for line in commands.splitlines()]
    assert all(words[0] == "fusionmetrics" for words in lines)
    return "".join(COMMAND.format(words[1:]) for words in lines)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python", "sh")])
def test_the_examples_run(page, users_files, tmp_path):
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True)
    files = files_of(page)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    steps = [
        code if language == "python" else as_python(code)
        for language, code in blocks(page, "python", "sh")
        if code not in files.values()
    ]
    command = sys.executable, "-X", "utf8", "-c", "\n".join(steps)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    if page == "docs/tutorial.md":
        table = (tmp_path / "runs/tutorial/leaderboard.md").read_text(encoding="utf-8")
        check_tables(page, {"leaderboard": table + "\n"})


def prose_of(path):
    return re.sub(r"```.*?```", "", path.read_text(encoding="utf-8"), flags=re.S)


def anchors_of(path):
    """As GitHub names the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    here = REPOSITORY / page
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(here)):
        target = here.parent / name if name else here
        assert target.exists(), name
        assert not anchor or anchor in anchors_of(target), f"{name}#{anchor}"


def test_the_index_names_every_page():
    index = text_of("docs/README.md")
    pages = [page.removeprefix("docs/") for page in PAGES if re.match("docs/(?!results/)", page)]
    assert [page for page in pages if f"]({page})" not in index] == ["README.md"]


@pytest.mark.parametrize("module", WITH_DOCTESTS)
def test_docstring_examples(module, monkeypatch):
    from fusionmetrics import catalogue

    monkeypatch.setattr(catalogue, "_metrics", catalogue.metrics())  # one example registers
    failed, attempted = doctest.testmod(import_module(module))
    assert (failed, attempted > 0) == (0, True)
