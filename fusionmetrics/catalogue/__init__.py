"""Look up any metric or variant. Each is declared beside its code, in `fusionmetrics.metrics`."""

import pkgutil
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import TypeVar

from fusionmetrics._support.names import fold, look_up
from fusionmetrics.catalogue.entries import ARROWS, COMPARES_WITH, STACK_FORMS, Convention, Metric
from fusionmetrics.citations import Citation, bibliography
from fusionmetrics.errors import InputError

__all__ = [
    "ARROWS",
    "COMPARES_WITH",
    "STACK_FORMS",
    "Convention",
    "Metric",
    "add",
    "bibtex",
    "citations",
    "convention",
    "family",
    "id_of",
    "meaning",
    "metric",
    "metrics",
]

T = TypeVar("T")

_FAMILIES = {"fmi": ("fmi_pixel", "fmi_dct", "fmi_w")}
_metrics: dict[str, Metric] = {}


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
    if several := family(name):
        ids = ", ".join(found.id for found in several)
        raise InputError(f"{name} is the name of {len(several)} metrics. Which do you mean: {ids}?")
    known = metrics().values()
    return look_up(name, {n: m for m in known for n in (m.id, *m.aliases)}, "metric")


def family(name: str) -> list[Metric]:
    """The metrics that share this name, as three share FMI. It is empty for any other name."""
    return [metric(member) for member in _FAMILIES.get(fold(name), ())]


def id_of(name: str) -> str | None:
    """The id of the metric that has this name, if any has."""
    try:
        return metric(name).id
    except InputError:
        return None


def meaning(name: str, meanings: Mapping[str, T]) -> T | None:
    """What a profile's `meanings` hold for a name, however it is spelt."""
    if own := id_of(name):
        return meanings.get(own)
    return next((meant for known, meant in meanings.items() if fold(known) == fold(name)), None)


def convention(key: str) -> Convention:
    """Find `id` or `id:variant`. `id:default` is the same as `id`."""
    name, _, variant = key.partition(":")
    found = metric(name.strip())
    if fold(variant) in ("", "default"):
        return found.default
    if not found.variants:
        raise InputError(f"{found.id} has no variants, so write {found.id!r} for {key!r}.")
    return look_up(variant.strip(), found.variants, f"{found.id} variant")


def citations(keys: Iterable[str]) -> list[Citation]:
    """The sources of these metrics and variants, each once."""
    known = {c.key: c for found in metrics().values() for c in found.conventions.values()}
    used = [known[key] for key in keys if key in known]  # a run may hold a user's own metric
    return list(dict.fromkeys(s for c in used for s in (*c.metric.citations, *c.citations)))


def bibtex(keys: Iterable[str]) -> str:
    """BibTeX entries for these metrics and variants, each source once."""
    return bibliography(citations(keys))


@cache
def _import_built_ins() -> None:
    package = import_module("fusionmetrics.metrics")
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        import_module(module.name)
