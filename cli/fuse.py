"""`fusionmetrics fuse`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fusionmetrics.cli import options
from fusionmetrics.cli.progress import each, warn_of
from fusionmetrics.errors import InputError

if TYPE_CHECKING:
    from numpy import ndarray

    from fusionmetrics.benchmark.pairing import Pair


def fuse(
    method: Annotated[
        str,
        typer.Argument(
            metavar="METHOD",
            help="Such as adf, dwt[levels=3] or file.py:function. See `list methods`.",
        ),
    ],
    a: options.SourceA,
    b: options.SourceB,
    out: Annotated[
        Path,
        typer.Option(
            "--out",
            "-o",
            metavar="OUT",
            help="A .png, .tif or .bmp file; for a volume .nii, .nii.gz or .tif; or a folder.",
        ),
    ],
    split: options.Split = None,
    data_range: options.DataRangeText = None,
    window: options.WindowText = None,
    fit: options.Fit = None,
    max_pixels: options.MaxPixels = None,
) -> None:
    """Fuse two images, volumes or folders."""
    from fusionmetrics.benchmark.pairing import pair_sources
    from fusionmetrics.images import write_image
    from fusionmetrics.images.volume_writing import write_volume
    from fusionmetrics.methods import resolve

    choice = resolve(method)
    dataset = pair_sources(a, b, options.read_options(data_range, window, fit, max_pixels), split)
    pairs = dataset.pairs
    as_volume = _is_volume_file(out, pairs)
    targets = {} if as_volume else _targets(out, pairs, from_folders=a.is_dir())
    _protect_sources([out, *targets.values()], pairs)
    warn_of(dataset.notes)
    choice.prepare()

    def fused(pair: "Pair") -> "ndarray":
        return choice.fuse(pair.a.read(), pair.b.read(), own_range=True)

    # Networks use every core themselves, and a user's function may not be safe in threads.
    parallel = choice.method.builtin and choice.method.weights is None
    if as_volume:
        write_volume(out, each(fused, pairs, "Fusing", parallel), [pair.a.plane for pair in pairs])
    else:
        each(lambda pair: write_image(targets[pair.id], fused(pair)), pairs, "Fusing", parallel)
    print(out)


def _is_volume_file(out: Path, pairs: "tuple[Pair, ...]") -> bool:
    from fusionmetrics.images.formats import NIFTI_SUFFIXES
    from fusionmetrics.images.volume_writing import VOLUME_SUFFIXES

    suffixes = VOLUME_SUFFIXES if pairs[0].volume else NIFTI_SUFFIXES
    return len(pairs) == pairs[0].slices and out.name.lower().endswith(suffixes)


def _targets(out: Path, pairs: "tuple[Pair, ...]", from_folders: bool) -> dict[str, Path]:
    from fusionmetrics.benchmark.pairing.listing import stem
    from fusionmetrics.images.writing import check_writable

    is_file = out.is_file() or (stem(out.name) != out.name and not out.is_dir())
    if len(pairs) == 1 and (is_file or not (from_folders or out.is_dir())):
        check_writable(out)
        return {pairs[0].id: out}
    if is_file:
        raise InputError(
            f"There are {len(pairs)} results, but {out} is the name of one file. "
            "Name a folder or, for one volume, a .nii, .nii.gz or .tif file."
        )
    return {pair.id: out / f"{pair.id}.png" for pair in pairs}


def _protect_sources(targets: Iterable[Path], pairs: "tuple[Pair, ...]") -> None:
    sources = {image.path.resolve() for pair in pairs for image in (pair.a, pair.b)}
    for target in targets:
        if target.resolve() in sources:
            raise InputError(f"The result would overwrite the source {target}. Give another -o.")
