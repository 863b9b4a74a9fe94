"""The command line: thin verbs over the Python API."""

from fusionmetrics.cli.app import main

__all__ = ["main"]
