"""Reports, against the time that Matplotlib takes to save a plain plot of fifteen lines."""

import io
from itertools import count

import numpy as np
import pytest
from made_runs import made_run, noisy_scores, saved
from matplotlib.figure import Figure

from fusionmetrics import reports
from fusionmetrics.benchmark.leaderboard import leaderboard
from fusionmetrics.reports.contents import tables_of

METRICS = ["en", "sf", "ag", "qabf", "fmi_pixel", "fmi_dct", "fmi_w", "ms_ssim", "crr", "nabf"]
SIZES = {"15x21": (15, 21), "25x400": (25, 400)}
YARDSTICK = "a plain plot as PNG and PDF"

pytestmark = pytest.mark.filterwarnings("ignore:The sources of")


def plain_plot():
    figure = Figure((3.5, 3), dpi=300)
    axes = figure.subplots()
    axes.plot(np.random.default_rng(0).random((21, 15)), marker="o", label=list("abcdefghijklmno"))
    axes.legend(loc="upper left")
    for format in ("png", "pdf"):
        figure.savefig(io.BytesIO(), format=format)


@pytest.fixture(scope="module", params=["15x21", pytest.param("25x400", marks=pytest.mark.slow)])
def run(request, tmp_path_factory):
    """Made-up scores of methods × pairs."""
    methods, pairs = SIZES[request.param]
    scores = noisy_scores([f"method-{i}" for i in range(methods)], pairs, METRICS)
    return saved(made_run(scores, folder=tmp_path_factory.mktemp("run")))


def test_leaderboard(compare, run):
    compare(lambda: leaderboard(run).render("markdown"), plain_plot, YARDSTICK)


def test_leaderboard_of_3500_pairs(compare):
    run = made_run(noisy_scores([f"method-{i}" for i in range(15)], 3500, METRICS))
    compare(
        lambda: leaderboard(run),
        lambda: run.scores.pivot_table("value", "method", "metric"),
        "the means alone, by pandas",
    )


def test_report_tables_and_statistics(compare, run):
    compare(lambda: tables_of(reports.compare(run)), plain_plot, YARDSTICK)


def test_run_figures(compare, run):
    def draw():
        for path in run.folder.glob("plots/*.png"):
            path.unlink()
        reports.draw_run_figures(run)

    compare(draw, plain_plot, YARDSTICK)


def test_report(compare, run, tmp_path):
    folders = (tmp_path / str(number) for number in count())
    compare(lambda: reports.write_report(run, next(folders)), plain_plot, YARDSTICK)


def test_report_again(compare, run):
    compare(lambda: reports.write_report(run), plain_plot, YARDSTICK)
