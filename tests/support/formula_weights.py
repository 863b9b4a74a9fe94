"""Checkpoints in their authors' formats, filled by a formula. Their images mean nothing.

`tests/methods/networks/formula/METHOD.csv` lists the names and shapes of the tensors in the
authors' file. `k` seeds a tensor's filling, and is empty for a buffer. `sum` is the sum of the
filling that the authors' own network was run with, where it was.
"""

import csv
import math

import numpy as np
import scipy.io
import torch
from shared_files import REPOSITORY

FORMULA = REPOSITORY / "tests/methods/networks/formula"
TENSORFLOW = ("fusiongan", "sdnet", "u2fusion")  # their kernels have the outputs last
KERNEL_GAINS = {"cddfuse": 0.65, "emma": 0.6}  # or their results would saturate

# Byte offsets of each layer's bias and kernel, from the index of the official checkpoint.
FUSIONGAN_OFFSETS = [
    (1_601_416, 1_602_440),
    (1_656_712, 1_657_224),
    (4_935_560, 4_935_816),
    (5_231_496, 5_231_624),
    (5_305_480, 5_305_484),
]

VGG_19 = [64, 64, "pool", 128, 128, "pool", 256, 256, 256, 256, "pool", 512]


def filling(k, shape, fan_in):
    s = (7919 * np.arange(math.prod(shape)) + 104_729 * k + 12_345) % 999_983
    u = (2 * (s**3 % 999_983) / 999_983 - 1).reshape(shape)
    return u * (0.1 if len(shape) == 1 else min(0.9, math.sqrt(6 / fan_in)))


def formula_tensors(method):
    """Every tensor of the authors' file, by name, in float64."""
    tensors = {}
    with (FORMULA / f"{method}.csv").open() as file:
        for row in csv.DictReader(file):
            name, shape = row["name"], tuple(map(int, row["shape"].split("x")))
            if not row["k"]:
                tensors[name] = np.zeros(shape, np.int8)
                continue
            fan_in = math.prod(shape) / shape[-1 if method in TENSORFLOW else 0]
            is_scale = len(shape) == 1 and name.endswith((".weight", ".running_var"))
            tensors[name] = filling(int(row["k"]), shape, fan_in) + is_scale
            tensors[name] *= KERNEL_GAINS.get(method, 1) if len(shape) == 4 else 1
            assert not row["sum"] or abs(tensors[name].sum() - float(row["sum"])) < 1e-8
    return tensors


def vgg_layers():
    """(kernel as out × in × 3 × 3, bias) for each convolution up to conv4_1; None for a pool."""
    layers, inputs = [], 3
    for k, width in enumerate(VGG_19):
        if width == "pool":
            layers.append(None)
            continue
        kernel = filling(2 * k, (width, inputs, 3, 3), 9 * inputs)
        layers.append((np.float32(kernel), np.float32(filling(2 * k + 1, (width,), 1) / 10)))
        inputs = width
    return layers


def checkpoint_for(method, folder):
    """A file in the authors' format, filled by the formula and written in `folder`."""
    if method == "dlf":
        return _write_matconvnet(folder / "vgg.mat")
    tensors = formula_tensors(method)
    if method == "sdnet":
        training_only = np.full(67_091 - 28_705, np.nan)
        values = np.concatenate([*(t.ravel() for t in tensors.values()), training_only])
        values.astype("<f4").tofile(folder / "sdnet.data")
        return folder / "sdnet.data"
    if method == "u2fusion":
        np.concatenate([t.ravel() for t in tensors.values()], dtype="<f4").tofile(
            folder / "u2.data"
        )
        return folder / "u2.data"
    if method == "fusiongan":
        # What the test program does not restore is NaN here, so that reading it would show.
        values = np.full(5_305_616 // 4, np.nan, "<f4")
        for i, offsets in enumerate(FUSIONGAN_OFFSETS, 1):
            for kind, offset in zip("bw", offsets, strict=True):
                tensor = tensors[f"fusion_model/layer{i}/{kind}{i}"]
                values[offset // 4 : offset // 4 + tensor.size] = tensor.ravel()
        values.tofile(folder / "CGAN.data")
        return folder / "CGAN.data"
    state = {name: torch.from_numpy(tensor) for name, tensor in tensors.items()}
    if method == "superfusion":
        optimiser = torch.optim.Adam([torch.zeros(1, requires_grad=True)]).state_dict()
        state = {"DM": {}, "FN": state, "FN_opt": optimiser, "ep": 1, "total_it": 1}
    if method == "cddfuse":
        flat, state = state, {}
        for name, tensor in flat.items():
            entry, inner = name.split(".", 1)
            state.setdefault(entry, {})[inner] = tensor
    torch.save(state, folder / f"{method}.pth")
    return folder / f"{method}.pth"


def _write_matconvnet(path):
    layers, stage, step = [], 1, 1
    for layer in vgg_layers():
        if layer is None:
            layers.append({"name": f"pool{stage}", "type": "pool", "method": "max"})
            stage, step = stage + 1, 1
            continue
        weights = np.empty((1, 2), object)
        weights[0] = layer[0].transpose(2, 3, 1, 0), layer[1][:, None]
        layers.append({"name": f"conv{stage}_{step}", "type": "conv", "weights": weights})
        layers.append({"name": f"relu{stage}_{step}", "type": "relu", "weights": []})
        step += 1
    scipy.io.savemat(path, {"layers": np.array([layers], object), "meta": {"inputs": "data"}})
    return path
