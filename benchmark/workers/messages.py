"""What a run and its workers tell each other. A step is the work for one row on one pair."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import ImageRef
    from fusionmetrics.methods import Choice


@dataclass(frozen=True)
class Job:
    """What the tasks of one set of workers share. A worker serves one job, and ends with it.

    Users' code stays pickled until a step needs it, so that it runs only in a worker.
    """

    #: By label. The one method of an isolated job is under "".
    methods: dict[str, bytes] = field(repr=False)
    profile: bytes = field(default=b"", repr=False)
    jpeg: int | None = None
    timeout: float | None = None
    #: Of the built-in methods, which a worker on another machine takes from its own installation.
    digests: dict[str, str] = field(default_factory=dict)
    #: Whether it is one user's method or one network, which has its workers to itself.
    isolated: bool = False
    id: str = field(default_factory=lambda: uuid4().hex)


class Input(NamedTuple):
    """One of the user's images, and the hash that it had when the run began, if one was taken."""

    image: "ImageRef"
    digest: str = ""


class Step(NamedTuple):
    """The image comes from `result`, or from `png`, or else from the row's method."""

    label: str
    #: Those to compute.
    metrics: tuple[str, ...] = ()
    result: Input | None = None
    png: bytes | None = None
    #: Whether to send the image back.
    send: bool = True
    #: Whether the method's time is wanted, which may cost a call to warm it up.
    timed: bool = True
    #: Whether to count the method's multiply-accumulates, which costs another call.
    counted: bool = False
    #: A control may equal a source, which is then worth no note.
    control: bool = False


@dataclass(frozen=True)
class Task:
    """The steps on one pair, which share the work on its sources."""

    pair: str
    #: With none, the pair is the one that `probe.py` draws.
    sources: tuple[Input, ...]
    steps: list[Step]
    truth: Input | None = None


class Describe(NamedTuple):
    """Asks for the `Description` of the job's one method, or a `Failed` if it does not load."""


class Description(NamedTuple):
    label: str
    #: `Choice.describe` and `Choice.digest`.
    record: dict[str, Any]
    digest: str


def description_of(choice: "Choice") -> Description:
    return Description(choice.label, choice.describe(), choice.digest())


class Calling(NamedTuple):
    """The timeout runs from this message until the next."""


class Devices(NamedTuple):
    """Sent after a method's first call."""

    #: The values of CUDA_VISIBLE_DEVICES for further workers, or None if it uses no GPU.
    free_gpus: list[str] | None


class Making(NamedTuple):
    """What is known of how an image was made."""

    notes: list[str]
    seconds: float | None = None
    device: str = ""
    #: Of the PyTorch models that the method called.
    parameters: int | None = None
    macs: int | None = None
    date: str = ""
    hardware: str = ""


class Fused(NamedTuple):
    pair: str
    label: str
    png: bytes
    making: Making
    #: The hash of each of the user's files that the method has imported so far.
    imported: dict[str, str]


class Scored(NamedTuple):
    pair: str
    label: str
    #: For each metric its value, and the reason where that is undefined.
    values: dict[str, tuple[float, str]]
    notes: list[str]


class Failed(NamedTuple):
    pair: str
    label: str
    reason: str
    #: The fault lies in one of the user's files, not in a method or metric.
    bad_input: bool = False


#: Each step ends in `Scored` or `Failed`, in the task's order.
Outcome = Fused | Scored | Failed
