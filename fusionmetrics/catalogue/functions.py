"""The function that users call for each metric, such as `fm.qabf`, and its help text."""

import inspect
import textwrap
from typing import TYPE_CHECKING, Any, Protocol

from fusionmetrics import catalogue
from fusionmetrics.catalogue.entries import STACK_FORMS, Metric

if TYPE_CHECKING:
    from fusionmetrics.images import DataRange, ImageLike


class MetricOfSources(Protocol):
    metric: Metric

    def __call__(
        self,
        a: "ImageLike",
        b: "ImageLike",
        *more: "ImageLike",
        fused: "ImageLike",
        truth: "ImageLike | None" = None,
        variant: str | None = None,
        data_range: "DataRange" = None,
    ) -> Any:
        """Score `fused` against two or more sources: a float, or an array for a batch."""


class MetricOfOneImage(Protocol):
    metric: Metric

    def __call__(
        self, fused: "ImageLike", *, variant: str | None = None, data_range: "DataRange" = None
    ) -> Any:
        """Score `fused` alone: a float, or an array for a batch."""


def public_function(declared: Metric) -> Any:
    def of_sources(
        a: Any,
        b: Any,
        *more: Any,
        fused: Any,
        truth: Any = None,
        variant: str | None = None,
        data_range: Any = None,
    ) -> Any:
        from fusionmetrics.scoring import evaluate_one

        chosen = catalogue.convention(f"{declared.id}:{variant or ''}")
        return evaluate_one(chosen, (a, b, *more), fused, truth, data_range)

    def of_one_image(fused: Any, *, variant: str | None = None, data_range: Any = None) -> Any:
        from fusionmetrics.scoring import evaluate_one

        chosen = catalogue.convention(f"{declared.id}:{variant or ''}")
        return evaluate_one(chosen, (), fused, None, data_range)

    function: Any = of_sources if declared.needs_sources else of_one_image
    function.__name__ = function.__qualname__ = declared.id
    function.__module__ = declared.default.compute.__module__
    function.__doc__ = help_text(declared)
    function.metric = declared
    return function


def help_text(declared: Metric) -> str:
    """The metric's own docstring, followed by what its declarations say."""
    default = declared.default
    if declared.needs_sources:
        order = "does not matter" if default.symmetric else "can matter"
        compared = (
            f"the sources A and B, whose order {order}. S is either source, and F is the fused "
            "image. All are grey"
        )
    else:
        compared = "nothing. F is the fused image, grey"
    best = "0 is best" if declared.direction == "zero" else f"{declared.direction} is better"
    facts = [
        f"Compares with: {compared}, on 0..255, with M rows and N columns.",
        f"More than two sources: {STACK_FORMS[default.stacks]}." * declared.needs_sources,
        f"Range: {default.range[0]:g} to {default.range[1]:g}; {best}.",
        f"Size: at least {default.min_size} pixels a side, or it is NaN." * (default.min_size > 1),
        "Input: arrays, tensors, PIL images or paths; floats need `data_range`. A batch gives an "
        "array with one value for each image.",
        f"As a loss: fusionmetrics.differentiable.{declared.id}" * default.differentiable,
        f"In plain code: {default.plain_statement}",
    ]
    variants = [f'variant="{name}": {c.description}' for name, c in declared.variants.items()]
    references = [source.full_text() for source in declared.citations]
    lists = ("\n".join(map(_wrapped, filter(None, part))) for part in (facts, variants, references))
    return "\n\n".join(filter(None, [inspect.getdoc(default.compute), *lists]))


def _wrapped(line: str) -> str:
    return textwrap.fill(line, 96, subsequent_indent="    ", break_on_hyphens=False)
