"""The manual's pages, their examples, and the parts that `make docs` makes from the code."""

import os
import re

from shared_files import REPOSITORY

PAGES = sorted(
    path.relative_to(REPOSITORY).as_posix()
    for pattern in ("*.md", "docs/**/*.md", "tests/speed/*.md")
    for path in REPOSITORY.glob(pattern)
)


def text_of(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")


def markdown(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    cells = [[" ".join(cell.replace("|", r"\|").split()) for cell in line] for line in lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def check_tables(page, tables):
    """Each table stands between `<!-- generated: NAME -->` and `<!-- end -->`."""
    current = text_of(page)
    for name, table in tables.items():
        start = f"<!-- generated: {name} -->\n"
        before, after = current.split(start)
        current = before + start + table + after[after.index("<!-- end -->") :]
    if os.environ.get("RENEW_DOCS"):
        (REPOSITORY / page).write_text(current, encoding="utf-8", newline="\n")
    assert text_of(page) == current, f"{page} is out of date: run `make docs`"


def blocks(page, *languages):
    """The (language, code) of the page's fenced blocks in these languages, in order."""
    return re.findall(rf"^ *```({'|'.join(languages)})\n(.*?)^ *```", text_of(page), re.M | re.S)


def files_of(page):
    """The text of each block that stands under `<!-- file: NAME -->`, by name."""
    return dict(re.findall(r"<!-- file: (\S+) -->\n```\w+\n(.*?)^```", text_of(page), re.M | re.S))
