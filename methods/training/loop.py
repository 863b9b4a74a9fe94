"""The training loop: steps, validation and checkpoints."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from fusionmetrics._support.progress import progress
from fusionmetrics.errors import InputError
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.networks.torch_settings import seeded
from fusionmetrics.methods.training import resuming
from fusionmetrics.methods.training.recipes import TrainingRecipe

VALIDATIONS = 20
CHECKPOINT_SECONDS = 60


class TrainingLoop:
    """A network in training, and its `record`, which starts from all that decides the weights."""

    def __init__(
        self,
        recipe: TrainingRecipe,
        training: Sequence[NDArray],
        validation: Sequence[NDArray],
        plan: dict[str, Any],
        device: torch.device,
    ) -> None:
        self.recipe, self.training, self.validation = recipe, training, validation
        with seeded(recipe.seed):
            self.network = runtime.place(recipe.new_network(), device)
        self.optimiser = recipe.optimiser(self.network)
        self.record = {**plan, "step": 0, "cpu seconds": 0.0, "recent losses": [], "curve": []}

    def resume(self, checkpoint: Path) -> None:
        self.record = resuming.restore(
            checkpoint, self.recipe.network, self.network, self.optimiser
        )

    def run(self, checkpoint: Path, on_step: Callable[[dict[str, Any]], None]) -> None:
        """Take the remaining steps. `on_step` gets the record at first and after each one."""
        record, steps, saved = self.record, self.record["steps"], time.monotonic()
        on_step(record)
        with progress("Training", steps, record["step"]) as advance:
            while record["step"] < steps:
                started = time.process_time()
                record["recent losses"].append(self._step(record["step"], steps))
                record["step"] = step = record["step"] + 1
                validating = step % -(-steps // VALIDATIONS) == 0 or step == steps
                if validating:
                    self._validate()
                record["cpu seconds"] += time.process_time() - started
                if validating or time.monotonic() - saved > CHECKPOINT_SECONDS:
                    resuming.save(checkpoint, self.network, self.optimiser, record)
                    saved = time.monotonic()
                advance()
                on_step(record)
        del record["recent losses"]

    def _step(self, step: int, steps: int) -> float:
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate_at(step, steps)
        self.optimiser.zero_grad()
        loss = self.recipe.loss(self.network, self.training, step)
        if not loss.isfinite():
            raise InputError(
                f"Training diverged at step {step + 1}. Start again with a lower --rate, and "
                "with --force or another --out."
            )
        loss.backward()
        if self.recipe.clip:
            nn.utils.clip_grad_norm_(self.network.parameters(), self.recipe.clip)
        self.optimiser.step()
        return loss.item()

    def _validate(self) -> None:
        losses = self.record["recent losses"]
        with torch.no_grad():
            scores = self.recipe.validate(self.network, self.validation)
        self.record["curve"].append(
            {"step": self.record["step"], "training loss": sum(losses) / len(losses), **scores}
        )
        losses.clear()
