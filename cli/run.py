"""`fusionmetrics run`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from fusionmetrics.cli.options import (
    DataRangeText,
    Fit,
    Jobs,
    MaxPixels,
    Metrics,
    Profile,
    Split,
    TrustResults,
    WindowText,
    read_options,
)


def run(
    dataset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME|DIR",
            help="See `list datasets`; or a folder or manifest. Repeat it for several datasets, "
            "which then each get a run folder inside --out. [default: demo]",
        ),
    ] = None,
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
    add: Annotated[
        bool, typer.Option("--add", help="Keep the run folder's other rows, and its settings.")
    ] = False,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Fuse again with your own methods, and replace files that were edited."
        ),
    ] = False,
    trust_results: TrustResults = False,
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

    specs = [spec for text in methods for spec in split_specs(text)] if methods else None
    settings: dict[str, Any] = dict(
        add=add,
        force=force,
        trust_results=trust_results,
        results=results,
        metrics=metrics,
        profile=profile,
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
    if dataset and len(dataset) > 1:
        runs = benchmark.run_datasets(dataset, specs, out=out or "runs", **settings)
    else:
        runs = [benchmark.run(dataset[0] if dataset else None, specs, out=out, **settings)]
    print(*(leaderboard(finished).render() for finished in runs), sep="\n", end="", flush=True)
    for finished in runs:
        print(f"The run is in {finished.folder}", file=sys.stderr)
    if any(finished.failures for finished in runs):
        raise typer.Exit(1)
