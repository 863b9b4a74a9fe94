"""What is known about a metric, and about each way to compute it."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from fusionmetrics.citations import Citation

Direction = Literal["higher", "lower", "zero"]
#: What the fused image is set against. With "nothing", a metric looks at that image alone.
ComparesWith = Literal["sources", "truth", "nothing"]
#: What a metric becomes for a stack of more than two sources, and on whose word.
StackForm = Literal["unchanged", "authors", "published", "mean", "sum", "extension", "none"]

COMPARES_WITH: dict[ComparesWith, str] = {
    "sources": "the sources",
    "truth": "the ground truth",
    "nothing": "nothing",
}
STACK_FORMS: dict[StackForm, str] = {
    "unchanged": "unchanged",
    "authors": "as in the authors' program",
    "published": "as published",
    "mean": "plain mean",
    "sum": "plain sum",
    "extension": "our own extension",
    "none": "no form (NaN)",
}
ARROWS: dict[str, str] = {"higher": "↑", "lower": "↓", "zero": "→0"}
UNBOUNDED = (-math.inf, math.inf)
POSITIVE = (0, math.inf)
#: What `fusionmetrics.differentiable` has. It is listed here, so that asking loads no PyTorch.
DIFFERENTIABLE = (
    *("ag", "ag:central", "ag:central-mean", "ag:kumar"),
    *("ms_ssim", "ms_ssim:wang", "ms_ssim:truth"),
    *("qabf", "qabf:script", "qabf:vifb", "qabf:petrovic"),
    *("sf", "sf:unit", "sf:differences"),
    *("ssim", "ssim:sum", "ssim:cddfuse", "ssim:truth"),
    *("crr", "scd", "sd", "vif"),
)


@dataclass(eq=False)
class Metric:
    id: str
    label: str
    title: str
    direction: Direction
    citations: tuple[Citation, ...] = ()
    aliases: tuple[str, ...] = ()
    built_in: bool = True
    conventions: dict[str, "Convention"] = field(default_factory=dict, repr=False)
    function: Callable[..., Any] | None = None  # what users call, as `fm.qabf`
    quality_map: Callable[..., Any] | None = None

    @property
    def default(self) -> "Convention":
        return self.conventions[""]

    @property
    def variants(self) -> dict[str, "Convention"]:
        return {name: found for name, found in self.conventions.items() if name}

    @property
    def needs_sources(self) -> bool:
        return self.default.compares_with == "sources"


@dataclass(eq=False)
class Convention:
    """One way to compute a metric: its default, or a named variant."""

    metric: Metric
    variant: str
    compute: Callable[[Any], float]  # of a Fusion, or of the fused GreyImage alone
    range: tuple[float, float]
    min_size: int
    citations: tuple[Citation, ...] = ()  # besides the metric's
    #: Changes only when its numbers do. For a user's metric it is a hash of the function's code.
    revision: str = "1"
    compares_with: ComparesWith = "sources"
    stacks: StackForm = "none"
    symmetric: bool = True  # whether the sources may come in any order

    def __post_init__(self) -> None:
        if self.compares_with != "sources":
            self.stacks = "unchanged"

    def takes(self, source_count: int) -> bool:
        """Whether it has a form for this many sources. If not, it is NaN."""
        return source_count <= 2 or self.stacks != "none"

    @property
    def key(self) -> str:
        return f"{self.metric.id}:{self.variant}" if self.variant else self.metric.id

    @property
    def label(self) -> str:
        return f"{self.metric.label}:{self.variant}" if self.variant else self.metric.label

    @property
    def direction(self) -> Direction:
        return self.metric.direction

    @property
    def arrow(self) -> str:
        return ARROWS[self.direction]

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.compute) or "").split("\n\n")[0].split())

    @property
    def differentiable(self) -> bool:
        return self.key in DIFFERENTIABLE

    @property
    def plain_statement(self) -> str:
        """The file of the repository that states a built-in metric as its paper does."""
        folder = (
            "fusionmetrics/differentiable"
            if self.differentiable
            else "tests/reference/plain_metrics"
        )
        return f"{folder}/{self.compute.__module__.rpartition('.')[2]}.py"

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A built-in travels to a worker by name; a user's own must bring its code.
        from fusionmetrics.catalogue import convention

        if self.metric.built_in:
            return convention, (self.key,)
        return super().__reduce_ex__(protocol)
