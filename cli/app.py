"""The shell round the verbs: registration, one plain message for a mistake, plain warnings."""

import atexit
import gc
import io
import logging
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Annotated

import typer

from fusionmetrics._support.allocator import keep_freed_memory
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

# Each verb's module and function, in the order of --help.
VERBS = {
    "score": ("score", "score"),
    "fuse": ("fuse", "fuse"),
    "run": ("run", "run"),
    "detect": ("detect", "detect"),
    "segment": ("segment", "segment"),
    "report": ("report", "report"),
    "reproduce": ("reproduce", "reproduce"),
    "train": ("train", "train"),
    "match": ("match", "match"),
    "list": ("listing", "list_"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit: 0 if all went well, 1 if part failed, 2 for a user's mistake."""
    if arguments is None:
        arguments = sys.argv[1:]
        # The process is our own, so it may be tuned.
        # Collecting Numba's and PyTorch's objects at exit takes a fifth of a short command's time.
        atexit.register(gc.freeze)
        keep_freed_memory()
        # Loading Numba would set off hundreds of collections, and we leave no large cycles.
        gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # our own message names a bad file
    with warnings.catch_warnings():
        warn_once = cache(lambda text: print(f"Warning: {text}", file=sys.stderr))
        warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
        try:
            build_app(arguments)(args=arguments, prog_name="fusionmetrics")
        except InputError as error:
            _fail(str(error))
        except MemoryError:
            _fail("Out of memory. Use smaller images, or fewer at once (FUSIONMETRICS_THREADS=1).")
        except OSError as error:
            _fail(f"{error}. Check the path, its access rights and the free space.")


def build_app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        # Rich would take adf[output=stretch] for markup, and is slow to load.
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for verb in [verb for verb in arguments[:1] if verb in VERBS] or VERBS:
        module, function = VERBS[verb]
        app.command(verb)(getattr(import_module(f"fusionmetrics.cli.{module}"), function))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fusionmetrics {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Quality metrics for image fusion, and a benchmark harness.

    Try `fusionmetrics run`, or `fusionmetrics score ir.png vis.png fused.png`.
    """


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    raise SystemExit(2)
