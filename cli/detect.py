"""`fusionmetrics detect`."""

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


def detect(
    run: RunFolder,
    labels: Annotated[
        Path,
        typer.Option(
            metavar="DIR|FILE", help="A folder of YOLO or Pascal VOC files, or a COCO file."
        ),
    ],
    detector: Annotated[
        str | None,
        typer.Option(
            metavar="HUB_ID|file.py:function",
            help="A model on the Hugging Face hub, its folder, or your function. "
            "[default: facebook/detr-resnet-50]",
        ),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option(
            metavar="METHOD=DIR|FILE",
            help="In place of a detector: its YOLO files or COCO results. Repeat it for each "
            "method, and for source-a and source-b.",
        ),
    ] = None,
    classes: Classes = None,
    methods: Methods = None,
    pair: Pairs = None,
    trust_classes: TrustClasses = False,
    force: Force = False,
) -> None:
    """Score object detection on a run's fused images and sources."""
    from fusionmetrics import benchmark
    from fusionmetrics.methods import split_specs

    benchmark.detect(
        run,
        labels,
        detector=detector,
        predictions=predictions,
        classes=classes,
        methods=split_specs(methods or ""),
        pairs=pair,
        trust_classes=trust_classes,
        force=force,
    )
    show_scores(run, "detection")
