"""Fusion methods: `fuse` calls one, `register` adds yours, and `methods` lists them all."""

from fusionmetrics.methods.choice import Choice, fuse, resolve
from fusionmetrics.methods.options import Between
from fusionmetrics.methods.registry import Method, declare, methods, register
from fusionmetrics.methods.specs import split_specs

__all__ = [
    "Between",
    "Choice",
    "Method",
    "declare",
    "fuse",
    "methods",
    "register",
    "resolve",
    "split_specs",
]
