"""Long checks of `fusionmetrics run`, through its command line. Each prints what it measured.

python tests/speed/endurance.py kills | kills_on_dask | memory | cores | third_run
"""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from dask_cluster import local_cluster
from made_datasets import photographs
from running import start, wait_until

SMALL, LARGE = (128, 128), (1024, 1280)
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
NETWORK = """
from pathlib import Path
import torch
from torch import nn

class Net(nn.Sequential):
    def forward(self, a, b):
        with Path(__file__).with_name("calls").open("a") as log:
            log.write(".")
        return super().forward(torch.cat([a, b], 1)).sigmoid()

torch.manual_seed(0)
net = Net(*(nn.Conv2d(*sizes, 3, padding=1) for sizes in ((2, 32), (32, 32), (32, 1))))
"""


def kills(folder, *scheduler):
    """Kill one run twenty times, each time at a random moment, and compare it with a whole one."""
    data, whole, broken = photographs(folder / "data", 200, SMALL), folder / "a", folder / "b"
    (folder / "mine.py").write_text("def blend(a, b): return 0.6 * a + 0.4 * b")
    methods = f"dwt,{folder / 'mine.py'}:blend"
    options = "--dataset", data, "--methods", methods, "--metrics", "en,qabf", "--out"
    finish(start(*options, whole, **SILENT))
    options = *scheduler, *options
    total, chance = count_images(whole), random.Random(0)
    # Four kills land in the start-up, fourteen among the results and two after the last of them.
    marks = [0] * 4 + [chance.randrange(total) for _ in range(14)] + [total] * 2
    for number, mark in enumerate(sorted(marks), 1):
        process = start(*options, broken, **SILENT)
        wait_until(lambda: count_images(broken) >= mark)  # noqa: B023
        time.sleep(chance.uniform(0, 1 if mark in (0, total) else 0.05))
        workers = psutil.Process(process.pid).children()
        process.kill()
        status = process.wait()
        _, left = psutil.wait_procs(workers, timeout=10)
        left = [worker for worker in left if worker.status() != psutil.STATUS_ZOMBIE]
        print(f"kill {number}: status {status}, {count_images(broken)} images, {len(left)} orphans")
    finish(start(*options, broken, **SILENT))
    same = contents(whole) == contents(broken)
    print(f"scores.csv, run.json, the leaderboards and {total} images are identical: {same}")
    return same


def kills_on_dask(folder):
    """The same on a cluster of two workers, against a whole run without one."""
    with local_cluster(folder, workers=2) as (address, (_, *workers)):
        same = kills(folder, "--scheduler", address)
        family = (
            it for worker in workers for it in psutil.Process(worker.pid).children(recursive=True)
        )
        left = [it for it in family if "workers.child" in str(it.cmdline())]
        print(f"Processes of ours left on the cluster: {len(left)}")
        return same and not left


def third_run(folder):
    """A user's network, run three times without a change."""
    data = photographs(folder / "data", 40, (480, 640))
    (folder / "net.py").write_text(NETWORK)
    options = "--dataset", data, "--methods", f"{folder / 'net.py'}:net", "--no-controls"
    for number in (1, 2, 3):
        begun, log = time.time(), folder / "calls"
        finish(start(*options, "--metrics", "en,qabf", "--out", folder / "run", **SILENT))
        calls = len(log.read_text())
        print(f"run {number}: {time.time() - begun:.1f} s, {calls} calls of the network")
        log.unlink()
    return calls == 1


def memory(folder):
    """Peak resident memory of the main process and of the largest worker."""
    for shape, counts in ((LARGE, (30, 300)), (SMALL, (350, 3500))):
        data = photographs(folder / f"data-{shape[0]}", counts[1], shape)
        for count in counts:
            options = "--methods", "average,max", "--no-controls", "--metrics", "en,sf,ag,qabf"
            subset = link_first(data, count, folder / f"{count}")
            process = start("--dataset", subset, *options, "--out", folder / f"r{count}", **SILENT)
            main, worker = peaks(process)
            print(f"{count} pairs of {shape[1]}×{shape[0]}: main {main} MB, worker {worker} MB")
    return True


def cores(folder):
    """Whole commands on one worker and on two."""
    for shape, count in ((LARGE, 120), (SMALL, 3500)):
        data, seconds = photographs(folder / f"data-{count}", count, shape), {}
        options = "--dataset", data, "--methods", "dwt,average", "--no-controls"
        finish(start(*options, "--limit", 1, "--out", folder / f"warm-{count}", **SILENT))
        for jobs in (1, 2):
            out, begun = folder / f"{count}-{jobs}", time.time()
            finish(start(*options, "--jobs", jobs, "--out", out, **SILENT))
            written = [file.stat().st_mtime for file in out.glob("fused/**/*.png")]
            seconds[jobs] = time.time() - begun, max(written) - min(written)
        for what, one, two in zip(
            ("command", "first to last result"), *seconds.values(), strict=True
        ):
            print(f"{count} pairs of {shape[1]}×{shape[0]}, {what}: ", end="")
            print(f"{one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f}×", flush=True)
    return True


def finish(process):
    if process.wait():
        raise SystemExit(f"This ended with status {process.returncode}: {' '.join(process.args)}")


def count_images(run):
    return len(list(run.glob("fused/*/*/*.png")))


def contents(run):
    patterns = "scores.csv", "run.json", "leaderboard.*", "fused/*/*/*"
    files = (file for pattern in patterns for file in run.glob(pattern))
    return {file.relative_to(run): file.read_bytes() for file in files}


def link_first(data, count, target):
    for role in ("ir", "vi"):
        (target / role).mkdir(parents=True)
        for number in range(count):
            (target / role / f"{number}.png").hardlink_to(data / role / f"{number}.png")
    return target


def peaks(process):
    main, highest = psutil.Process(process.pid), [0, 0]
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            workers = (worker.memory_info().rss for worker in main.children())
            highest = list(map(max, highest, (main.memory_info().rss, max(workers, default=0))))
        time.sleep(0.02)
    finish(process)
    return [round(peak / 1e6) for peak in highest]


if __name__ == "__main__":
    checks = {check.__name__: check for check in (kills, kills_on_dask, memory, cores, third_run)}
    if len(sys.argv) != 2 or sys.argv[1] not in checks:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(not checks[sys.argv[1]](Path(scratch)))
