"""`fusionmetrics report`: stored runs become a paper's tables and figures."""

from pathlib import Path
from typing import Annotated

import typer

_Names = Annotated[str | None, typer.Option(metavar="NAMES", help="Report on these alone.")]


def report(
    run_dirs: Annotated[
        list[Path], typer.Argument(metavar="RUN_DIR...", help="The --out folders of runs.")
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: the first run's folder."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(
            metavar="METHOD", help="Test the others against this one. Default: the leader."
        ),
    ] = None,
    ablation: Annotated[
        str | None,
        typer.Option(
            metavar="BASELINE[,VARIANTS]",
            help="Add a table of changes from the first method named.",
        ),
    ] = None,
    pair: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Show this pair in the comparison grid. May be repeated."),
    ] = None,
    region: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[PAIR:]X,Y,W,H",
            help="Box and zoom in on these pixels in the grid. May be repeated.",
        ),
    ] = None,
    methods: _Names = None,
    metrics: _Names = None,
    controls: Annotated[bool, typer.Option(help="Show the controls.")] = True,
    common_pairs: Annotated[
        bool,
        typer.Option(
            "--common-pairs", help="Rank on the pairs that every method has a result for."
        ),
    ] = False,
    digits: Annotated[
        int | None, typer.Option(metavar="N", help="Decimals. Default: 4, or 2 from 100 up.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the bootstrap.")] = 0,
    dpi: Annotated[int, typer.Option(metavar="N", help="Of the PNG figures.")] = 300,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were edited or are not ours.")
    ] = False,
) -> None:
    """Write tables, statistics, figures and a web page from stored runs."""
    from fusionmetrics import reports
    from fusionmetrics.methods import split_specs

    rankings = reports.compare_datasets(
        run_dirs,
        methods=split_specs(methods or ""),
        metrics=split_specs(metrics or ""),
        controls=controls,
        common_pairs=common_pairs,
        digits=digits,
        seed=seed,
    )
    page = reports.write_report(
        rankings,
        out,
        reference=reference,
        ablation=split_specs(ablation or ""),
        pairs=pair,
        regions=region or (),
        dpi=dpi,
        force=force,
    )
    for ranking in rankings:
        typer.echo(reports.leaderboard_table(ranking).render())
    typer.echo(f"Open {page}. The tables and figures are beside it.")
