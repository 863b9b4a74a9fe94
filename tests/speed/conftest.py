"""Each benchmark reports a ratio to a yardstick of the same run. None passes or fails on time."""

import time
from functools import cache

import pytest
from threadpoolctl import threadpool_limits

ROWS = []


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_THREADS", "1")
    with threadpool_limits(1):
        yield


def seconds_of(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def rounds_for(call):
    """Warm the call up, and say how many rounds fit in about half a second."""
    first = seconds_of(call)
    return max(1 if first > 3 else 3, min(30, int(0.5 / first)))


@cache
def best_time(call):
    return min(seconds_of(call) for _ in range(rounds_for(call)))


@pytest.fixture
def compare(benchmark, request):
    """Time `call` against a yardstick: another call, or a stated number of seconds."""

    def measure(call, against=None, name="", budget=None, scale=1):
        result = benchmark.pedantic(call, rounds=rounds_for(call))
        if benchmark.enabled:
            seconds = benchmark.stats["min"]
            yardstick = best_time(against) if callable(against) else against
            ratio = seconds / (yardstick * scale) if yardstick else None
            benchmark.extra_info.update(ratio=ratio, yardstick=name, budget=budget)
            ROWS.append((request.node.name.removeprefix("test_"), seconds, ratio, name, budget))
        return result

    return measure


def pytest_terminal_summary(terminalreporter):
    if not ROWS:
        return
    terminalreporter.section("ratios within this run")
    for case, seconds, ratio, name, budget in ROWS:
        line = f"{case:<58}{seconds * 1e3:10.2f} ms"
        if ratio is not None:
            line += f"{ratio:9.3f} × {name}"
        if budget is not None:
            line += f"  (budget {budget:g}: {'met' if ratio <= budget else 'MISSED'})"
        terminalreporter.write_line(line)
