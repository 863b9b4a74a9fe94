"""The arguments and options that `detect` and `segment` share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="The --out folder of a run.")]
Classes = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES",
        help="The classes to score, such as person,car. If the labels have no class list, "
        "give all the names in order from 0. Write People=person to rename one.",
    ),
]
Methods = Annotated[
    str | None,
    typer.Option(metavar="NAMES", help="Run the model only on these, and on the sources."),
]
Pairs = Annotated[
    list[str] | None,
    typer.Option("--pair", metavar="ID", help="Show this pair in the report. May be repeated."),
]
TrustClasses = Annotated[
    bool,
    typer.Option("--trust-classes", help="Go on though the class numbers seem to be mixed up."),
]
Force = Annotated[
    bool,
    typer.Option("--force", help="Predict every image again, and replace an edited tasks.csv."),
]


def show_scores(run: Path, task: str) -> None:
    from fusionmetrics.reports.downstream.tables import task_table

    print(task_table(run, task, intervals=True).render(), end="", flush=True)
    print(f"The scores are in {run / 'tasks.csv'}", file=sys.stderr)
