"""Keep a spreadsheet from running a name as a formula."""

import re

_FORMULA = re.compile(r"'*([\t\r]|\s*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-(inf|\d+\.?\d*(e[+-]?\d+)?)")


def spreadsheet_text(name: str) -> str:
    """Put an apostrophe before a name that starts like a formula, such as `=1+1`."""
    return "'" + name if _FORMULA.match(name) and not _NEGATIVE_NUMBER.fullmatch(name) else name


def from_spreadsheet_text(cell: str) -> str:
    """Undo `spreadsheet_text`."""
    return cell[1:] if spreadsheet_text(cell[1:]) == cell else cell
