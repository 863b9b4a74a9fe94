"""`fusionmetrics score`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fusionmetrics.cli import options


def score(
    a: options.SourceA,
    b: options.SourceB,
    more: Annotated[
        list[Path],
        typer.Argument(
            metavar="[C ...] FUSED", help="Any further sources, and last the fused result."
        ),
    ],
    truth: Annotated[
        Path | None,
        typer.Option(metavar="T", help="The ground truth, for metrics such as psnr:truth."),
    ] = None,
    metrics: options.Metrics = None,
    profile: options.Profile = None,
    format: Annotated[
        str, typer.Option(metavar="NAME", help="table, csv, json, markdown, latex or html.")
    ] = "table",
    maps: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Draw each quality map there, as PAIR_METRIC.png."),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Let the maps replace files that we did not write.")
    ] = False,
    split: options.Split = None,
    common_pairs: Annotated[
        bool, typer.Option("--common-pairs", help="Leave out the pairs that have no result.")
    ] = False,
    trust_results: options.TrustResults = False,
    data_range: options.DataRangeText = None,
    window: options.WindowText = None,
    fit: options.Fit = None,
    max_pixels: options.MaxPixels = None,
) -> None:
    """Score a fused image, volume or folder against its sources."""
    from fusionmetrics.benchmark import score_folders
    from fusionmetrics.cli.score_sheet import checked_format, render

    format = checked_format(format)
    scored = score_folders(
        a,
        b,
        *more[:-1],
        fused=more[-1],
        truth=truth,
        metrics=metrics,
        profile=profile,
        split=split,
        common_pairs=common_pairs,
        trust_results=trust_results,
        maps=maps,
        force=force,
        **vars(options.read_options(data_range, window, fit, max_pixels, len(more) + 1)),
    )
    sys.stdout.write(render(scored, format))
    if format == "csv":
        print(f"Signature: {scored.signature}", file=sys.stderr)
    if scored.missing:
        print(
            "There is no mean, since results are missing. Add them, or give --common-pairs for "
            "the mean over the other pairs.",
            file=sys.stderr,
        )
        raise typer.Exit(1)
