"""The same tasks on Dask distributed. Each thread of a Dask worker drives one worker process."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakSet

from fusionmetrics.benchmark.workers.dispatch import Executor
from fusionmetrics.benchmark.workers.messages import Job, Outcome, Task
from fusionmetrics.benchmark.workers.pool import Pool
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

_CONNECT_SECONDS = 10

# On a Dask worker. If the run is killed, Dask lets go of its pool, and that ends the workers.
_pools: WeakSet[Pool] = WeakSet()


@contextmanager
def on_cluster(job: Job, address: str, jobs: int | None) -> Iterator[Executor]:
    with _connect(address) as client:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        if not client.nthreads():
            logging.getLogger("fusionmetrics").warning(f"Waiting for a Dask worker at {address}.")
            client.wait_for_workers(1)
        # Sent once. Unlike scattered data, a task's result is made again if its holder dies.
        shared = client.submit(_new_pool, job, VERSION, pure=False)
        executor = client.get_executor(pure=False)

        def workers() -> int:
            try:
                return max(1, sum(client.nthreads().values()))
            except OSError as error:  # Not to be taken for a full disk.
                raise CancelledError(error) from error

        try:
            yield Executor(partial(executor.submit, _perform, shared), workers, most=jobs)
            client.run(_close_pools, job.id)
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


def _new_pool(job: Job, version: str) -> Pool:
    if version != VERSION:
        raise InputError(
            f"A Dask worker has fusionmetrics {VERSION}, and this machine {version}. "
            "Install the same release on all."
        )
    return Pool(job)


def _perform(pool: Pool, task: Task) -> list[Outcome]:
    _pools.add(pool)
    return list(pool.perform(task))


def _close_pools(job_id: str) -> None:
    for pool in list(_pools):
        if pool.job.id == job_id:
            pool.close()
