"""A changed method gets another fingerprint, and an unchanged one keeps its own."""

import functools
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import torch
from pictures import scene

from fusionmetrics.fingerprint import code_fingerprint
from fusionmetrics.methods import fuse, register, registry, resolve
from fusionmetrics.methods.classical import gff
from fusionmetrics.source_files import imported_files

PROJECT = {
    "mine.py": """
import dataclasses, enum, functools, logging, os, re, threading
from pathlib import Path
import numpy as np
from parts import layers

NAMES, LOCK, LOG = {"x", "y", "z"}, threading.Lock(), logging.getLogger("mine")
GAIN = float(os.environ.get("GAIN", 1))

@dataclasses.dataclass
class Settings:
    kind: enum.Enum = enum.Enum("Kind", "soft hard").soft
    pattern: re.Pattern = re.compile("x")

@functools.cache
def half():
    return 0.5 if "x" in {"x", "y", "z"} else 0

def f(a, b):
    import late
    with LOCK, open("calls.log", "a") as log:
        LOG.debug("%s", Settings(), log.write(str(NAMES)))
    return a * half() * layers.gain() * late.GAIN * GAIN * np.load(Path("parts", "gain.npy"))
""",
    "parts/layers.py": "from . import deep\ndef gain(): return deep.GAIN",
    "parts/deep.py": "GAIN = 0.5",
    "late.py": "GAIN = 0.5",
    "unused.py": "GAIN = 0.5",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_registered", {})
    Path("parts").mkdir()
    for name, text in PROJECT.items():
        Path(name).write_text(text)
    np.save("parts/gain.npy", 1)
    return lambda: resolve("mine.py:f").fingerprint()


@pytest.mark.parametrize("file", ["mine.py", "parts/deep.py", "late.py", "unused.py"])
def test_an_edit_counts_if_the_file_is_imported(project, file):
    before = project()
    Path(file).write_text(PROJECT[file].replace("0.5", "0.6"))
    assert (project() == before) == (file == "unused.py")


def test_named_weights_and_settings_read_on_import_count(project, monkeypatch):
    seen = {project()}
    np.save("parts/gain.npy", 2)
    seen.add(project())
    monkeypatch.setenv("GAIN", "0.5")
    assert len(seen | {project()}) == 3


def test_it_is_the_same_after_use_and_in_other_processes(project):
    choice = resolve("mine.py:f")
    before = choice.fingerprint()
    fuse(choice, scene(1), scene(2))
    assert choice.fingerprint() == project() == before
    script = "from fusionmetrics.methods import resolve; print(resolve('mine.py:f').fingerprint())"
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
        assert printed.decode().strip() == before


def notebook(source):
    namespace = {"__name__": "__main__", "np": np, "torch": torch, "functools": functools}
    exec(compile(source, "<cell>", "exec"), namespace)
    return namespace["f"]


@pytest.mark.parametrize(
    "cell",
    [
        "def f(a, b): return a * %s",
        "def f(a, b, gain=%s): return a * gain",
        "GAIN = %s\ndef f(a, b): return [a * GAIN for _ in 'x'][0]",
        "def g(): return %s\ndef f(a, b): return a * g()",
        "f = (lambda gain: lambda a, b: a * gain)(%s)",
        "f = functools.partial(np.clip, max=%s)",
        "K = np.ones(5000); K[2500] = %s\ndef f(a, b): return a * K",
        "K = {'x': [{%s}]}; K['self'] = K\ndef f(a, b): return a * K",
        "@torch.no_grad()\ndef f(a, b): return a * %s",
        "class Base:\n  gain = %s\nclass M(Base):\n  def go(s, a, b): return a\nf = M().go",
        "class M:\n  def __call__(s, a, b): return a\nf = M(); f.gain = %s",
        "class M:\n  @functools.cached_property\n  def k(s): return %s\nf = lambda a, b: M().k",
        "f = torch.nn.Linear(1, 1, bias=False); f.weight.data[:] = %s",
        "f = torch.nn.Sequential(torch.nn.LeakyReLU(%s))",
        "import numba\n@numba.njit\ndef f(a, b): return a * %s",
    ],
)
def test_code_and_values_that_are_in_no_file(cell):
    first, again, changed = (code_fingerprint(notebook(cell % gain)) for gain in (0.5, 0.5, 0.6))
    assert first == again != changed


def test_an_object_that_cannot_be_pickled_is_judged_by_its_attributes():
    class Model:
        def __call__(self, a, b):
            return a

    model = Model()
    model.lock, model.gain = threading.Lock(), 1
    before = code_fingerprint(model)
    model.gain = 2
    assert code_fingerprint(model) != before


def test_options_facts_and_weights_count_but_the_label_does_not(project):
    def of(**facts):
        return resolve(register("mine", np.maximum, **facts)).fingerprint()

    specs = ["max", "average", "dwt", "dwt[levels=3]", "dwt[output=peak]"]
    seen = [resolve(spec).fingerprint() for spec in specs] + [of(), of(scale=255), of(colour=True)]
    for content in "one", "two":
        Path("model").write_text(content)
        seen += [of(weights="model"), resolve("csr[weights=model]").fingerprint()]
    assert len(set(seen)) == len(seen)
    assert resolve("Label=DWT[levels=4]").fingerprint() == resolve("dwt").fingerprint()


def test_a_built_in_method_covers_what_it_imports_and_no_other_method():
    files, _ = imported_files([(Path(gff.__file__), gff.__package__)])
    names = {file.name for file in files}
    assert {"gff.py", "guided.py", "filters.py", "padding.py"} <= names
    assert "adf.py" not in names
