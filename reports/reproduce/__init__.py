"""A paper's tables and figures, rebuilt beside the printed ones."""

from fusionmetrics.reports.reproduce.report import reproduce_paper

__all__ = ["reproduce_paper"]
