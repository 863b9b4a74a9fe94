"""`fusionmetrics segment`."""

from pathlib import Path
from typing import Annotated

import typer

from fusionmetrics.cli.task_options import (
    Classes,
    Force,
    Methods,
    Pairs,
    RunFolder,
    TrustClasses,
    show_scores,
)


def segment(
    run: RunFolder,
    labels: Annotated[
        Path, typer.Option(metavar="DIR", help="A folder of grey or palette PNG masks.")
    ],
    segmenter: Annotated[
        str | None,
        typer.Option(metavar="file.py:function", help="Your function from an image to its mask."),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METHOD=DIR",
            help="In place of a segmenter: its masks. Repeat it for each method, and for "
            "source-a and source-b.",
        ),
    ] = None,
    classes: Classes = None,
    ignore: Annotated[
        int | None,
        typer.Option(
            metavar="VALUE", help="Marks the pixels that do not count; -1 for none. [default: 255]"
        ),
    ] = None,
    methods: Methods = None,
    pair: Pairs = None,
    trust_classes: TrustClasses = False,
    force: Force = False,
) -> None:
    """Score semantic segmentation on a run's fused images and sources."""
    from fusionmetrics import benchmark
    from fusionmetrics.methods import split_specs

    benchmark.segment(
        run,
        labels,
        segmenter=segmenter,
        predictions=predictions,
        classes=classes,
        ignore=ignore,
        methods=split_specs(methods or ""),
        pairs=pair,
        trust_classes=trust_classes,
        force=force,
    )
    show_scores(run, "segmentation")
