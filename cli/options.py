"""Arguments and options that several verbs share, and their parsing."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import ReadOptions

SourceA = Annotated[
    Path, typer.Argument(metavar="A", help="Infrared, CT, PET or SPECT: a file, volume or folder.")
]
SourceB = Annotated[Path, typer.Argument(metavar="B", help="Visible or MRI, likewise.")]
Fused = Annotated[Path, typer.Argument(metavar="FUSED", help="The fused result, likewise.")]
Metrics = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="Such as en,ag:central, or all. See `list metrics`."),
]
Profile = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A named set of metrics and rules. See `list profiles`."),
]
Split = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Such as train or all. The default is test, if it exists."),
]
TaskName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The kind of fusion: infrared-visible, medical, multi-focus or multi-exposure.",
    ),
]
TrustResults = Annotated[
    bool,
    typer.Option("--trust-results", help="Go on though the results do not look like the sources."),
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Worker processes. [default: every core]")
]
DataRangeText = Annotated[
    list[str] | None,
    typer.Option(
        "--data-range",
        metavar="[ROLE=]RANGE",
        help="MAX or LOW,HIGH of every image that is not 8-bit, such as 4095 or -1,1. "
        "Repeat it with a=, b=, c=, fused= or truth= to give one for each.",
    ),
]
WindowText = Annotated[
    list[str] | None,
    typer.Option(
        "--window",
        metavar="[ROLE=]CENTRE,WIDTH",
        help="The window of medical data, such as 40,400, in place of the file's own. "
        "Repeat it with a=, b= or fused= to give one for each.",
    ),
]
Fit = Annotated[
    str | None,
    typer.Option(metavar="crop|resize", help="What to do where sizes differ, instead of refusing."),
]
MaxPixels = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Raise the limit of 100000000 pixels for one image."),
]

_BEFORE_A_ROLE = re.compile(r"[,;\s]+(?=\w+=)")


def read_options(
    data_range: list[str] | None,
    window: list[str] | None,
    fit: str | None,
    max_pixels: int | None,
    sources: int = 2,
) -> "ReadOptions":
    """The four options that say how files are read, as typed."""
    from fusionmetrics.benchmark.pairing import ReadOptions
    from fusionmetrics.images import MAX_PIXELS
    from fusionmetrics.images.roles import image_roles

    roles = image_roles(sources)
    return ReadOptions(
        _by_role(data_range, "--data-range", "4095, -1,1 or fused=1", _range, roles),
        _by_role(window, "--window", "40,400 or a=40,400", _window, roles),
        fit,
        max_pixels or MAX_PIXELS,
    )


def _by_role(
    texts: list[str] | None, option: str, examples: str, parse: Any, in_order: list[str]
) -> Any:
    """One value for all images, or a mapping. Repeated without roles, they go `in_order`."""
    if not texts:
        return None
    parts = [part.rpartition("=") for text in texts for part in _BEFORE_A_ROLE.split(text)]
    roles = [role.strip().lower() for role, _, _ in parts]
    try:
        values = [parse(value) for _, _, value in parts]
        if roles == [""]:
            return values[0]
        if not any(roles):
            return dict(zip(in_order[: len(values)], values, strict=True))
    except ValueError:
        raise InputError(
            f"Cannot read {option} {' '.join(texts)}. Write it like {examples}."
        ) from None
    if not all(roles) or len(set(roles)) < len(roles):
        raise InputError(f"Give {option} once for all images, or once with each of a=, b=, fused=.")
    return dict(zip(roles, values, strict=True))


def _range(text: str) -> Any:
    """4095, 0,4095 or 0:4095; or a list with one for each image, such as 4095,255,-1:1."""
    items = [tuple(map(float, re.split(r":|\.\.", item))) for item in text.split(",")]
    ranges = [item[0] if len(item) == 1 else item for item in items]
    return ranges[0] if len(ranges) == 1 else tuple(ranges)


def _window(text: str) -> tuple[float, float]:
    centre, width = map(float, text.split(","))
    return centre, width
