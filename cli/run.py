"""`fusionmetrics run`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fusionmetrics.cli.config import Config, configured_places, is_from_config, where_written
from fusionmetrics.cli.options import (
    DataRangeText,
    Fit,
    Jobs,
    MaxPixels,
    Metrics,
    Profile,
    Split,
    TaskName,
    TrustResults,
    WindowText,
    read_options,
)
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.benchmark.asked import Asked
    from fusionmetrics.benchmark.inputs import PathLike


def run(
    context: typer.Context,
    config: Config = None,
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
            help="Such as adf,Label=dwt[levels=3],file.py:function, or the groups classical and "
            "learned. With neither this nor --results: every method that needs no download.",
        ),
    ] = None,
    methods_for: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DATASET=SPECS",
            help="Methods for one dataset alone, such as tno21=Ours=ir.py:fuse. Can be repeated.",
        ),
    ] = None,
    task: TaskName = None,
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
        bool | None,
        typer.Option(
            help="Add unranked yardsticks, such as the plain average. Default: only without --add."
        ),
    ] = None,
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
    from fusionmetrics.benchmark.inputs import place_of, result_folders
    from fusionmetrics.benchmark.leaderboard import leaderboard
    from fusionmetrics.benchmark.several_runs import methods_by_place

    with where_written(context, "dataset"):
        places = [place_of(each) for each in dataset or ["demo"]]
    with where_written(context, "methods"):
        for_all = _read_methods(methods) if methods else None
    with where_written(context, "methods_for"):
        own = _read_methods_for(methods_for or [])
    configured = configured_places(config) if config else {}
    # With --dataset, a config's other datasets are left as they are.
    own = {place: it for place, it in own.items() if place in places or place not in configured}
    with where_written(context, "results"):
        folders = [(label, folder.absolute()) for label, folder in result_folders(results)]
    with where_written(context, "metrics"):
        names = None if metrics is None else list(map(_with_whole_path, metrics.split(",")))
    with where_written(context, "profile"):
        profile = profile and _with_whole_path(profile)
    settings: dict[str, Any] = dict(
        add=add,
        force=force,
        trust_results=trust_results,
        results=folders,
        task=task,
        metrics=names,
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
    out_holds_several = len(configured) > 1 and is_from_config(context, "out")
    if len(places) > 1 or out_holds_several or (config and not out):
        out = out or (config.parent if config else Path()) / "runs"
        runs = benchmark.run_datasets(places, for_all, methods_for=own, out=out, **settings)
    else:
        (specs,) = methods_by_place(places, for_all, own).values()
        runs = [benchmark.run(places[0] if dataset else None, specs, out=out, **settings)]
    print(*(leaderboard(finished).render() for finished in runs), sep="\n", end="", flush=True)
    for finished in runs:
        print(f"The run is in {finished.folder}", file=sys.stderr)
    if any(finished.failures for finished in runs):
        raise typer.Exit(1)


def _with_whole_path(name: str) -> str:
    """A user's metric or profile is named as `file.py:name`."""
    file, separator, rest = name.strip().rpartition(".py:")
    return f"{Path(file).expanduser().absolute()}{separator}{rest}" if separator else name


def _read_methods(texts: list[str]) -> "list[Asked]":
    from fusionmetrics.benchmark.asked import read_specs
    from fusionmetrics.methods import split_specs

    return read_specs(spec for text in texts for spec in split_specs(text))


def _read_methods_for(texts: list[str]) -> "dict[PathLike, list[Asked]]":
    from fusionmetrics.benchmark.inputs import place_of

    found: dict[PathLike, list[Asked]] = {}
    for text in texts:
        dataset, _, specs = text.partition("=")
        if not specs:
            raise InputError(f"Cannot read methods-for {text}. Write DATASET=METHOD.")
        found.setdefault(place_of(dataset), []).extend(_read_methods([specs]))
    return found
