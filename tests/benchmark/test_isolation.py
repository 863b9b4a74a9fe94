"""A user's method has its processes to itself, and one process for each GPU."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import make_pairs, run

# Stands in for PyTorch on a machine with two GPUs, which the tests cannot count on.
ON_A_MOCK_GPU = """
import os, sys, time
from pathlib import Path
from types import SimpleNamespace as Space
from unittest.mock import MagicMock

log = Path(__file__).with_name("log")
def say(*words):
    with log.open("a") as file:
        print(*words, file=file)

torch = MagicMock(nn=Space(Module=type("Module", (), {})))
torch.backends.mps.is_available.return_value = False
torch.cuda = Space(
    is_initialized=lambda: True,
    device_count=lambda: 1 if "CUDA_VISIBLE_DEVICES" in os.environ else 2,
    max_memory_allocated=lambda number: number == 0,
    get_device_name=lambda number: "Mock GPU",
    synchronize=lambda number: time.sleep(pending.pop() if pending else 0),
)
pending = []
for name in ("torch", "torch.nn.modules.module"):
    sys.modules[name] = type(sys)(name)
    sys.modules[name].__getattr__ = lambda name: getattr(torch, name)

def fuse(a, b, name=""):
    import psutil
    ours = [it for it in psutil.Process().parent().children() if it.status() != "zombie"]
    say(name, os.getpid(), os.environ.get("CUDA_VISIBLE_DEVICES"), len(ours))
    pending.append(0.02)
    return (a + b) / 2
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def levels(finished):
    paths = {label: finished.image_path(label, "1") for label in finished.methods}
    return {label: np.array(Image.open(path))[0, 0] for label, path in paths.items()}


def test_two_repositories_keep_their_own_modules_path_and_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, level in (("A", 0.2), ("B", 0.4)):
        write(tmp_path / name / "net.py", f"LEVEL = {level}")
        write(tmp_path / name / "gain.txt", str(1 if name == "A" else 2))
        write(
            tmp_path / name / "scripts" / "m.py",
            "import os, pathlib, sys\n"
            "top = pathlib.Path(__file__).parents[1]\n"
            "sys.path.append(str(top)); os.chdir(top)\n"
            "from net import LEVEL\n"
            "def fuse(a, b): return 0 * a + LEVEL * float(open('gain.txt').read())\n",
        )
    write(tmp_path / "gain.txt", "0.6")
    methods = {"A": "A/scripts/m.py:fuse", "B": "B/scripts/m.py:fuse"}
    methods["here"] = lambda a, b: 0 * a + float(Path("gain.txt").read_text())
    path = sys.path[:]

    finished = run(make_pairs(Path("data"), 1), methods, "out")
    assert levels(finished) == {"A": 51, "B": 204, "here": 153}
    assert (Path.cwd(), sys.path, "net" in sys.modules) == (tmp_path, path, False)


def test_a_users_file_never_runs_in_the_callers_process(tmp_path):
    file = write(tmp_path / "m.py", "import os\nos.environ['RAN'] = '1'\ndef f(a, b): return a")
    assert not run(make_pairs(tmp_path / "data", 1), f"{file}:f", tmp_path / "out").failures
    assert "RAN" not in os.environ


@pytest.mark.skipif(sys.platform == "win32", reason="a launcher stands between the processes")
def test_one_method_at_a_time_has_the_gpus_with_one_process_on_each(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    file = write(tmp_path / "m.py", ON_A_MOCK_GPU)
    methods = {name: f"{file}:fuse[name={name}]" for name in "xy"}
    finished = run(make_pairs(tmp_path / "data", 6), methods, tmp_path / "out", jobs=4)

    calls = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
    assert "".join(name for name, *_ in calls).count("xy") == 1
    for method in "xy":
        workers = {pid: gpu for name, pid, gpu, _ in calls if name == method}
        assert sorted(workers.values()) == ["1", "None"]
    assert max(int(alive) for *_, alive in calls) <= 2
    assert {method.device for method in finished.methods.values()} == {"Mock GPU"}
    assert finished.times.seconds.min() >= 0.02  # A sleep never ends early.


def test_the_parameters_of_a_model_that_a_function_calls_are_counted(tmp_path):
    file = write(
        tmp_path / "m.py",
        "import torch\nfrom torch import nn\n"
        "from fusionmetrics.methods import register\n"
        "net = nn.Sequential(nn.Conv2d(2, 1, 2, 2), nn.Upsample(scale_factor=2))\n"
        "@register('Mine', tensors=True, pad=2)\n"
        "def fuse(a, b): return net(torch.cat([a, b], 1)).sigmoid()\n",
    )
    finished = run(make_pairs(tmp_path / "data", 1, (41, 47)), f"{file}:fuse", tmp_path / "out")
    assert (finished.failures, finished.methods["Mine"].parameters) == ([], 9)
