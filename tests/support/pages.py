"""Tables in the manual that are made from the code. `make docs` renews them."""

import os
import re

from shared_files import REPOSITORY

PAGES = sorted(
    str(path.relative_to(REPOSITORY))
    for path in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]
)


def markdown(columns, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


def check_tables(page, tables):
    """Each table stands between `<!-- generated: NAME -->` and `<!-- end -->`."""
    path = REPOSITORY / page
    current = path.read_text(encoding="utf-8")
    for name, table in tables.items():
        start = f"<!-- generated: {name} -->\n"
        before, after = current.split(start)
        current = before + start + table + after[after.index("<!-- end -->") :]
    if os.environ.get("RENEW_DOCS"):
        path.write_text(current, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == current, f"{page} is out of date: run `make docs`"


def blocks(page, *languages):
    """The (language, code) of the page's fenced blocks in these languages, in order."""
    text = (REPOSITORY / page).read_text(encoding="utf-8")
    return re.findall(
        rf"^ *```({'|'.join(languages)})\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL
    )
