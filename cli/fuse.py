"""`fusionmetrics fuse`."""

from pathlib import Path
from typing import Annotated

import typer

from fusionmetrics.cli import options


def fuse(
    method: Annotated[
        str,
        typer.Argument(
            metavar="METHOD",
            help="Such as adf, dwt[levels=3] or file.py:function. See `list methods`.",
        ),
    ],
    a: options.SourceA,
    b: options.SourceB,
    out: Annotated[
        Path,
        typer.Option(
            "--out",
            "-o",
            metavar="OUT",
            help="A .png, .tif or .bmp file; for a volume .nii, .nii.gz or .tif; or a folder.",
        ),
    ],
    more: Annotated[
        list[Path] | None, typer.Argument(metavar="[C ...]", help="A stack's further sources.")
    ] = None,
    task: options.TaskName = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that we did not write, or were edited.")
    ] = False,
    split: options.Split = None,
    data_range: options.DataRangeText = None,
    window: options.WindowText = None,
    fit: options.Fit = None,
    max_pixels: options.MaxPixels = None,
) -> None:
    """Fuse images, volumes or folders."""
    from fusionmetrics.benchmark import fuse_folders

    sources = a, b, *(more or ())
    reading = options.read_options(data_range, window, fit, max_pixels, len(sources))
    fuse_folders(method, *sources, out=out, task=task, split=split, force=force, **vars(reading))
    print(out)
