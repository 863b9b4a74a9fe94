"""A network leaves the caller's process as it found it.

Settings that cannot be undone are tried in a new process. The CUDA branch is tested on its flags
alone, which a build of PyTorch without CUDA has too.
"""

import os
import platform
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from pictures import scene

from fusionmetrics._support.threads import thread_count
from fusionmetrics.methods import fuse
from fusionmetrics.methods.networks import runtime
from fusionmetrics.methods.training.data import TrainingData
from fusionmetrics.methods.training.recipes import recipe_for
from fusionmetrics.methods.training.train import train

pytestmark = pytest.mark.filterwarnings("ignore:.*CUDA is not available")

PAIR = scene(0, (32, 32)), scene(1, (32, 32))
CPU, CUDA = torch.device("cpu"), torch.device("cuda")
backends, cudnn, matmul = torch.backends, torch.backends.cudnn, torch.backends.cuda.matmul
EXACT = ["ieee", "ieee", "ieee", True, False]


def flags():
    precisions = [owner.fp32_precision for owner in (cudnn.conv, cudnn.rnn, matmul)]
    return [*precisions, cudnn.deterministic, cudnn.benchmark]


@contextmanager
def precision(owner, value):
    owner.fp32_precision = value
    try:
        yield
    finally:
        owner.fp32_precision = "none"


def in_new_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def python(program, **environment):
    inherited = {k: v for k, v in os.environ.items() if k != "FUSIONMETRICS_THREADS"}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=inherited | environment, text=True).split()


@pytest.fixture(params=["inference", "training"])
def use_a_network(request, tmp_path):
    if request.param == "inference":
        return lambda: fuse("grpafusion", *PAIR)
    recipe, data = recipe_for("grpafusion", steps=2, side=16), TrainingData("x", [PAIR], [PAIR])
    names = (tmp_path / f"{number}.safetensors" for number in range(9))
    return lambda: train(recipe, data, next(names))["curve"][-1]["validation loss"]


@pytest.fixture
def three_threads_capped_at_one(monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "1")
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


FREED_MEMORY = """
import sys, tempfile, numpy as np, psutil
from fusionmetrics.methods import fuse
from fusionmetrics.methods.training.data import TrainingData
from fusionmetrics.methods.training.recipes import recipe_for
from fusionmetrics.methods.training.train import train
pair = np.random.default_rng(0).integers(0, 256, (2, 48, 48), np.uint8)
fuse("grpafusion", *pair)
with tempfile.TemporaryDirectory() as folder:
    data = TrainingData("x", [pair], [pair])
    train(recipe_for("grpafusion", steps=1), data, folder + "/w.safetensors")
before = psutil.Process().memory_info().rss
blocks = [np.ones(100_000_000, np.uint8) for _ in range(6)]
del blocks
print((psutil.Process().memory_info().rss - before) // 10**6)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="concerns glibc's allocator")
def test_the_600_megabytes_that_the_caller_frees_go_back_to_the_system():
    assert int(python(FREED_MEMORY)[0]) < 20


def test_a_network_runs_after_the_caller_chose_tf32(use_a_network):
    expected = use_a_network()
    with precision(backends, "tf32"):
        np.testing.assert_allclose(use_a_network(), expected, rtol=0.02)
        assert flags()[:3] == ["tf32"] * 3


def test_the_callers_autocast_and_inference_mode_do_not_matter(use_a_network):
    expected = use_a_network()
    with torch.autocast("cpu"), torch.inference_mode():
        np.testing.assert_array_equal(use_a_network(), expected)


def test_no_flag_is_touched_on_a_cpu():
    before = flags()
    with runtime.inference(CPU):
        assert flags() == before != EXACT


@pytest.mark.parametrize("owner", [backends, cudnn, matmul], ids=["all", "cuda", "matmul"])
@pytest.mark.parametrize("value", ["none", "tf32", "ieee"])
def test_on_cuda_the_flags_are_exact_and_come_back_after_an_error(owner, value, monkeypatch):
    monkeypatch.setattr(cudnn, "benchmark", True)
    untouched = flags()
    with precision(owner, value):
        before = flags()
        with pytest.raises(ZeroDivisionError), runtime.inference(CUDA):
            assert flags() == EXACT
            raise ZeroDivisionError
        assert flags() == before
    # What followed the caller's setting before still follows it.
    assert flags() == untouched
    with precision(backends, "ieee"):
        assert flags()[:3] == ["ieee"] * 3


def test_flags_set_in_the_older_way_can_still_be_read():
    program = """
import torch
from fusionmetrics.methods.networks import runtime
torch.set_float32_matmul_precision("high")
torch.backends.cudnn.allow_tf32 = True
with runtime.inference(torch.device("cuda")):
    print(torch.backends.cuda.matmul.fp32_precision, torch.backends.cudnn.conv.fp32_precision)
print(torch.get_float32_matmul_precision(), torch.backends.cudnn.allow_tf32)
"""
    assert python(program) == ["ieee", "ieee", "high", "True"]


@pytest.mark.usefixtures("three_threads_capped_at_one")
def test_two_threads_that_overlap():
    second_is_in, first_is_out = threading.Event(), threading.Event()

    def second():
        with runtime.inference(CUDA):
            second_is_in.set()
            first_is_out.wait(60)
            inside = flags(), torch.get_num_threads()
        return inside, torch.get_num_threads()

    before = flags()
    with ThreadPoolExecutor(1) as pool:
        with runtime.inference(CUDA):
            seen = pool.submit(second)
            second_is_in.wait(60)
        first_is_out.set()
    assert seen.result() == ((EXACT, 1), 3)
    assert flags() == before
    assert torch.get_num_threads() == in_new_thread(torch.get_num_threads) == 3


@pytest.mark.usefixtures("three_threads_capped_at_one")
def test_the_cap_holds_for_this_thread_alone_and_survives_nesting(use_a_network):
    with runtime.computing(CPU):
        use_a_network()
        assert (torch.get_num_threads(), in_new_thread(torch.get_num_threads)) == (1, 3)
    use_a_network()
    assert torch.get_num_threads() == 3


@pytest.mark.parametrize("flushing", [False, True])
def test_the_denormal_mode_stays(flushing, use_a_network):
    def flushes_afterwards():
        if not torch.set_flush_denormal(flushing):
            pytest.skip("this processor has no such mode")
        use_a_network()
        return sys.float_info.min / 2 == 0

    assert in_new_thread(flushes_afterwards) == flushing  # the mode ends with that thread


def test_loading_in_several_threads_does_not_move_the_callers_random_numbers():
    runtime._load.cache_clear()
    state = torch.get_rng_state()
    with ThreadPoolExecutor(3) as pool:
        variants = ["full", "no-psa", "global-average"]
        list(pool.map(lambda variant: fuse("grpafusion", *PAIR, variant=variant), variants))
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize(
    ("openmp", "ours", "expected"),
    [("3", "", 3), ("2,4", "", 2), ("99", "", 8), ("0", "", 8), ("many", "", 8), ("1", "5", 5)],
)
def test_omp_num_threads_caps_our_threads_unless_our_own_variable_is_set(
    openmp, ours, expected, monkeypatch
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(8), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", openmp)
    monkeypatch.setenv("FUSIONMETRICS_THREADS", ours)
    assert thread_count() == expected


@pytest.mark.usefixtures("three_threads_capped_at_one")
def test_omp_num_threads_caps_a_network(monkeypatch):
    monkeypatch.delenv("FUSIONMETRICS_THREADS")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with runtime.inference():
        assert torch.get_num_threads() == 1
