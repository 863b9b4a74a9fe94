"""A published board of 25 methods and 400 pairs, opened at 10 Mbit/s with an empty cache.

The scores are made up. Every image is a PNG of 640×480 and about 200 kB, as real ones are.
The server does not compress, and each request waits 40 ms.
"""

import io
import os

import numpy as np
import pytest
from browsing import chromium, needs_chromium, served
from made_runs import made_run, noisy_scores, with_sources
from PIL import Image

from fusionmetrics import reports

METRICS = ["en", "sf", "ag", "qabf", "fmi_pixel", "fmi_dct", "fmi_w", "ms_ssim", "crr", "nabf"]
METHODS = [f"method-{i}" for i in range(25)]
CONNECTION = {"offline": False, "latency": 40, "downloadThroughput": 10e6 / 8}
USABLE = """() => document.querySelector(".leaderboard .term")
    && document.querySelector(".scores:not([hidden])")
    && document.querySelectorAll(".frame[data-state=shown]").length === 4"""

pytestmark = needs_chromium


def picture(seed):
    content = io.BytesIO()
    pixels = np.random.default_rng(seed).integers(0, 24, (480, 640), np.uint8) + 100
    Image.fromarray(pixels).save(content, "png")
    return content.getvalue()


def linked(original, paths):
    """Ten thousand copies would take 2 GB."""
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.link(original, path)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    lab = tmp_path_factory.mktemp("lab")
    run = made_run(noisy_scores(METHODS, 400, METRICS), folder=lab / "run")
    places = {name: [lab / f"data/{name}/{p}.png" for p in run.pairs] for name in ("ir", "vi")}
    places["fused"] = [run.image_path(method, pair) for method in METHODS for pair in run.pairs]
    for seed, (name, paths) in enumerate(places.items()):
        (lab / f"{name}.png").write_bytes(picture(seed))
        linked(lab / f"{name}.png", paths)
    with served(reports.write_report(with_sources(run, lab / "data")).parent) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize("view", ["", "pair=400&section=viewer"], ids=["top", "last pair"])
def test_page_is_usable(compare, browser, board, view):
    """Until the table sorts, and the viewer shows its four images and their scores."""
    page = browser.new_page()
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setCacheDisabled", {"cacheDisabled": True})
    network.send("Network.emulateNetworkConditions", CONNECTION | {"uploadThroughput": -1})

    def visit():
        page.goto("about:blank")
        page.goto(f"{board}#{view}", wait_until="commit")
        page.wait_for_function(USABLE)

    compare(visit, 2, "2 seconds", budget=1)
    page.close()
