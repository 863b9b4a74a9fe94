"""Run fusion methods over a dataset, and keep the scores in a run folder."""

from fusionmetrics.benchmark.run_folder import Run, load_run

__all__ = ["Run", "load_run"]
