"""The same tasks on Dask distributed. Each thread of a Dask worker drives one worker process."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

from fusionmetrics.benchmark.workers.crew import Crew
from fusionmetrics.benchmark.workers.dispatch import Pool
from fusionmetrics.benchmark.workers.messages import Job, Outcome, Task
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

_CONNECT_SECONDS = 10


@contextmanager
def cluster_pool(job: Job, address: str, jobs: int | None) -> Iterator[Pool]:
    with _connect(address) as client:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        if not client.nthreads():
            logging.getLogger("fusionmetrics").warning(f"Waiting for a Dask worker at {address}.")
            client.wait_for_workers(1)
        # Sent once. Unlike scattered data, a task's result is made again if its holder dies.
        shared = client.submit(_checked, job, VERSION, pure=False)
        executor = client.get_executor(pure=False)

        def slots() -> int:
            try:
                # Two for each thread, so that none waits for the network.
                return jobs or 2 * max(1, sum(client.nthreads().values()))
            except OSError as error:  # Not to be taken for a full disk.
                raise CancelledError(error) from error

        try:
            yield Pool(partial(executor.submit, _perform, shared), slots)
        except (KilledWorker, CancelledError, ClosedClientError) as error:
            raise InputError(
                f"The cluster at {address} was lost, or its workers keep dying. Finished work is "
                "kept: mend the cluster and give the same command again."
            ) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            '--scheduler needs Dask. In the fusionmetrics checkout, run: pip install ".[cluster]"'
        ) from error
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://HOST:8786."
        ) from error


def _checked(job: Job, version: str) -> Job:
    if version != VERSION:
        raise InputError(
            f"A Dask worker has fusionmetrics {VERSION}, and this machine {version}. "
            "Install the same release on all."
        )
    return job


def _perform(job: Job, task: Task) -> list[Outcome]:
    return list(Crew(job).perform(task))
