"""Our weight files: safetensors, with a JSON record of how they were trained in the header."""

import json
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor, nn

from fusionmetrics._support.files import write_atomically
from fusionmetrics.errors import InputError
from fusionmetrics.methods.training.weight_record import FORMAT, RECORD_KEY, read_header


def write(path: Path, tensors: dict[str, Tensor], record: dict[str, Any]) -> None:
    """Replace `path` in one step, so that an interruption leaves the old file whole."""
    packed = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    header = {RECORD_KEY: json.dumps({"format": FORMAT, **record})}
    write_atomically(path, safetensors.torch.save(packed, header))


def read(path: Path, network: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the record of a file that `fusionmetrics train NETWORK` wrote."""
    remedy = f"Give a file that `fusionmetrics train {network}` wrote."
    if (header := read_header(path)) is None:
        raise InputError(f"{path} is damaged, or is not one of our weight files. {remedy}")
    record, _ = header
    version, held = record["format"], record["network"]
    if version != FORMAT:
        raise InputError(f"{path} is in weight format {version}. Upgrade fusionmetrics to read it.")
    if held != network:
        raise InputError(f"{path} holds weights for {held}, not for {network}. {remedy}")
    return safetensors.torch.load(path.read_bytes()), record


def fill(network: nn.Module, tensors: dict[str, Tensor], path: Path) -> None:
    """Set every parameter of `network`, so that none is left random."""
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise InputError(
            f"The tensors in {path} do not fit the network. Give the finished weight file of a "
            "training run."
        ) from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{path} holds weights that are not finite. Train or copy it again.")
