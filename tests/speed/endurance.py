"""Long checks of `fusionmetrics run`, through its command line. Each prints what it measured.

python tests/speed/endurance.py kills | memory | cores
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from made_datasets import photographs
from running import start, wait_until

SMALL, LARGE = (128, 128), (1024, 1280)
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def kills(folder):
    """Kill one run twenty times, each time at a random moment, and compare it with a whole one."""
    data, whole, broken = photographs(folder / "data", 400, SMALL), folder / "a", folder / "b"
    options = "--dataset", data, "--methods", "dwt", "--metrics", "en,qabf", "--out"
    finish(start(*options, whole, **SILENT))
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
    return sum(len(os.listdir(folder)) for folder in run.glob("fused/*/*"))  # noqa: PTH208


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
    checks = {check.__name__: check for check in (kills, memory, cores)}
    if len(sys.argv) != 2 or sys.argv[1] not in checks:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        raise SystemExit(not checks[sys.argv[1]](Path(scratch)))
