"""Fast, exact quality metrics for image fusion.

Each metric is a function, such as `en(f)` or `qabf(a, b, fused=f)`; `score` computes several.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fusionmetrics.errors import InputError, InputWarning, UndefinedWarning
from fusionmetrics.version import VERSION

if TYPE_CHECKING:
    from fusionmetrics.declaring import register_metric as register_metric
    from fusionmetrics.maps import quality_map as quality_map
    from fusionmetrics.matching import match as match
    from fusionmetrics.profiles import register_profile as register_profile
    from fusionmetrics.scoring import Scorer as Scorer
    from fusionmetrics.scoring import score as score

__version__ = VERSION

# Loaded on first use, so that importing the package costs nothing.
_HOMES = {
    "register_metric": "declaring",
    "quality_map": "maps",
    "match": "matching",
    "register_profile": "profiles",
    "Scorer": "scoring",
    "score": "scoring",
}
__all__ = ["InputError", "InputWarning", "UndefinedWarning"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if not name.startswith("_") and (function := _metric_functions().get(name)):
        globals()[name] = function
        return function
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_metric_functions()})


def _metric_functions() -> dict[str, Any]:
    known = import_module(f"{__name__}.catalogue").metrics().values()
    return {name: metric.function for metric in known for name in (metric.id, *metric.aliases)}
