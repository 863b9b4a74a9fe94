"""The page, driven in headless Chromium as a reader would."""

import io
import re
import shutil
import threading
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import Files, chromium, needs_chromium, served
from made_runs import AWKWARD, level, made_run, noisy_scores, saved, with_sources
from PIL import Image
from playwright.sync_api import expect

from fusionmetrics import reports
from fusionmetrics.images import write_image
from fusionmetrics.reports.page import page as page_module

PATIENCE_MS = 120_000
VISITS = count()
DESKTOP = {"viewport": {"width": 1300, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}

pytestmark = [needs_chromium, pytest.mark.filterwarnings("ignore:The sources of")]

METHODS = [*AWKWARD, "</script><img src=x>", "control"]
PAIRS = ["<script>", "融合", "a|b&c=#"]
SCORES = {
    "en": {name: [i, i + 0.25, i + 0.5] for i, name in enumerate(METHODS)},
    "nabf": {
        name: [value] * 3 for name, value in zip(METHODS, [2, nan, inf, 1, 10, 3, 0], strict=True)
    },
}
LONG = "GRPAFusion_without_pyramid_attention_epoch_1200"
ROWS = ["gff", LONG, "a#b %20", "control"]


@pytest.fixture(scope="module")
def one_file(tmp_path_factory):
    """A report with awkward names, sent to someone without its folder."""
    run = saved(made_run(SCORES, folder=tmp_path_factory.mktemp("run"), pairs=PAIRS))
    return Path(shutil.copy(reports.write_report(run, dpi=50), tmp_path_factory.mktemp("mail")))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The address of a board that was moved: 30 pairs, and stacks of four and three sources."""
    lab = tmp_path_factory.mktemp("lab")
    for pair, size in (("scene1", 4), ("scene2", 3)):
        for i in range(size):
            pixels = np.full((24, 32), 10 * size + i, np.uint8)
            write_image(lab / f"data/{pair}/{i + 1}.png", pixels)
    made = {"date": "2026-03-01", "hardware": "Abacus 3000"}
    info = {"gff": {"origin": {"id": "gff", "revision": 1}, **made}}
    scores = noisy_scores(ROWS, 30)
    roads = made_run(scores, folder=lab / "site/a#b %20", dataset="roads", info=info)
    stacks = made_run(
        noisy_scores(ROWS[:2], 2, ["en"]),
        folder=lab / "stacks",
        dataset="stacks",
        pairs=["scene1", "scene2"],
        source_names=["Dark", "Dim", "Light", "Bright"],
    )
    runs = [saved(roads), saved(with_sources(replace(stacks, title="Stacks"), lab / "data"))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page_module, "ONE_FILE_BYTES", 0)
        reports.write_report(runs, lab / "site", dpi=50)
    with served((lab / "site").rename(tmp_path_factory.mktemp("web") / "site")) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@contextmanager
def new_tab(browser, device):
    """One that must log no error, and ask for nothing from elsewhere."""
    page = browser.new_page(**device)
    page.set_default_timeout(PATIENCE_MS)
    errors, addresses = [], []
    page.on("console", lambda message: errors.append((message.text, message.location["url"])))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    page.close()
    # For a picture that is opened alone, the browser asks for an icon, if it gets the time.
    assert not [it for it in errors if "/favicon.ico" not in str(it)]
    assert all(it.startswith(("file:", "data:", "http://127.0.0.1:")) for it in addresses)


@pytest.fixture(scope="module")
def page(browser):
    with new_tab(browser, DESKTOP) as page:
        yield page


@pytest.fixture(scope="module")
def phone(browser):
    with new_tab(browser, PHONE) as page:
        yield page


def visit(page, address):
    """As from a link in a mail, even if the tab shows that page already."""
    page.goto(f"{address.partition('#')[0]}?{next(VISITS)}#{address.partition('#')[2]}")


def shown(page, selector):
    return page.locator(f"article:not([hidden]) {selector}").locator("visible=true")


def menus(page):
    return [shown(page, f"[name={name}]").input_value() for name in ("pair", "left", "right")]


def grey_levels(page, frames=".stage .frame"):
    """Of the images that these frames show, once none is loading."""
    expect(shown(page, "[aria-busy=true]")).to_have_count(0)
    return shown(page, f"{frames} img").evaluate_all(
        """images => images.map(image => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.drawImage(image, 0, 0);
            return canvas.getImageData(0, 0, 1, 1).data[0];
        })"""
    )


def levels_on_screen(page):
    """The grey levels at a tenth, a half and nine tenths of the viewer's width."""
    grey_levels(page)
    shot = Image.open(io.BytesIO(page.locator(".stage").screenshot())).convert("L")
    return [shot.getpixel((int(share * shot.width), shot.height // 4)) for share in (0.1, 0.5, 0.9)]


def row_names(page):
    return shown(page, ".leaderboard tbody tr:not(.block) td:first-child").all_text_contents()


def sort_by(page, head):
    shown(page, ".leaderboard").get_by_role("button", name=head).click()


def zoom_and_corner(page):
    """The image's scale, and how far it has moved left and up, in widths and heights of a frame."""
    return shown(page, ".stage").evaluate(
        """stage => {
            const [box, image] = [stage, stage.querySelector("img")].map(e => e.getBoundingClientRect());
            const zoom = image.width / box.width;
            return [zoom, (box.x - image.x) / box.width, (box.y - image.y) / box.height];
        }"""  # noqa: E501
    )


def saved_file(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def test_sorting_is_kept_by_reload_and_undone_by_back(page, one_file):
    visit(page, one_file.as_uri())
    by_rank = row_names(page)
    for head, order in [
        ("EN ↑", [5, 4, 3, 2, 1, 0]),
        ("NABF ↓", [3, 0, 5, 4, 2, 1]),
        ("NABF ↓", [2, 4, 5, 0, 3, 1]),
    ]:
        sort_by(page, head)
        assert row_names(page) == [*(METHODS[i] for i in order), "control"]
    page.reload()
    page.get_by_role("button", name="± SD").click()
    expect(shown(page, ".leaderboard small").first).to_contain_text("±")
    assert row_names(page) == [*(METHODS[i] for i in order), "control"]
    for _ in range(4):
        page.go_back()
    expect(page.locator("[aria-sort]")).to_have_count(0)
    assert row_names(page) == by_rank


def test_picking_and_sliding(page, one_file):
    visit(page, one_file.as_uri())
    page.select_option("[name=pair]", "融合")
    page.select_option("[name=left]", "<script>")
    page.select_option("[name=right]", "50%_$x$")
    left, right = level(2, 1), level(3, 1)
    assert shown(page, ".scores :is(th, td)").all_text_contents() == [
        *("This pair", "<script>", "50%_$x$"),
        *("EN ↑", "2.2500", "3.2500"),
        *("NABF ↓", "∞", "1.0000"),
    ]
    assert page.locator(".scores b").all_text_contents() == ["3.2500", "1.0000"]

    for _ in range(5):
        page.press("[name=split]", "ArrowLeft")
    assert page.input_value("[name=split]") == "25"
    assert levels_on_screen(page) == [left, right, right]
    box = page.locator(".stage").bounding_box()
    page.locator(".divider").hover()
    page.mouse.down()
    page.mouse.move(box["x"] + 0.75 * box["width"], box["y"] + 200)
    page.mouse.up()
    assert levels_on_screen(page) == [left, left, right]

    page.click("[name=next]")
    page.reload()
    assert menus(page) == [PAIRS[2], "<script>", "50%_$x$"]
    assert grey_levels(page) == [level(2, 2), level(3, 2)]


def test_a_one_file_report_holds_its_tables_and_figures(page, one_file):
    visit(page, one_file.as_uri())
    for text, name, content in [
        ("LaTeX", "made-leaderboard.tex", rb"\begin{tabular}"),
        ("CSV", "made-leaderboard.csv", "融合,4.25,".encode()),
        ("BibTeX", "report.bib", b"@article{"),
        ("PDF", "comparison.pdf", b"%PDF-"),
    ]:
        file = saved_file(page, page.get_by_role("link", name=text).first)
        assert file[0] == name and content in file[1]
    assert page.locator("figure img").first.evaluate("i => i.decode().then(() => i.naturalWidth)")


def test_a_one_file_report_works_before_its_images_have_arrived(page, one_file):
    go_on = threading.Event()

    class Slow(Files):
        def copyfile(self, source, out):
            content = source.read()
            images = content.index(b'<script>deliver("report.images')
            out.write(content[:images])
            go_on.wait()
            out.write(content[images:])

    with served(one_file.parent, Slow) as address:
        page.goto(address, wait_until="commit")
        expect(shown(page, ".stage .left")).to_contain_text("loading")
        sort_by(page, "EN ↑")
        assert row_names(page)[0] == METHODS[5]
        page.select_option("[name=left]", "a|b")
        go_on.set()
        assert grey_levels(page)[0] == level(1, 0)
        page.wait_for_load_state()


def test_names_explain_themselves(page, site):
    visit(page, site)
    board = shown(page, ".leaderboard table")
    for button, words in [
        (board.locator("th", has_text="QABF").get_by_label("Explain"), "Edge preservation"),
        (board.locator("th", has_text="NABF").get_by_label("Explain"), "Lower is better.*Kumar"),
        (board.get_by_role("button", name="gff"), "guided filtering.*Base and detail.*2013"),
        (board.get_by_role("button", name="Controls"), "trivial fusion"),
    ]:
        button.click()
        expect(page.get_by_role("dialog")).to_contain_text(re.compile(words, re.S))
        page.keyboard.press("Escape")
    assert "sort" not in page.url
    expect(shown(page, ".verdict")).to_be_in_viewport()
    expect(shown(page, ".summary")).to_contain_text(re.compile("fingerprint [0-9a-f]{12}"))
    made = shown(page, "[data-sort=sort-origins] tr").filter(has_text="gff")
    assert made.locator("td").all_text_contents()[1:] == ["2026-03-01", "Abacus 3000"]


def test_the_dataset_is_kept_by_reload_back_and_a_link(page, site):
    def check(title):
        expect(shown(page, ".leaderboard h2")).to_have_text(f"Leaderboard on {title}")
        expect(page.locator("[name=dataset] :checked")).to_have_text(title)
        expect(page.locator("[name=dataset]")).to_be_in_viewport()

    visit(page, site)
    check("roads")
    page.select_option("[name=dataset]", "stacks")
    page.get_by_role("link", name="Viewer").click()
    expect(shown(page, ".stage")).to_be_in_viewport()
    link = page.url
    page.reload()
    check("Stacks")
    page.go_back()
    check("Stacks")
    page.go_back()
    check("roads")
    visit(page, link)
    check("Stacks")
    expect(shown(page, ".stage")).to_be_in_viewport()
    visit(page, f"{site}#dataset=gone&pair=gone&left=gone&sort=gone&section=gone")
    check("roads")
    assert grey_levels(page)[0] == level(ROWS.index(menus(page)[1]), 0)


def test_menus_and_images_agree_after_leaving_and_going_back(page, site):
    visit(page, site)
    shown(page, "[name=pair]").select_option("27")
    shown(page, "[name=left]").select_option("a#b %20")
    # A browser without a PDF viewer would save it and stay, so leave for the figure's picture.
    pdf = shown(page, "figure a").first.evaluate("link => link.href")
    assert page.request.get(pdf).body().startswith(b"%PDF-")
    page.goto(shown(page, "figure img").first.evaluate("image => image.src"))
    page.go_back()
    assert menus(page)[:2] == ["27", "a#b %20"]
    assert grey_levels(page)[0] == level(2, 26)
    score = noisy_scores(ROWS, 30)["en"]["a#b %20"][26]
    assert float(shown(page, ".scores td.number").first.text_content()) == pytest.approx(
        score, 0.01
    )
    assert b"a#b %20" in saved_file(page, page.get_by_role("link", name="CSV").first)[1]


def test_an_image_that_is_on_its_way_is_said_to_be_loading(page, site):
    visit(page, f"{site}#pair=05&left=gff&right=gff&section=viewer")
    assert grey_levels(page) == [level(0, 4)] * 2
    held = []
    page.route("**/fused/**", lambda route: held.append(route))
    with page.expect_request("**/fused/3/*"):
        shown(page, "[name=left]").select_option("control")
    expect(shown(page, ".stage .left")).to_have_text("control: loading…")
    expect(shown(page, ".stage .left img")).to_have_count(0)
    page.unroute("**/fused/**")
    assert grey_levels(page) == [level(3, 4), level(0, 4)]


def test_a_stack_shows_all_its_sources(page, site):
    visit(page, f"{site}#dataset=stacks&right=source:d")
    assert grey_levels(page, ".sources") == [40, 41, 42, 43]
    assert grey_levels(page)[1] == 43
    shown(page, "[name=next]").click()
    assert grey_levels(page, ".sources") == [30, 31, 32]
    assert shown(page, ".sources span").all_text_contents() == ["Dark", "Dim", "Light"]


def test_zooming_by_keyboard_and_wheel(page, site):
    visit(page, f"{site}#section=viewer")
    stage = shown(page, ".stage")
    for key in ("+", "+", "ArrowRight", "ArrowUp"):
        stage.press(key)
    assert zoom_and_corner(page) == pytest.approx([2.25, 0.725, 0.525], abs=0.01)
    stage.hover()
    top = page.evaluate("scrollY")
    page.mouse.wheel(0, -60)
    page.wait_for_function(f"() => scrollY < {top}")
    assert zoom_and_corner(page)[0] == pytest.approx(2.25, abs=0.01)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -60)
    page.keyboard.up("Control")
    expect(shown(page, "[name=zoom]")).to_have_value("3")
    stage.press("0")
    assert zoom_and_corner(page) == pytest.approx([1, 0, 0], abs=0.01)


def test_pinching_panning_and_swiping_past(phone, site):
    visit(phone, f"{site}#section=viewer")
    screen = phone.context.new_cdp_session(phone)

    def touch(*fingers):
        """Each finger goes from (x, y) to (x, y), in pixels from the middle of the image."""
        box = shown(phone, ".stage").bounding_box()
        middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
        for step, places in enumerate(np.linspace(*np.swapaxes(fingers, 0, 1), 5) + middle):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(places)]
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    top = phone.evaluate("scrollY")
    touch([(-40, 0), (-120, 0)], [(40, 0), (120, 0)])
    zoom, left, _ = zoom_and_corner(phone)
    assert zoom == pytest.approx(3, abs=0.1)
    touch([(-50, 0), (-120, 0)])
    assert zoom_and_corner(phone)[1] == pytest.approx(left + 0.2, abs=0.03)
    assert phone.evaluate("scrollY") == top
    for _ in range(2):
        touch([(60, 110), (60, -110)])
    assert phone.evaluate("scrollY") > top
    shown(phone, "[name=zoom]").fill("1")
    top = phone.evaluate("scrollY")
    touch([(60, 60), (60, -60)])
    phone.wait_for_function(f"() => scrollY > {top}")


def test_a_long_name_leaves_room_for_the_scores_on_a_phone(phone, site):
    visit(phone, f"{site}#left={LONG}&right={LONG}")
    grey_levels(phone)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    name = shown(phone, ".leaderboard td").filter(has_text=LONG).bounding_box()
    assert name["x"] + name["width"] < 150
    expect(shown(phone, ".leaderboard td.number").nth(1)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("tab", ["page", pytest.param("phone", marks=pytest.mark.slow)])
def test_axe_finds_nothing_serious(request, tab, site):
    page = request.getfixturevalue(tab)
    visit(page, f"{site}#dataset=stacks")
    grey_levels(page)
    found = Axe().run(page).response["violations"]
    assert [it["id"] for it in found if it["impact"] in ("serious", "critical")] == []
