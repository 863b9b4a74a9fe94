"""Methods that misbehave, and runs that are cut short."""

import ctypes
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from running import calls, make_pairs, picture, run, save, start, wait_until

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

# It stalls on pair 3, without releasing the GIL, for as long as the file `stall` is there at first.
STALLING = """
import os
from pathlib import Path

def blend(a, b):
    here, pair = Path(__file__).parent, round(float(a[0, 0]) * 255)
    if pair == 3 and (here / "stall").exists():
        (here / "part").write_text(str(os.getpid()))
        (here / "part").rename(here / "pid")
        sum(range(10**14))
    with (here / "calls.log").open("a") as log:
        print(pair, file=log)
    return (a + b) / 2
"""


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero (in <lambda>, line "),
        (lambda: sys.exit(0), "SystemExit: 0"),
        (lambda: os._exit(0), "died with exit status 0"),
        pytest.param(lambda: ctypes.string_at(0), "crashed with SIGSEGV", marks=posix_only),
        pytest.param(lambda: os.kill(os.getpid(), signal.SIGKILL), "was killed", marks=posix_only),
    ],
)
def test_a_method_that_fails_costs_only_its_own_cell(tmp_path, mishap, reason):
    def fragile(a, b):
        if round(float(a[0, 0]) * 255) == 2:
            mishap()
        return a

    finished = run(make_pairs(tmp_path / "data"), ["max", fragile, "average"], tmp_path / "out")
    ((method, pair, said),) = finished.failures
    assert (method, pair) == ("fragile", "2")
    assert reason in said
    assert len(finished.scores) == (3 * 3 - 1) * 2
    assert "fragile failed on pair 2" in (tmp_path / "out" / "leaderboard.md").read_text(
        encoding="utf-8"
    )


def test_a_hung_method_is_ended_with_the_programs_that_it_started(tmp_path):
    pid_file = tmp_path / "pid"

    def hangs(a, b):
        program = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        pid_file.write_text(str(program.pid))
        time.sleep(600)

    finished = run(make_pairs(tmp_path / "data", 1), [hangs], tmp_path / "out", timeout=3)
    assert finished.failures == [("hangs", "1", "timed out after 3 s")]
    wait_until(lambda: has_ended(int(pid_file.read_text())))


@posix_only
def test_a_worker_killed_from_outside_costs_nothing(tmp_path):
    once = tmp_path / "once"

    def victim(a, b):
        if not once.exists():
            once.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return a

    finished = run(make_pairs(tmp_path / "data"), [victim], tmp_path / "out")
    assert (finished.failures, len(finished.scores)) == ([], 6)


def test_a_source_that_changes_in_mid_run_is_not_scored_as_the_old_one(tmp_path):
    data = make_pairs(tmp_path / "data")
    save(tmp_path / "new.png", picture(99))
    new, target = (tmp_path / "new.png").read_bytes(), data / "vi" / "3.png"

    def meddler(a, b):
        target.write_bytes(new)
        return b

    with pytest.raises(ValueError, match=r"3\.png has changed"):
        run(data, [meddler], tmp_path / "out")


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_worker_and_goes_on_where_it_was(tmp_path, name):
    blow = signal.Signals[name]
    data, out = make_pairs(tmp_path / "data", 4), tmp_path / "out"
    (tmp_path / "mine.py").write_text(STALLING)
    (tmp_path / "stall").touch()
    method = f"{tmp_path / 'mine.py'}:blend"
    process = start(
        *("--dataset", data, "--methods", method, "--metrics", "en,sf", "--out", out),
        *("--no-controls", "--jobs", 1),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until((tmp_path / "pid").exists)
    wait_until(lambda: len(list(out.rglob("*.png"))) == 2)
    process.send_signal(blow)
    _, errors = process.communicate()

    assert process.returncode == (130 if blow == signal.SIGINT else -blow)
    assert "Traceback" not in errors
    wait_until(lambda: has_ended(int((tmp_path / "pid").read_text())))
    assert calls(tmp_path / "calls.log") == {1, 2}
    (tmp_path / "stall").unlink()
    resumed = run(data, [method], out)
    assert calls(tmp_path / "calls.log") in ({1, 3, 4}, {2, 3, 4})  # One stored pair is checked.
    assert (
        resumed.files()["scores.csv"]
        == run(data, [method], tmp_path / "unbroken").files()["scores.csv"]
    )
    assert not (out / "earlier").exists()


@posix_only
def test_a_full_disk_gets_one_message_and_the_run_can_be_finished(tmp_path):
    import resource

    data, out = make_pairs(tmp_path / "data", 12), tmp_path / "out"
    unbroken = run(data, ["max", "average"], tmp_path / "unbroken")
    process = start(
        *("--dataset", data, "--methods", "max,average", "--metrics", "en,sf", "--out", out),
        *("--no-controls", "--jobs", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, 120_000)),
    )
    _, errors = process.communicate()

    assert process.returncode == 2
    assert "Free some disk space" in errors
    assert "Traceback" not in errors
    assert 0 < len(list(out.rglob("*.png"))) < 24
    assert (
        run(data, ["max", "average"], out).files()["scores.csv"] == unbroken.files()["scores.csv"]
    )
