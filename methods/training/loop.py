"""The training loop: schedule, validation, checkpoints and exact resumption."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.training import weight_file
from fusionmetrics.methods.training.recipes import Recipe

VALIDATIONS = 20
CHECKPOINT_SECONDS = 60

Record = dict[str, Any]
Progress = Callable[[Record], None]


class Task(Protocol):
    """What the loop needs of a network. `loss` must depend on nothing but weights and step."""

    @property
    def recipe(self) -> Recipe: ...
    @property
    def network(self) -> nn.Module: ...
    @property
    def optimiser(self) -> torch.optim.Optimizer: ...
    def loss(self, step: int) -> Tensor: ...
    def validate(self) -> dict[str, float]: ...


def checkpoint_path(out: Path) -> Path:
    return out.with_name(out.name + ".checkpoint")


def fit(make_task: Callable[[], Task], plan: Record, out: Path, progress: Progress) -> Record:
    """Train for `plan["steps"]` steps, from the checkpoint if there is one, and write `out`.

    `plan` is all that decides the weights. `progress` gets the record at first and after each step.
    """
    checkpoint, steps = checkpoint_path(out), plan["steps"]
    with runtime.computing(), _seeded(plan["recipe"]["seed"]):
        task = make_task()
        record = {**plan, "step": 0, "cpu seconds": 0.0, "recent losses": [], "curve": []}
        if checkpoint.exists():
            record = _resume(task, plan, checkpoint)
        progress(record)
        saved = time.monotonic()
        while record["step"] < steps:
            started = time.process_time()
            record["recent losses"].append(_step(task, record["step"], steps))
            record["step"] += 1
            validating = record["step"] % -(-steps // VALIDATIONS) == 0 or record["step"] == steps
            if validating:
                _validate(task, record)
            record["cpu seconds"] += time.process_time() - started
            if validating or time.monotonic() - saved > CHECKPOINT_SECONDS:
                _save_checkpoint(task, record, checkpoint)
                saved = time.monotonic()
            progress(record)
    del record["recent losses"]
    weight_file.write(out, task.network.state_dict(), record)
    checkpoint.unlink()
    return record


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        # The moments of idle units decay into denormals, which are many times slower.
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)


def _step(task: Task, step: int, steps: int) -> float:
    for group in task.optimiser.param_groups:
        group["lr"] = task.recipe.rate_at(step, steps)
    task.optimiser.zero_grad()
    loss = task.loss(step)
    if not loss.isfinite():
        raise InputError(f"Training diverged at step {step + 1}. Start again with a lower rate.")
    loss.backward()
    if task.recipe.clip:
        nn.utils.clip_grad_norm_(task.network.parameters(), task.recipe.clip)
    task.optimiser.step()
    return loss.item()


def _validate(task: Task, record: Record) -> None:
    losses = record["recent losses"]
    with torch.no_grad():
        scores = task.validate()
    record["curve"].append(
        {"step": record["step"], "training loss": sum(losses) / len(losses), **scores}
    )
    losses.clear()


def _save_checkpoint(task: Task, record: Record, path: Path) -> None:
    tensors = task.network.state_dict()
    for name, parameter in task.network.named_parameters():
        for key, moment in task.optimiser.state[parameter].items():
            tensors[f"{name}/{key}"] = moment
    weight_file.write(path, tensors, record)


def _resume(task: Task, plan: Record, path: Path) -> Record:
    tensors, record = weight_file.read(path, plan["network"])
    if changed := [key for key in plan if record.get(key) != plan[key]]:
        raise InputError(
            f"{path} is from a run with other settings ({', '.join(changed)}). Repeat that run's "
            "command to resume it, choose another --out, or delete the checkpoint."
        )
    weight_file.fill(task.network, {k: t for k, t in tensors.items() if "/" not in k}, path)
    state = task.optimiser.state_dict()
    for index, (name, parameter) in enumerate(task.network.named_parameters()):
        # The fused optimiser pairs elements by address, so moments need the parameter's layout.
        state["state"][index] = {
            key.removeprefix(f"{name}/"): torch.empty_like(parameter).copy_(t) if t.ndim else t
            for key, t in tensors.items()
            if key.startswith(f"{name}/")
        }
    task.optimiser.load_state_dict(state)
    return record
