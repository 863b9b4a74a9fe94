"""How a method is written on the command line: `Label=method[option=value,...]`."""

import re
from typing import NamedTuple

from fusionmetrics.errors import InputError

# A comma parts two options only where a name follows, so that a value may hold one.
_BETWEEN_OPTIONS = re.compile(r",(?=\s*[\w-]+\s*=)")


class Spec(NamedTuple):
    """The three parts of a method as it was typed."""

    label: str | None
    method: str
    options: dict[str, str]

    @property
    def file_and_function(self) -> tuple[str, str] | None:
        """The parts of `file.py:function`, if that is how the method is named."""
        if self.method.lower().endswith(".py"):
            raise InputError(f"Name the function in {self.method} too, as {self.method}:function.")
        if self.method.lower().endswith((".pt", ".pth", ".ckpt", ".safetensors", ".onnx")):
            raise InputError(
                f"{self.method} holds weights, but no code. Load it in a Python file, and name "
                "your function or model there, as in file.py:model."
            )
        file, _, function = self.method.rpartition(":")
        return (file, function) if file.lower().endswith(".py") else None


def split_specs(text: str) -> list[str]:
    """Split a list of methods at the commas that stand outside square brackets."""
    return [spec.strip() for spec in re.findall(r"(?:\[[^\[\]]*\]|[^,])+", text) if spec.strip()]


def parse_spec(text: str) -> Spec:
    """Take one method's text apart. The label may hold any character."""
    text = text.strip()
    head, options = text, ""
    if text.endswith("]") and (start := _opening_bracket(text)) > 0:
        head, options = text[:start], text[start + 1 : -1]
    label, equals, method = (part.strip() for part in head.rpartition("="))
    if not method or (equals and not label) or re.fullmatch(r"[^=]+\[\w+=[^=\]]*", text):
        raise _unreadable(text)
    parsed: dict[str, str] = {}
    for option in filter(str.strip, _BETWEEN_OPTIONS.split(options)):
        name, equals, value = (part.strip() for part in option.partition("="))
        name = name.replace("-", "_")
        if not equals or name in parsed:
            raise _unreadable(text)
        parsed[name] = value
    return Spec(label or None, method, parsed)


def _opening_bracket(text: str) -> int:
    depth = 0
    for index in reversed(range(len(text))):
        depth += {"]": 1, "[": -1}.get(text[index], 0)
        if depth == 0:
            return index
    return -1


def _unreadable(text: str) -> InputError:
    return InputError(
        f"Cannot read the method {text!r}. Write it as adf, dwt[levels=3,rule=max], "
        "Label=dwt or file.py:function, with each option once."
    )
