"""What a run and its workers tell each other. A cell is one method on one pair."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from uuid import uuid4

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import ImageRef


@dataclass(frozen=True)
class Job:
    """What all tasks of a run share.

    Users' code stays pickled until a cell needs it, so that it never runs outside a worker and
    a method that does not load costs only its own cells.
    """

    methods: dict[str, bytes] = field(repr=False)
    #: Of the methods that workers on other machines take from their own installation.
    fingerprints: dict[str, str]
    profile: bytes = field(repr=False)
    jpeg: int | None
    timeout: float | None
    id: str = field(default_factory=lambda: uuid4().hex)


class Input(NamedTuple):
    """One of the user's images, and the hash that it had when the run began."""

    image: "ImageRef"
    digest: str


class Cell(NamedTuple):
    label: str
    #: Those that it still lacks.
    metrics: tuple[str, ...]
    #: A user's result file, where there is no method to call.
    result: Input | None = None
    #: Whether the run folder has its image, and that image's PNG if it is to be scored.
    stored: bool = False
    png: bytes | None = None


@dataclass(frozen=True)
class Task:
    """Cells of one pair, which share the work on its sources."""

    pair: str
    a: Input
    b: Input
    cells: list[Cell]


class Calling(NamedTuple):
    """The timeout runs from this message until the next."""


class Fused(NamedTuple):
    pair: str
    label: str
    png: bytes
    seconds: float | None
    notes: list[str]


class Scored(NamedTuple):
    pair: str
    label: str
    #: For each metric its value, and the reason where that is undefined.
    values: dict[str, tuple[float, str]]


class Failed(NamedTuple):
    pair: str
    label: str
    reason: str
    #: The fault lies in one of the user's files, not in a method or metric.
    bad_input: bool = False


#: Each cell ends in `Scored` or `Failed`, in the task's order.
Outcome = Fused | Scored | Failed
