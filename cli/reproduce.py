"""`fusionmetrics reproduce`."""

import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from fusionmetrics.cli.options import Jobs


def reproduce(
    paper: Annotated[
        str, typer.Argument(metavar="PAPER", help="grpafusion, lsist-cnn or cddfuse.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The report's folder. [default: runs/reproduce-PAPER]"),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="A trial on the first N pairs.")
    ] = None,
    jobs: Jobs = None,
    dlf_images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="DLF's published images, in place of their download."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were edited or are not ours.")
    ] = False,
) -> None:
    """Rebuild a paper's tables and figures beside the printed values.

    A row whose weights or images cannot be had is marked as not run. Given again, the command
    does only the work that the folder lacks.
    """
    from fusionmetrics.reports.reproduce import reproduce_paper

    made = reproduce_paper(paper, out, limit=limit, jobs=jobs, dlf_images=dlf_images, force=force)
    paragraphs = [textwrap.fill(paragraph, 100) for paragraph in made.introduction]
    print(*paragraphs, *made.tables.values(), sep="\n\n", flush=True)
    print(f"The report is {made.report}", file=sys.stderr)
    if any(runs.lossless.failures or runs.scored.failures for runs in made.by_dataset.values()):
        raise typer.Exit(1)
