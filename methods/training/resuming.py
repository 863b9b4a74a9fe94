"""The checkpoint of an unfinished training run: its weights, optimiser state and record."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer

from fusionmetrics.methods.training import weight_file
from fusionmetrics.methods.training.weight_record import read_header


def checkpoint_path(out: Path) -> Path:
    return out.with_name(out.name + ".checkpoint")


def why_not_resumable(path: Path, plan: dict[str, Any]) -> str | None:
    """The cause and the remedy, unless the file is the checkpoint of a run with this plan."""
    record, _ = read_header(path) or ({}, 0)
    if "recent losses" not in record:
        return (
            f"{path} is damaged or is not a checkpoint, and training would replace it. Move it, "
            "choose another --out, or give --force."
        )
    if changed := [key for key in plan if record.get(key) != plan[key]]:
        return (
            f"{path} is from a run with other settings ({', '.join(changed)}). Repeat that run's "
            "command to resume it, choose another --out, or give --force to start again."
        )
    return None


def save(path: Path, network: nn.Module, optimiser: Optimizer, record: dict[str, Any]) -> None:
    tensors = network.state_dict()
    for name, parameter in network.named_parameters():
        for key, moment in optimiser.state[parameter].items():
            tensors[f"{name}/{key}"] = moment
    weight_file.write(path, tensors, record)


def restore(path: Path, name: str, network: nn.Module, optimiser: Optimizer) -> dict[str, Any]:
    """Put the saved state into the network called `name` and its optimiser. Returns the record."""
    tensors, record = weight_file.read(path, name)
    weight_file.fill(network, {key: t for key, t in tensors.items() if "/" not in key}, path)
    state = optimiser.state_dict()
    for index, (prefix, parameter) in enumerate(network.named_parameters()):
        # The fused optimiser pairs elements by address, so moments need the parameter's layout.
        state["state"][index] = {
            key.removeprefix(f"{prefix}/"): torch.empty_like(parameter).copy_(t) if t.ndim else t
            for key, t in tensors.items()
            if key.startswith(f"{prefix}/")
        }
    optimiser.load_state_dict(state)
    return record
