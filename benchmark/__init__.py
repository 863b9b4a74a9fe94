"""Run fusion methods over a dataset, and keep the scores in a run folder."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fusionmetrics.benchmark.run_folder import Run, load_run
    from fusionmetrics.benchmark.running import run

__all__ = ["Run", "load_run", "run"]


def __getattr__(name: str) -> Any:
    # Loaded late, since workers and the lighter commands import only parts of this package.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(
        import_module(f"{__name__}.{'running' if name == 'run' else 'run_folder'}"), name
    )
