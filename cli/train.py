"""`fusionmetrics train`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from fusionmetrics.cli.options import DataRangeText, Fit, MaxPixels, WindowText, read_options


def train(
    method: Annotated[
        str,
        typer.Argument(metavar="METHOD", help="grpafusion, or lsist-cnn (also called siamese)."),
    ],
    dataset: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="A built-in dataset, a folder or a manifest.")
    ] = "roadscene",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default METHOD.safetensors.")
    ] = None,
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="shipped, or for grpafusion also paper.")
    ] = "shipped",
    variant: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="no-gradient-residual, no-psa or global-average."),
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", help="In place of the recipe's.")
    ] = None,
    batch: Annotated[int | None, typer.Option(metavar="N", help="Likewise.")] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="X", help="The learning rate, likewise.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For first weights and batches.")] = 0,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The pairs to learn from. By default train.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Use only the first N pairs.")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="cpu or cuda. By default a GPU if there is one."),
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Replace the file, and a checkpoint that cannot be resumed."),
    ] = False,
    data_range: DataRangeText = None,
    window: WindowText = None,
    fit: Fit = None,
    max_pixels: MaxPixels = None,
) -> None:
    """Train GRPAFusion, or the Siamese network of lsist-cnn.

    With no options it makes the shipped weights. If it is stopped, the same command resumes it.
    """
    from fusionmetrics.benchmark.datasets import open_dataset
    from fusionmetrics.benchmark.remarks import warn_of
    from fusionmetrics.benchmark.training_pairs import training_data
    from fusionmetrics.methods.training.recipes import recipe_for
    from fusionmetrics.methods.training.train import train as train_network

    settings = recipe_for(method, recipe, variant, steps=steps, batch=batch, rate=rate, seed=seed)
    opened = open_dataset(dataset, "all", options=read_options(data_range, window, fit, max_pixels))
    warn_of(opened.notes)
    data = training_data(opened, split, limit)
    out = out or Path(f"{method}.safetensors")
    record = train_network(settings, data, out, device=device, force=force, on_step=_narrator())
    print(f"{_in_words(record['curve'][-1], record['steps'])}\nWrote {out}")
    print(f'Use it as the method "{settings.method}[weights={out}]".', file=sys.stderr)


def _narrator() -> Callable[[dict[str, Any]], None]:
    """Prints a line at the start, and one for each validation but the last."""
    started = False

    def narrate(record: dict[str, Any]) -> None:
        nonlocal started
        step, steps, data = record["step"], record["steps"], record["data"]
        if not started:
            print(
                f"{'Resuming' if step else 'Starting'} at step {step} of {steps}, with "
                f"{data['training']} to learn from and {data['validation']} held out.",
                file=sys.stderr,
            )
        elif step < steps and record["curve"] and record["curve"][-1]["step"] == step:
            print(_in_words(record["curve"][-1], steps), file=sys.stderr)
        started = True

    return narrate


def _in_words(point: dict[str, float], steps: int) -> str:
    scores = ", ".join(f"{name} {value:.4f}" for name, value in point.items() if name != "step")
    return f"Step {point['step']} of {steps}: {scores}"
