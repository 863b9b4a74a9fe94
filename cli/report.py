"""`fusionmetrics report`: stored runs become a paper's tables and figures."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from fusionmetrics.cli.config import Config, configured_runs
from fusionmetrics.errors import InputError


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


_Text = str | None
_Texts = list[str] | None
_Names = Annotated[_Text, _option("NAMES", "Report on these alone, in this order.")]


def report(
    run_dirs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="RUN_OR_PARENT...",
            help="The --out folders of runs, or folders above them. Default: the config's runs.",
        ),
    ] = None,
    config: Config = None,
    out: Annotated[
        Path | None, _option("DIR", "Where to write. Default: the first folder given.")
    ] = None,
    only: Annotated[_Texts, _option("tables|figures|page", "Write this part alone.")] = None,
    everything: Annotated[
        bool,
        typer.Option("--everything", help="Add the tables and figures that papers seldom print."),
    ] = False,
    ours: Annotated[
        _Text,
        _option("METHOD", "Your method. It stands out, and the tables are laid out for a paper."),
    ] = None,
    methods: _Names = None,
    metrics: _Names = None,
    reported: Annotated[
        Path | None, _option("FILE.csv", "Add rows that are quoted from other papers.")
    ] = None,
    repeats: Annotated[
        _Texts, _option("NAME=GLOB", "Join the rows that match, as mean ± SD. May be repeated.")
    ] = None,
    rename: Annotated[
        _Texts, _option("[RUN:]OLD=NEW", "Give a row another label. May be repeated.")
    ] = None,
    common_pairs: Annotated[
        bool,
        typer.Option(
            "--common-pairs", help="Rank on the pairs that all methods and all runs have."
        ),
    ] = False,
    order: Annotated[
        _Text, _option("rank|given", "Of the rows. Default: given with --ours, else rank.")
    ] = None,
    controls: Annotated[
        bool | None, typer.Option(help="Show the controls. Default: only without --ours.")
    ] = None,
    mean_rank: Annotated[
        bool | None, typer.Option(help="Show the mean rank. Default: if the order is rank.")
    ] = None,
    layout: Annotated[str, _option("side|stacked", "Of the table of all datasets.")] = "side",
    digits: Annotated[
        _Texts, _option("[METRIC=]N", "Decimals. Default: enough to tell the rows apart.")
    ] = None,
    latex: Annotated[
        _Texts, _option("ROW=LATEX", "Print this LaTeX as a row's name. May be repeated.")
    ] = None,
    cite: Annotated[bool, typer.Option(help="In LaTeX, cite the entries of report.bib.")] = True,
    title: Annotated[
        _Texts, _option("DATASET=NAME", "Print a dataset under this name. May be repeated.")
    ] = None,
    reference: Annotated[
        _Text, _option("METHOD", "Test the others against this one. Default: ours, or the leader.")
    ] = None,
    ablation: Annotated[
        _Text, _option("BASELINE[,VARIANTS]", "Add a table of changes from the first method named.")
    ] = None,
    pair: Annotated[
        _Texts, _option("ID", "Show this pair in the comparison grid. May be repeated.")
    ] = None,
    region: Annotated[
        _Texts,
        _option(
            "[PAIR:]X,Y,W,H",
            "Enlarge these pixels in the grid. May be repeated. Default: where results differ.",
        ),
    ] = None,
    insets: Annotated[
        str, _option("below|inside|none", "Where the enlarged regions stand.")
    ] = "below",
    colours: Annotated[_Text, _option("NAMES", "Of the boxes. Default: red, then green.")] = None,
    seed: Annotated[int, _option("N", "Of the bootstrap.")] = 0,
    dpi: Annotated[int, _option("N", "Of the PNG figures.")] = 300,
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that were edited or are not ours.")
    ] = False,
) -> None:
    """Write tables, statistics, figures and a web page from stored runs."""
    from fusionmetrics import reports
    from fusionmetrics.methods import split_specs

    if files := [path for path in run_dirs or () if path.suffix == ".toml" and path.is_file()]:
        raise InputError(f"{files[0]} is not a run folder. Write --config {files[0]}.")
    if not run_dirs:
        if config is None:
            raise InputError("Give the --out folder of a run, or the --config file that made it.")
        run_dirs = configured_runs(config)
        out = out or Path(os.path.commonpath(run_dirs))
    written = reports.write_report(
        run_dirs,
        out,
        only=split_specs(",".join(only or ())),
        everything=everything,
        ours=ours,
        methods=split_specs(methods or ""),
        metrics=split_specs(metrics or ""),
        reported=reported,
        repeats=repeats,
        rename=rename,
        common_pairs=common_pairs,
        order=order,
        controls=controls,
        mean_rank=mean_rank,
        layout=layout,
        digits=digits,
        latex=latex,
        cite=cite,
        title=title,
        reference=reference,
        ablation=split_specs(ablation or ""),
        pairs=pair,
        regions=region or (),
        insets=insets,
        colours=split_specs(colours or ""),
        seed=seed,
        dpi=dpi,
        force=force,
        then=lambda ranking: typer.echo(reports.leaderboard_table(ranking).render()),
    )
    typer.echo(f"The report is in {written}." if written.is_dir() else f"Open {written}.")
