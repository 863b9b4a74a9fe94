"""Against a real Dask scheduler and two worker processes, all on loopback."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from dask_cluster import kill_family, local_cluster
from running import make_pairs, run, wait_until

from fusionmetrics.errors import InputError

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    with local_cluster(tmp_path, workers=2) as started:
        yield started


def test_scores_equal_a_local_runs_though_a_worker_is_killed(cluster, tmp_path):
    address, (_, *workers) = cluster
    data, gate, seen = make_pairs(tmp_path / "data", 8), tmp_path / "gate", tmp_path / "seen"
    seen.mkdir()

    def gated(a, b):
        (seen / str(os.getpid())).touch()
        while not gate.exists():
            time.sleep(0.05)
        if round(float(a[0, 0]) * 255) == 5:
            os._exit(3)
        return (a + b) / 2

    with ThreadPoolExecutor(1) as thread:
        try:
            options = {"scheduler": address, "jobs": None}
            running = thread.submit(run, data, ["dwt", gated], tmp_path / "far", **options)
            wait_until(lambda: len(list(seen.iterdir())) == 2 or running.done())
            kill_family(workers[0])
        finally:
            gate.touch()
        far = running.result()

    near = run(data, ["dwt", gated], tmp_path / "near")
    assert far.files()["scores.csv"] == near.files()["scores.csv"]
    assert far.failures == near.failures == [("gated", "5", "its worker died with exit status 3")]
    assert far.image_path("dwt", "8").read_bytes() == near.image_path("dwt", "8").read_bytes()


@pytest.mark.slow
def test_losing_the_scheduler_gets_a_message(cluster, tmp_path):
    address, (scheduler, *_) = cluster
    begun = tmp_path / "begun"

    def waits(a, b):
        begun.touch()
        time.sleep(600)

    with ThreadPoolExecutor(1) as thread:
        data, options = make_pairs(tmp_path / "data"), {"scheduler": address, "jobs": None}
        running = thread.submit(run, data, [waits], tmp_path / "out", **options)
        wait_until(lambda: begun.exists() or running.done())
        kill_family(scheduler)
        with pytest.raises(InputError, match="same command again"):
            running.result()
