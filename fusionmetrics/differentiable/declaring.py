"""Decorators that turn a formula into the function that users call.

A formula gets float64 grey levels on 0..255: the K sources `s` as N×K×H×W and the fused images `f`
as N×1×H×W, so that one expression serves every source. It gives N values.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from fusionmetrics import catalogue
from fusionmetrics.catalogue import Convention
from fusionmetrics.catalogue.entries import DIFFERENTIABLE
from fusionmetrics.differentiable.arithmetic import SOURCES
from fusionmetrics.differentiable.inputs import grey_levels
from fusionmetrics.errors import InputError
from fusionmetrics.images import DataRange
from fusionmetrics.images.roles import by_role

FORMULAS: dict[str, Callable[..., Tensor]] = {}

_HELP = """

The images are N×C×H×W tensors, grey or RGB, and floats need `data_range`. The result holds N values
with gradients. They are those of `fusionmetrics.{}`, whose help explains the variants. Where that
is undefined, as on a constant image, the undefined term counts as 0."""


class MetricOfSources(Protocol):
    def __call__(
        self,
        a: Tensor,
        b: Tensor,
        *more: Tensor,
        fused: Tensor,
        truth: Tensor | None = None,
        variant: str | None = None,
        data_range: DataRange = None,
    ) -> Tensor: ...


class MetricOfOneImage(Protocol):
    def __call__(
        self, fused: Tensor, *, variant: str | None = None, data_range: DataRange = None
    ) -> Tensor: ...


def of_sources(formula: Callable[[Tensor, Tensor, str], Tensor]) -> MetricOfSources:
    def function(
        a: Tensor,
        b: Tensor,
        *more: Tensor,
        fused: Tensor,
        truth: Tensor | None = None,
        variant: str | None = None,
        data_range: DataRange = None,
    ) -> Tensor:
        key = f"{formula.__name__}:{variant or ''}"
        return evaluate([key], (a, b, *more), fused, truth, data_range)[0]

    return _declare(formula, function)


def of_one_image(formula: Callable[[Tensor, str], Tensor]) -> MetricOfOneImage:
    def function(
        fused: Tensor, *, variant: str | None = None, data_range: DataRange = None
    ) -> Tensor:
        return evaluate([f"{formula.__name__}:{variant or ''}"], (), fused, None, data_range)[0]

    return _declare(formula, function)


def _declare(formula: Any, function: Any) -> Any:
    name = function.__name__ = function.__qualname__ = formula.__name__
    function.__module__ = formula.__module__
    function.__doc__ = inspect.cleandoc(formula.__doc__) + _HELP.format(name)
    FORMULAS[name] = formula
    return function


def convention(key: str) -> Convention:
    chosen = catalogue.convention(key)
    if not chosen.differentiable:
        known = ", ".join(DIFFERENTIABLE)
        raise InputError(f"{chosen.key} has no differentiable form. Choose from: {known}.")
    return chosen


def evaluate(
    keys: Sequence[str],
    sources: Sequence[Tensor],
    fused: Tensor,
    truth: Tensor | None,
    data_range: DataRange,
) -> list[Tensor]:
    """N values for each metric: in float64 if `fused` is, and else in float32."""
    conventions = [convention(key) for key in keys]
    given = by_role(sources) | {"fused": fused} | ({} if truth is None else {"truth": truth})
    images = grey_levels(given, data_range)
    if (truth is None) == any(chosen.compares_with == "truth" for chosen in conventions):
        raise InputError(
            "Give truth= together with the variant truth of ssim or ms_ssim, or neither."
        )
    f, values = images[len(sources)], []
    for chosen in conventions:
        _check_defined(chosen, len(sources), f)
        compared = {"sources": images[: len(sources)], "truth": images[-1:], "nothing": []}
        s = compared[chosen.compares_with]
        arguments = (torch.cat(s, SOURCES), f) if s else (f,)
        values.append(FORMULAS[chosen.metric.id](*arguments, chosen.variant).flatten())
    return [x.to(torch.promote_types(fused.dtype, torch.float32)).to(fused.device) for x in values]


def _check_defined(chosen: Convention, source_count: int, f: Tensor) -> None:
    """These cases would count as 0 at every step, and so would train nothing."""
    if not chosen.takes(source_count):
        raise InputError(f"{chosen.key} has no form for {source_count} sources. Give two.")
    rows, columns = f.shape[-2:]
    if min(rows, columns) < chosen.min_size:
        raise InputError(
            f"The images are {columns}×{rows}, but {chosen.key} needs {chosen.min_size} pixels a "
            "side. Train on larger patches."
        )
