"""Any text as LaTeX that pdfLaTeX compiles, with no further package."""

import re
import unicodedata
from functools import cache
from itertools import groupby

from fusionmetrics.tables.model import one_line

_MATHS = {
    "↑": r"\uparrow", "↓": r"\downarrow", "→": r"\rightarrow", "±": r"\pm", "×": r"\times",
    "−": "-", "∞": r"\infty", "†": r"\dagger", "‡": r"\ddagger", "§": r"\mathsection",
    "¶": r"\mathparagraph", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "·": r"\cdot",
    "²": "^2", "°": r"^\circ", "$": r"\$", "<": "<", ">": ">", "Δ": r"\Delta", "Ω": r"\Omega",
    "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta", "ε": r"\epsilon",
    "θ": r"\theta", "λ": r"\lambda", "μ": r"\mu", "ρ": r"\rho", "σ": r"\sigma", "τ": r"\tau",
    "χ": r"\chi", "ω": r"\omega",
}  # fmt: skip
_ESCAPES = (
    {char: f"${maths}$" for char, maths in _MATHS.items()}
    | {char: "\\" + char for char in "#%&_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # or they would join the \\ before them
    | {"\\": r"\textbackslash{}", "|": r"\textbar{}", "~": r"\textasciitilde{}"}
    | {"^": r"\textasciicircum{}", '"': r"\texttt{\char34}", "`": r"\`{}", "…": r"\dots{}"}
    | {"–": "--{}", "—": "---{}", "‘": "`", "’": "'", "“": "``", "”": "''", "\xa0": "~"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
                    "`'^~=u.\"rHvc", strict=True))  # fmt: skip
_LIGATURES = "-',"  # doubled, these would print as a dash or a quotation mark

_OTHER_SCRIPTS = [
    r"% pdfLaTeX has no font for some names, and prints their code points; XeLaTeX prints them.",
    r"\providecommand{\unicodetext}[2]{\ifdefined\Umathchar#1\else\texttt{[#2]}\fi}",
]


def escape(text: str) -> str:
    """Make `text` print as it is."""
    text = unicodedata.normalize("NFC", one_line(text))
    pieces = []
    for known, run in groupby(text, lambda char: _character(char) is not None):
        chars = "".join(run)
        if known:
            pieces += [
                f"{_character(char)}{'{}' * (char in _LIGATURES and chars[i + 1 : i + 2] == char)}"
                for i, char in enumerate(chars)
            ]
        else:
            codes = " ".join(f"U+{ord(char):04X}" for char in chars)
            pieces.append(rf"\unicodetext{{{chars}}}{{{codes}}}")
    return "".join(pieces)


@cache
def _character(char: str) -> str | None:
    if char in _ESCAPES or char.isascii():
        return _ESCAPES.get(char, char)
    letter, *accents = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    return None


def comment(text: str) -> str:
    return f"% {one_line(text)}"


def cite(*keys: str) -> str:
    """A citation to follow a word, or nothing if there is no key."""
    return rf"~\cite{{{','.join(dict.fromkeys(keys))}}}" if any(keys) else ""


def label(name: str) -> str:
    r"""A `\label`, in which each character that could break it is spelt as a number."""
    safe = re.sub(r"[^A-Za-z0-9:_.-]", lambda char: f"{ord(char[0]):X}", re.sub("[/ ]", "-", name))
    return rf"\label{{{safe}}}"


def source(lines: list[str]) -> str:
    """The text of a file that holds these lines, after what `escape` may need defined."""
    definitions = _OTHER_SCRIPTS if any(r"\unicodetext" in line for line in lines) else []
    return "\n".join([*definitions, *lines]) + "\n"
