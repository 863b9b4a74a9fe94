"""Each benchmark reports a ratio to a yardstick of the same run. None passes or fails on time."""

import math
import os
import time
from functools import cache

import pytest
from speed_inputs import HOME, SIZES, unit
from threadpoolctl import threadpool_limits

THREADS = os.environ.get("FUSIONMETRICS_THREADS", "1")
WARM_UP = (192, 192)
ROWS = []
CELLS = {}  # the best time of each subject on each kind and size


@pytest.fixture(autouse=True)
def threads(monkeypatch):
    monkeypatch.setenv("FUSIONMETRICS_THREADS", THREADS)
    with threadpool_limits(int(THREADS)):
        yield


def seconds_of(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def rounds_for(seconds):
    return max(1 if seconds > 10 else 2, min(30, int(0.3 / seconds)))


@cache
def best_time(call):
    return min(seconds_of(call) for _ in range(rounds_for(seconds_of(call))))


# Timed before any kernel has run: from then on the allocator keeps freed memory, which spares
# scikit-image its page faults too. The budgets were set in the unit with those faults.
UNIT_SECONDS = best_time(unit(SIZES[HOME[1]]))


@pytest.fixture
def unit_seconds():
    return UNIT_SECONDS


@pytest.fixture
def compare(benchmark, request):
    """Time `call` against a yardstick: another call, or a stated number of seconds.

    A call that is warm already may come with its `expected` seconds, and is then not tried first.
    """

    def measure(call, against=None, name="", budget=None, scale=1, expected=None):
        result = benchmark.pedantic(call, rounds=rounds_for(expected or seconds_of(call)))
        if benchmark.enabled:
            seconds = benchmark.stats["min"]
            yardstick = best_time(against) if callable(against) else against
            ratio = seconds / (yardstick * scale) if yardstick else None
            benchmark.extra_info.update(ratio=ratio, yardstick=name, budget=budget)
            ROWS.append((request.node.name.removeprefix("test_"), seconds, ratio, name, budget))
        return result

    return measure


@pytest.fixture
def stated(request):
    """Report seconds that were measured elsewhere, such as in another process."""

    def report(seconds, yardstick, name, budget=None):
        case = request.node.name.removeprefix("test_")
        ROWS.append((case, seconds, seconds / yardstick, name, budget))

    return report


@pytest.fixture
def on_grid(compare, benchmark, request, kind, size):
    """Time the call that `make(kind, shape)` gives, on this cell of the `grid`.

    Another kind is set against 8-bit grey of its size, and another size against 640×480, pixel for
    pixel. That cell itself is set against `yardstick`, as in `compare`.
    """
    others = request.node.callspec.params.items()
    subject = request.node.originalname, *(v for k, v in others if k not in ("kind", "size"))

    def best(make, *cell):
        if (subject, cell) not in CELLS:
            CELLS[subject, cell] = best_time(make(cell[0], SIZES[cell[1]]))
        return CELLS[subject, cell]

    def measure(make, *yardstick):
        call = make(kind, SIZES[size])
        if kind != HOME[0]:
            make(kind, WARM_UP)()
            seconds = best(make, HOME[0], size)
            budget = 1.5 if kind in ("16-bit", "float") else None
            compare(call, seconds, "8-bit grey", budget, expected=seconds)
        elif size != HOME[1]:
            seconds = best(make, *HOME) * math.prod(SIZES[size]) / math.prod(SIZES[HOME[1]])
            budget = 1.3 if size == "12MP" else None
            compare(call, seconds, "640x480, per pixel", budget, expected=seconds)
        else:
            compare(call, *yardstick)
        if benchmark.enabled:
            CELLS[subject, (kind, size)] = benchmark.stats["min"]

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
