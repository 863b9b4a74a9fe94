"""Every metric and variant, as declared beside its code."""

import inspect
import math
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Literal

from fusionmetrics._support.names import look_up
from fusionmetrics.citations import Citation, bibliography
from fusionmetrics.errors import InputError

Direction = Literal["higher", "lower", "zero"]
ARROWS: dict[str, str] = {"higher": "↑", "lower": "↓", "zero": "→0"}
UNBOUNDED = (-math.inf, math.inf)
POSITIVE = (0, math.inf)

_metrics: dict[str, "Metric"] = {}


@dataclass(eq=False)
class Metric:
    id: str
    label: str
    title: str
    direction: Direction
    citation: Citation | None = None
    aliases: tuple[str, ...] = ()
    needs_sources: bool = True
    symmetric: bool = True
    built_in: bool = True
    conventions: dict[str, "Convention"] = field(default_factory=dict, repr=False)
    function: Callable[..., Any] | None = None  # what users call, as `fm.qabf`
    local: Callable[..., Any] | None = None  # gives the quality map

    @property
    def default(self) -> "Convention":
        return self.conventions[""]

    @property
    def variants(self) -> dict[str, "Convention"]:
        return {name: found for name, found in self.conventions.items() if name}


@dataclass(eq=False)
class Convention:
    """One way to compute a metric: its default, or a named variant."""

    metric: Metric
    variant: str
    compute: Callable[[Any], float]  # of a Triple, or of the fused GreyImage if it needs no sources
    range: tuple[float, float]
    min_size: int
    citation: Citation | None = None
    #: Changes only when its numbers do. For a user's metric it is a hash of the function's code.
    revision: str = "1"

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

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A built-in travels to a worker by name; a user's own must bring its code.
        return (
            (convention, (self.key,)) if self.metric.built_in else super().__reduce_ex__(protocol)
        )


def add(metric: Metric) -> None:
    _metrics[metric.id] = metric


def metrics() -> dict[str, Metric]:
    """Every metric by id: the built-in ones, then those that the user has registered."""
    _import_built_ins()
    return dict(sorted(_metrics.items(), key=lambda item: (not item[1].built_in, item[0])))


def metric(name: str) -> Metric:
    """Find a metric by its id or an alias, whatever the case and punctuation."""
    _import_built_ins()
    if name in _metrics:
        return _metrics[name]
    known = metrics().values()
    return look_up(name, {n: m for m in known for n in (m.id, *m.aliases)}, "metric")


def convention(key: str) -> Convention:
    """Find `id` or `id:variant`."""
    name, _, variant = key.partition(":")
    found = metric(name.strip())
    if not variant.strip():
        return found.default
    if not found.variants:
        raise InputError(f"{found.id} has no variants, so write {found.id!r} for {key!r}.")
    return look_up(variant.strip(), found.variants, f"{found.id} variant")


def citations(keys: Iterable[str]) -> list[Citation]:
    """The sources of these metrics and variants, each once."""
    known = {c.key: c for found in metrics().values() for c in found.conventions.values()}
    used = [known[key] for key in keys if key in known]  # a run may hold a user's own metric
    return list(dict.fromkeys(s for c in used for s in (c.metric.citation, c.citation) if s))


def bibtex(keys: Iterable[str]) -> str:
    """BibTeX entries for these metrics and variants, each source once."""
    return bibliography(citations(keys))


@cache
def _import_built_ins() -> None:
    package = import_module("fusionmetrics.metrics")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
