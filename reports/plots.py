"""A figure of a report, before and after it is drawn. This imports no Matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """A figure that is yet to be drawn."""

    name: str
    #: A short heading. The whole caption comes with the figure.
    caption: str
    draw: Callable[[], "Figure"]
    metric: str | None = None
    #: Drawn from the scores and times alone, so it is up to date while they are the same.
    from_scores: bool = True


class Drawn(NamedTuple):
    png: bytes
    caption: str
    #: The path of its PDF in the report's folder, if that was written.
    pdf: str | None = None
