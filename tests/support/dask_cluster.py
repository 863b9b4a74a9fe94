"""A real Dask scheduler and its worker processes, all on loopback."""

import json
import subprocess
import sys
from contextlib import contextmanager

import psutil
from running import wait_until


@contextmanager
def local_cluster(folder, workers):
    """The scheduler's address, and the processes: the scheduler, then the workers."""
    processes, file = [], folder / "scheduler.json"

    def dask(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    dask("scheduler", "--port", "0")
    for _ in range(workers):
        dask("worker", "--nthreads", "1", "--local-directory", folder)
    try:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield json.loads(file.read_text())["address"], processes
    finally:
        for process in processes:
            kill_family(process)


def kill_family(process):
    if process.poll() is None:
        children = psutil.Process(process.pid).children()
        process.kill()
        process.wait()
        for child in children:
            child.kill()
