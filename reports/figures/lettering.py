"""Users' names in figures: in a font that has their script, and short enough to fit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from fusionmetrics.tables.model import one_line

# Matplotlib ships both. The first matches the Times of most journals, and is embedded in a PDF
# in a quarter of the time of the second.
OWN_FAMILIES = ("STIXGeneral", "DejaVu Sans")
FONT_SIZE = 8.0


def families(texts: Iterable[str]) -> list[str]:
    """Our fonts, then installed ones for the characters that they lack."""
    needed = {_family_with(char) for char in set("".join(texts))}
    return [*OWN_FAMILIES, *sorted(f for f in needed if f and f not in OWN_FAMILIES)]


def printable(text: str) -> str:
    """On one line, with the code point of any character that no installed font has."""
    return "".join(
        char if _family_with(char) else f"[U+{ord(char):04X}]" for char in one_line(text)
    )


def fitted(name: str, inches: float) -> str:
    """A printable name, cut in the middle if it is wider than `inches`."""
    name = one_line(name)
    text, keep = printable(name), min(len(name), 200)
    while text_width(text) > inches and keep > 1:
        keep -= 1
        # Cut first, so that a code point is shown whole or not at all.
        text = printable(f"{name[: keep - keep // 2]}…{name[len(name) - keep // 2 :]}")
    return text


def fitted_apart(names: Iterable[str], inches: float) -> dict[str, str]:
    """Each name `fitted`, so that no two look alike: those that would, show where they differ."""
    short = {name: fitted(name, inches) for name in names}
    for alike in _alike(short):
        start = _shared_length(alike)
        for name in alike:
            # From the start of the word in which they differ, if there is room for it.
            word = len(re.sub(r"[^\W_]{0,6}$", "", name[:start]))
            tail = _shared_length([other[start:][::-1] for other in alike])
            middle = name[word : len(name) - tail] + "…" * bool(tail)
            choices = [f"{name[:keep]}…{middle}" for keep in range(min(word, 40), -1, -1)]
            fitting = (text for text in map(printable, choices) if text_width(text) <= inches)
            short[name] = next(fitting, None) or fitted(choices[-1], inches)
    while clashes := _alike(short):
        for number, name in enumerate(short, start=1):
            if any(name in alike for alike in clashes):
                short[name] = f"{fitted(name, inches - text_width(f' #{number}'))} #{number}"
    return short


def _shared_length(texts: list[str]) -> int:
    """Of the start that they all have."""
    differs = (len(set(chars)) > 1 for chars in zip(*texts, strict=False))
    return [*differs, True].index(True)


def _alike(short: dict[str, str]) -> list[list[str]]:
    names = defaultdict(list)
    for name, text in short.items():
        names[text].append(name)
    return [alike for alike in names.values() if len(alike) > 1]


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """In inches."""
    return sum(map(_advance, text)) * size / 72


@cache
def _advance(char: str) -> float:
    font = FontProperties(family=[_family_with(char) or OWN_FAMILIES[0]], size=1)
    twice, once = (
        text_to_path.get_text_width_height_descent(char * n, font, ismath=False)[0] for n in (2, 1)
    )
    return twice - once


@cache
def _family_with(char: str) -> str | None:
    for family in OWN_FAMILIES:
        if get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(char)):
            return family
    plain = [font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400]
    for font in sorted(
        plain, key=lambda font: ("Sans" not in font.name, len(font.name), font.name)
    ):
        if "Last Resort" in font.name:
            continue
        try:
            if get_font(font.fname).get_char_index(ord(char)):
                return font.name
        except (OSError, RuntimeError):  # uninstalled since Matplotlib listed it, or unreadable
            continue
    return None
