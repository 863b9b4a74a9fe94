"""From a recipe and image pairs to a weight file."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.training import resuming, weight_file
from fusionmetrics.methods.training.data import TrainingData
from fusionmetrics.methods.training.loop import TrainingLoop
from fusionmetrics.methods.training.recipes import TrainingRecipe


def train(
    recipe: TrainingRecipe,
    data: TrainingData,
    out: str | Path,
    *,
    device: str | None = None,
    force: bool = False,
    on_step: Callable[[dict[str, Any]], None] = lambda record: None,
) -> dict[str, Any]:
    """Train a network into the file `out`, and return the record that is stored in it.

    A run that was stopped resumes when it is called again with the same recipe, data and `out`.
    Only with `force` is an existing `out` replaced, or a checkpoint that cannot be resumed.
    `on_step` gets the record at first and after each step.
    """
    out, target = Path(out).expanduser(), runtime.device(device)
    if out.suffix != ".safetensors" or out.is_dir():
        raise InputError(f"Weights cannot be saved as {out}. Name a file ending in .safetensors.")
    if not data.training or not data.validation:
        raise InputError("Training needs at least one training pair and one validation pair.")
    checkpoint = resuming.checkpoint_path(out)
    # Leaving inference mode also turns gradients on, whatever the caller has set.
    with _only_writer(out), runtime.computing(target), torch.inference_mode(False):
        if os.path.lexists(out) and not force:
            raise InputError(f"{out} exists already. Choose another --out, or give --force.")
        training, validation = recipe.read(data)
        plan = _plan(recipe, data, training, validation)
        loop = TrainingLoop(recipe, training, validation, plan, target)
        if os.path.lexists(checkpoint):
            if not (refusal := resuming.why_not_resumable(checkpoint, plan)):
                loop.resume(checkpoint)
            elif not force:
                raise InputError(refusal)
        loop.run(checkpoint, on_step)
        if os.path.lexists(out) and not force:
            raise InputError(
                f"{out} was created during training, and would be replaced. Move it, or give "
                "--force, and repeat the command. The training is kept."
            )
        weight_file.write(out, loop.network.state_dict(), loop.record)
        checkpoint.unlink(missing_ok=True)
    return loop.record


@contextmanager
def _only_writer(out: Path) -> Iterator[None]:
    """Hours of training are not mixed with another run's."""
    lock = FileLock(out.with_name(f".{out.name}.lock"))
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is training into {out}. Choose another --out.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {out.parent}: {error}. Choose another --out.") from error
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def _plan(
    recipe: TrainingRecipe,
    data: TrainingData,
    training: Sequence[NDArray],
    validation: Sequence[NDArray],
) -> dict[str, Any]:
    """All that decides the weights."""
    digest = hashlib.sha256()
    for image in (*training, *validation):
        digest.update(image.tobytes())
    return {
        "network": recipe.network,
        "recipe": asdict(recipe),
        "steps": recipe.steps or -(-recipe.epochs * len(training) // recipe.batch),
        "data": {
            "name": data.name,
            "split": data.split,
            "training": len(training),
            "validation": len(validation),
            "sha256": digest.hexdigest(),
        },
    }
