"""`fusionmetrics score`."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fusionmetrics.cli import options
from fusionmetrics.cli.progress import each, warn_of
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from fusionmetrics.benchmark.pairing import Dataset, Pair, ReadOptions, Results
    from fusionmetrics.images import Image
    from fusionmetrics.profiles import Profile


def score(
    a: options.SourceA,
    b: options.SourceB,
    fused: options.Fused,
    metrics: options.Metrics = None,
    profile: options.Profile = None,
    format: Annotated[
        str, typer.Option(metavar="NAME", help="table, csv, json, markdown, latex or html.")
    ] = "table",
    maps: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Draw each quality map there, as PAIR_METRIC.png."),
    ] = None,
    split: options.Split = None,
    data_range: options.DataRangeText = None,
    window: options.WindowText = None,
    fit: options.Fit = None,
    max_pixels: options.MaxPixels = None,
) -> None:
    """Score a fused image, volume or folder against its two sources."""
    # Loading Numba would set off hundreds of collections, and scoring leaves no large cycles.
    gc.set_threshold(50_000)
    from fusionmetrics import profiles
    from fusionmetrics.benchmark.pairing import pair_sources
    from fusionmetrics.cli.score_sheet import Scored, Sheet, checked_format
    from fusionmetrics.scoring import Scorer

    chosen, format = profiles.select(metrics, profile), checked_format(format)
    mapped = _mapped(chosen) if maps else []
    reading = options.read_options(data_range, window, fit, max_pixels)
    dataset, results = one_method(fused, pair_sources(a, b, reading, split), reading)
    notes = [*dataset.notes, *results.notes]
    warn_of(notes)

    def scored(pair: "Pair") -> Scored:
        images = pair.a.read(), pair.b.read(), results.images[pair.id].read()
        scores = Scorer(*images[:2], profile=chosen, memory=0).quietly(images[2])
        for key in mapped:
            if maps and key not in scores.undefined:
                _draw_map(key, *images, maps / f"{pair.id}_{key.replace(':', '-')}.png")
        return Scored(pair.id, dict(scores), dict(scores.undefined), [i.range for i in images])

    rows = each(scored, [pair for pair in dataset.pairs if pair.id in results.images], "Scoring")
    sheet = Sheet(chosen, rows, notes)
    warn_of(sheet.undefined_notes())
    sys.stdout.write(sheet.render(format))
    if format == "csv":
        print(f"Signature: {sheet.signature}", file=sys.stderr)


def one_method(
    fused: Path, dataset: "Dataset", reading: "ReadOptions"
) -> "tuple[Dataset, Results]":
    from fusionmetrics._support.names import listed
    from fusionmetrics.benchmark.pairing import crop_alike, find_results

    dataset, found = crop_alike(dataset, find_results(fused, dataset, reading))
    if len(found) > 1:
        raise InputError(
            f"{fused} holds the results of {len(found)} methods: {listed(r.label for r in found)}. "
            "Give one method's folder, or compare them with "
            f"`fusionmetrics run --dataset DIR --results {fused}`."
        )
    return dataset, found[0]


def _mapped(chosen: "Profile") -> list[str]:
    from fusionmetrics.maps import mapped

    if keys := [key for key in chosen.metrics if key in mapped()]:
        return keys
    raise InputError(
        f"None of the chosen metrics has a map. Add one of these: {', '.join(mapped())}."
    )


def _draw_map(key: str, a: "Image", b: "Image", fused: "Image", target: Path) -> None:
    from fusionmetrics.images import write_image
    from fusionmetrics.maps import quality_map

    write_image(target, quality_map(key, a, b, fused=fused).draw(fused))
