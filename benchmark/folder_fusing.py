"""Fusing files, volumes or folders with one method: a run's steps, without a run folder."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import imagecodecs
import numpy as np

from fusionmetrics._support.written_files import WrittenFiles, writing_anywhere
from fusionmetrics.benchmark.pairing import Pair, ReadOptions, pair_sources
from fusionmetrics.benchmark.pairing.listing import stem
from fusionmetrics.benchmark.remarks import Remarks, warn_of
from fusionmetrics.benchmark.workers.in_threads import in_threads
from fusionmetrics.benchmark.workers.messages import Fused, Input, Making, Step, Task
from fusionmetrics.errors import InputError
from fusionmetrics.images import MAX_PIXELS, DataRange, Image, Window
from fusionmetrics.images.formats import NIFTI_SUFFIXES
from fusionmetrics.images.medical.volumes import VOLUME_SUFFIXES, encode_volume
from fusionmetrics.images.writing import check_writable, encode_image
from fusionmetrics.methods import Choice, resolve
from fusionmetrics.methods.registry import check_number_of_sources
from fusionmetrics.methods.tasks import task_named

if TYPE_CHECKING:
    from fusionmetrics.benchmark.inputs import PathLike


def fuse_folders(
    method: str | Callable[..., Any] | Choice,
    a: "PathLike",
    b: "PathLike",
    *more: "PathLike",
    out: "PathLike",
    task: str | None = None,
    split: str | None = None,
    force: bool = False,
    data_range: DataRange = None,
    window: Window = None,
    fit: str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> list[Path]:
    """Fuse a folder for each source into the folder `out`, and return the files that were written.

    Files or volumes will do too, and `out` may then be a file. Without `force`, a file is
    replaced only if we wrote it and it is unchanged. A source never is. The rest is as for `run`.
    """
    choice = resolve(method)
    sources = [Path(path).expanduser() for path in (a, b, *more)]
    dataset = pair_sources(sources, ReadOptions(data_range, window, fit, max_pixels), split)
    check_number_of_sources(choice.method.id, choice.method.stacks, dataset.most_sources)
    choice = choice.for_task(task_named(task) if task else dataset.task)
    pairs, out = dataset.pairs, Path(out).expanduser().absolute()
    as_volume = _is_volume_file(out, pairs)
    targets = {"": out} if as_volume else _targets(out, pairs, from_folders=sources[0].is_dir())
    slices: dict[str, np.ndarray] = {}

    with writing_anywhere("fuse", force) as files:

        def keep(fused: Fused) -> None:
            target = targets.get(fused.pair, out)
            if as_volume:
                slices[fused.pair] = imagecodecs.png_decode(fused.png)
            else:
                files.write(str(target), _encoded(fused.png, target))

        _protect_sources(targets.values(), pairs, sources, files)
        files.check_replaceable(map(str, targets.values()))
        warn_of(dataset.notes)
        _fuse(choice, pairs, keep)
        if as_volume:
            like = [pair.a.stored for pair in pairs]
            files.write(str(out), encode_volume(out, [slices[pair.id] for pair in pairs], like))
    return list(targets.values())


def _fuse(choice: Choice, pairs: Sequence[Pair], keep: Callable[[Fused], None]) -> None:
    def fuse(step: Step, sources: Sequence[Image]) -> tuple[np.ndarray, Making, dict[str, str]]:
        return choice.fuse(*sources, own_range=True), Making([]), {}

    choice.prepare()
    step = Step(choice.label, control=choice.method.control)
    tasks = [Task(pair.id, tuple(map(Input, pair.sources)), [step]) for pair in pairs]
    # Networks use every core themselves, and a user's function may not be safe in threads.
    parallel = choice.method.builtin and choice.method.weights is None
    remarks = Remarks()
    for done in in_threads(tasks, "Fusing", keep=keep, parallel=parallel, fuse=fuse):
        for note in done.notes:
            remarks.add(note, done.label, done.pair)
    warn_of(remarks.sentences())


def _encoded(png: bytes, target: Path) -> bytes:
    if target.suffix.lower() == ".png":
        return png
    levels = imagecodecs.png_decode(png)
    check_writable(target, levels.dtype.name)
    return encode_image(levels, target.suffix.lower())


def _is_volume_file(out: Path, pairs: Sequence[Pair]) -> bool:
    suffixes = VOLUME_SUFFIXES if pairs[0].volume else NIFTI_SUFFIXES
    return len(pairs) == pairs[0].slices and out.name.lower().endswith(suffixes)


def _targets(out: Path, pairs: Sequence[Pair], from_folders: bool) -> dict[str, Path]:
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


def _protect_sources(
    targets: Iterable[Path], pairs: Sequence[Pair], given: Iterable[Path], files: WrittenFiles
) -> None:
    """Any file in a folder of sources that we did not write is one, if only of another split."""
    in_use = {image.path.resolve() for pair in pairs for image in pair.sources}
    folders = [path.resolve() for path in given]
    for target in filter(Path.exists, targets):
        among_sources = any(map(target.resolve().is_relative_to, folders))
        if target.resolve() in in_use or (among_sources and not files.digest(str(target))):
            raise InputError(f"The result would overwrite the source {target}. Give another -o.")
