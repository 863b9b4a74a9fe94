"""The page, driven in headless Chromium."""

import io
import shutil
from contextlib import contextmanager
from math import inf, nan

import pytest
from made_runs import AWKWARD, level, made_run, saved
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from fusionmetrics import benchmark, reports
from fusionmetrics.reports.page import gallery

CHROMIUM = shutil.which("chromium")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 120_000

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
    pytest.mark.filterwarnings("ignore:The sources of"),
]

METHODS = [*AWKWARD, "</script><img src=x>", "control"]
PAIRS = ["<script>", "融合", "a|b"]
SCORES = {
    "en": {name: [i, i + 0.25, i + 0.5] for i, name in enumerate(METHODS)},
    "nabf": {
        name: [value] * 3 for name, value in zip(METHODS, [2, nan, inf, 1, 10, 3, 0], strict=True)
    },
}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def opened(browser, path):
    """The page, which must log no error and ask for nothing but files."""
    page = browser.new_page(offline=True, viewport={"width": 1300, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    expect.set_options(timeout=PATIENCE_MS)
    errors, addresses = [], []
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert not errors
    assert all(address.startswith(("file:", "data:")) for address in addresses)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    run = saved(made_run(SCORES, folder=tmp_path_factory.mktemp("run"), pairs=PAIRS))
    return reports.write_report(run, dpi=50)


def levels_on_screen(page):
    """The grey levels at a tenth, a half and nine tenths of the viewer's width."""
    page.evaluate("Promise.all([...document.querySelectorAll('.stage img')].map(i => i.decode()))")
    shot = Image.open(io.BytesIO(page.locator(".stage").screenshot())).convert("L")
    return [shot.getpixel((int(share * shot.width), shot.height // 4)) for share in (0.1, 0.5, 0.9)]


def test_sorting(browser, report):
    with opened(browser, report) as page:
        table = page.locator(".leaderboard table").first
        names = table.locator("tbody tr:not(.block) td:first-child")
        for head, order in [
            ("EN", [5, 4, 3, 2, 1, 0]),
            ("NABF", [3, 0, 5, 4, 2, 1]),
            ("NABF", [2, 4, 5, 0, 3, 1]),
        ]:
            table.get_by_role("button", name=head).click()
            assert names.all_text_contents() == [*(METHODS[i] for i in order), "control"]


def test_picking_sliding_and_zooming(browser, report):
    with opened(browser, report) as page:
        page.select_option("[name=pair]", "融合")
        page.select_option("[name=left]", "<script>")
        page.select_option("[name=right]", "50%_$x$")
        left, right = level(2, 1), level(3, 1)
        assert page.locator(".scores th, .scores td").all_text_contents() == [
            *("This pair", "<script>", "50%_$x$"),
            *("EN ↑", "2.2500", "3.2500"),
            *("NABF ↓", "∞", "1.0000"),
        ]
        assert page.locator(".scores b").all_text_contents() == ["3.2500", "1.0000"]

        page.fill("[name=split]", "25")
        assert levels_on_screen(page) == [left, right, right]
        box = page.locator(".stage").bounding_box()
        page.locator(".divider").hover()
        page.mouse.down()
        page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 50)
        page.mouse.up()
        assert levels_on_screen(page) == [left, left, right]

        page.fill("[name=zoom]", "4")
        zoomed = page.locator(".stage img").first.bounding_box()
        assert zoomed["width"] == pytest.approx(4 * box["width"], abs=1)
        page.click("[name=next]")
        assert levels_on_screen(page)[0] == level(2, 2)


def test_choosing_a_metrics_figures(browser, report):
    with opened(browser, report) as page:
        page.get_by_role("group", name="Metric").get_by_role("button", name="NABF").click()
        expect(page.locator("figure:visible a").first).to_have_attribute(
            "href", "figures/bars-nabf.pdf"
        )


def test_each_dataset_has_a_tab_with_a_viewer_of_its_own(browser, tmp_path):
    runs = [
        saved(made_run({"en": {method: [nan]}}, folder=tmp_path / name, dataset=name))
        for name, method in (("ir", "a"), ("ct", "b"))
    ]
    with opened(browser, reports.write_report(runs, dpi=50)) as page:
        page.get_by_role("group", name="Dataset").get_by_role("button", name="ct").click()
        expect(page.locator(".stage .left span:visible")).to_have_text("b")


def test_a_large_report_links_its_images_and_its_folder_can_be_moved(
    browser, tmp_path, monkeypatch
):
    monkeypatch.setattr(gallery, "EMBEDDED_BYTES", 0)
    run = benchmark.run(
        "demo", ["a#b %20=max"], metrics=["en"], limit=2, out=tmp_path / "run", jobs=1
    )
    reports.write_report(run, dpi=50)
    reports.write_report(run, tmp_path / "out", dpi=50)
    for name in ("run", "out"):
        moved = (tmp_path / name).rename(tmp_path / f"moved-{name}")
        with opened(browser, moved / "report.html") as page:
            for image in page.locator(".frame img").all():
                assert (
                    image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100
                )
                assert not image.get_attribute("src").startswith(("data:", "/", ".."))
        shutil.rmtree(moved)
