"""`fusionmetrics run`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fusionmetrics.cli.options import (
    DataRangeText,
    Fit,
    Jobs,
    MaxPixels,
    Metrics,
    Profile,
    Split,
    WindowText,
    read_options,
)


def run(
    dataset: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="See `list datasets`; or a folder or manifest.")
    ] = "demo",
    split: Split = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the first N pairs.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SPECS",
            help="Such as adf,Label=dwt[levels=3],file.py:function. With neither this nor "
            "--results: every method that needs no download.",
        ),
    ] = None,
    results: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=DIR", help="Fused images made elsewhere. Can be repeated."),
    ] = None,
    metrics: Metrics = None,
    profile: Profile = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. [default: runs/DATASET]")
    ] = None,
    controls: Annotated[
        bool, typer.Option(help="Add unranked yardsticks, such as the plain average.")
    ] = True,
    jobs: Jobs = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The limit for one call of a method.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Send the work to this Dask scheduler.")
    ] = None,
    jpeg: Annotated[
        int | None,
        typer.Option(metavar="QUALITY", help="Score each result after a JPEG round trip."),
    ] = None,
    data_range: DataRangeText = None,
    window: WindowText = None,
    fit: Fit = None,
    max_pixels: MaxPixels = None,
) -> None:
    """Fuse and score a dataset, and print the leaderboard.

    Given again, the command does only the work that the run folder lacks.
    """
    from fusionmetrics import benchmark, reports
    from fusionmetrics.benchmark.leaderboard import leaderboard
    from fusionmetrics.methods import split_specs

    finished = benchmark.run(
        dataset,
        [spec for text in methods for spec in split_specs(text)] if methods else None,
        results=results,
        metrics=metrics,
        profile=profile,
        out=out,
        split=split,
        limit=limit,
        controls=controls,
        jobs=jobs,
        timeout=timeout,
        scheduler=scheduler,
        jpeg=jpeg,
        then=reports.draw_run_figures,
        **vars(read_options(data_range, window, fit, max_pixels)),
    )
    print(leaderboard(finished).render(), end="", flush=True)
    print(f"The run is in {finished.folder}", file=sys.stderr)
    if finished.failures:
        raise typer.Exit(1)
