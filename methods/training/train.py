"""From a recipe and image pairs to a weight file."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.grpafusion.training import GRPAFusionTask
from fusionmetrics.methods.networks.siamese.network import PATCH
from fusionmetrics.methods.networks.siamese.training import SiameseTask
from fusionmetrics.methods.training import data as reading
from fusionmetrics.methods.training.data import TrainingData
from fusionmetrics.methods.training.loop import Progress, Record, Task, fit
from fusionmetrics.methods.training.recipes import GRPAFusionRecipe, Recipe

TASKS: dict[str, Callable[..., Task]] = {"grpafusion": GRPAFusionTask, "siamese": SiameseTask}


def train(
    recipe: Recipe,
    data: TrainingData,
    out: str | Path,
    *,
    device: str | None = None,
    progress: Progress = lambda record: None,
) -> Record:
    """Train a network into the new file `out`, and return the record that is stored in it.

    A run that was stopped resumes when it is called again with the same recipe, data and `out`.
    """
    out, target = Path(out).expanduser(), runtime.device(device)
    if out.suffix != ".safetensors":
        raise InputError(f"Weights cannot be saved as {out}. End the name in .safetensors.")
    if not data.training or not data.validation:
        raise InputError("Training needs at least one training pair and one validation pair.")
    with _claimed(out):
        return fit(*_prepare(recipe, data, target), out, progress)


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    """Hours of training are neither overwritten nor mixed with another run's."""
    out.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out.with_name(f".{out.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is training into {out}. Choose another --out.") from None
    try:
        if out.exists():
            raise InputError(f"{out} exists already. Choose another --out, or delete it.")
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _prepare(
    recipe: Recipe, data: TrainingData, device: torch.device
) -> tuple[Callable[[], Task], Record]:
    if isinstance(recipe, GRPAFusionRecipe):
        training, validation = (
            reading.read_pairs(pairs, recipe.side, recipe.resize)
            for pairs in (data.training, data.validation)
        )
    else:
        training = _sharp_images(data.training, reading.TRAINING_PHOTOGRAPHS)
        validation = _sharp_images(data.validation, reading.VALIDATION_PHOTOGRAPHS)
    plan = {
        "network": recipe.network,
        "recipe": asdict(recipe),
        "steps": recipe.steps or -(-recipe.epochs * len(training) // recipe.batch),
        "data": {
            "name": data.name,
            "split": data.split,
            "training": len(training),
            "validation": len(validation),
            "sha256": _digest([*training, *validation]),
        },
    }
    return partial(TASKS[recipe.network], recipe, training, validation, device), plan


def _sharp_images(pairs: Sequence[reading.Pair], photographs: Sequence[str]) -> list[NDArray]:
    visible = [pair[1] for pair in reading.read_pairs(pairs, PATCH, resize=False)]
    return reading.photographs(photographs) + visible


def _digest(images: Sequence[NDArray]) -> str:
    digest = hashlib.sha256()
    for image in images:
        digest.update(image.tobytes())
    return digest.hexdigest()
