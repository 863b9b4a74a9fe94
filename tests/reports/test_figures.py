import io
from itertools import combinations
from math import inf, nan
from unittest.mock import patch

import numpy as np
import pytest
from fonts import font_with, only_matplotlibs_fonts
from made_runs import AWKWARD, level, made_run, noisy_scores, saved
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import fontManager
from matplotlib.text import Text
from PIL import Image
from skimage.color import deltaE_ciede2000, rgb2lab

from fusionmetrics import reports
from fusionmetrics.errors import InputError
from fusionmetrics.images import write_image
from fusionmetrics.reports.figures.lettering import fitted
from fusionmetrics.reports.figures.palette import COLOURS, method_styles

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # such as a missing glyph

FIFTEEN = [*AWKWARD, "_hidden", "adf", "msvd", "dwt", "dct", "u2fusion", "densefuse", "swinfusion"]
FIFTEEN += ["nsst-sf-pcnn", "grpafusion[output=stretch,weights=/a/very/long/path.safetensors]"]
METRICS = ["en", "sf", "ag", "qabf", "fmi_pixel", "fmi_dct", "fmi_w", "ms_ssim", "rsfe", "nabf"]
FIGURES = {
    "per-pair": lambda runs: reports.per_pair_figure(runs, "en"),
    "cumulative": lambda runs: reports.cumulative_figure(runs, "en"),
    "bars": lambda runs: reports.bars_figure(runs, "en"),
    "radar": reports.radar_figure,
    "quality-time": reports.quality_time_figure,
    "critical-difference": reports.critical_difference_figure,
}


@pytest.fixture(scope="module")
def crowded():
    scores = noisy_scores([*FIFTEEN, "control"], 21, METRICS)
    return reports.compare(made_run(scores, info={"adf": {"note": "reconstruction: by us"}}))


def drawn_texts(figure):
    """Each text that is really drawn, with its box."""
    drawn = []

    def record(text, renderer):
        if text.get_text() and text.get_visible():
            drawn.append((text, text.get_window_extent(renderer)))

    with patch.object(Text, "draw", record):
        figure.savefig(io.BytesIO(), format="raw", dpi=figure.dpi)
    return drawn


@pytest.mark.parametrize("name", [*FIGURES, "agreement"])
def test_fifteen_methods_are_legible_at_column_width(crowded, name):
    figure = FIGURES.get(name, reports.agreement_figure)(crowded)
    texts = drawn_texts(figure)
    assert figure.get_figwidth() == 3.5
    for text, box in texts:
        assert text.get_fontsize() >= 7
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    for (one, box), (other, other_box) in combinations(texts, 2):
        assert not box.padded(-1.5).overlaps(other_box.padded(-1.5)), (one, other)
    if name != "agreement":
        shown = " ".join(text.get_text() for text, _ in texts)
        assert all(method in shown for method in [*AWKWARD[:4], "_hidden", "adf"])
        assert "[U+878D]" in shown
        assert "econstruction" not in shown and "adf: reconstruction: by us." in figure.caption
        assert not any(text.get_parse_math() for text, _ in texts if "$" in text.get_text())


def test_a_shortened_name_keeps_its_code_points_whole():
    assert fitted("融合方法", 1.3) == "[U+878D]…[U+6CD5]"
    assert fitted("融合方法", 0.7) == "[U+878D]…"


def test_an_installed_font_is_used_for_the_script_that_ours_lack(tmp_path):
    with only_matplotlibs_fonts():
        fontManager.addfont(font_with("融合", tmp_path / "han.ttf"))
        figure = reports.bars_figure(made_run({"en": {"融合": [1], "方": [2]}}), "en")
        shown = {text.get_text() for text, _ in drawn_texts(figure)}
    assert {"融合", "[U+65B9]"} <= shown


def test_a_method_has_one_colour_in_every_figure(crowded):
    colour = method_styles(FIFTEEN)["a|b"].color
    for name in ("per-pair", "cumulative", "radar"):
        (legend,) = FIGURES[name](crowded).legends
        entries = dict(
            zip(map(Text.get_text, legend.get_texts()), legend.legend_handles, strict=True)
        )
        assert entries["a|b"].get_color() == colour
    bars = reports.bars_figure(crowded, "en").axes[0].collections[0]
    order = list(crowded.means["en"].drop("control").sort_values(ascending=False).index)
    assert to_hex(bars.get_facecolor()[order.index("a|b")]) == colour


def test_built_in_methods_keep_their_style_in_any_company_and_no_two_share_one():
    assert method_styles(["ADF"])["ADF"] == method_styles(FIFTEEN)["adf"]
    assert len({style.color for style in method_styles(FIFTEEN).values()}) == 15
    assert len(set(method_styles(["adf", "ADF", *map(str, range(40))]).values())) == 42


@pytest.mark.parametrize(
    "vision",
    [  # Machado, Oliveira and Fernandes 2009: normal, protanopia, deuteranopia, tritanopia
        np.eye(3),
        [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
        [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
        [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
    ],
)
def test_the_colours_differ_for_the_colour_blind(vision):
    rgb = np.array([to_rgb(colour) for colour in COLOURS])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    seen = np.clip(linear @ np.transpose(vision), 0, 1)
    lab = rgb2lab(np.where(seen <= 0.0031308, 12.92 * seen, 1.055 * seen ** (1 / 2.4) - 0.055))
    first, second = np.triu_indices(len(lab), 1)
    assert deltaE_ciede2000(lab[first], lab[second]).min() > 10


def test_curves_hold_the_scores():
    run = made_run({"en": {"a": [3, 1, inf, 2], "gap": [1, None, 1, 1]}})
    whole, gap = reports.per_pair_figure(run, "en").axes[0].lines
    np.testing.assert_equal([whole.get_ydata(), gap.get_ydata()], [[3, 1, nan, 2], [1, nan, 1, 1]])
    figure = reports.cumulative_figure(run, "en")
    (curve,) = figure.axes[0].lines
    np.testing.assert_equal(curve.get_xydata(), [[0.25, 1], [0.5, 2], [0.75, 3], [1, nan]])
    notes = figure.caption
    assert "Infinite values are not drawn: a." in notes and "for lack of values: gap." in notes


def test_the_radar_puts_the_best_outermost_whichever_way_a_metric_points():
    scores = {
        "en": {"a": [2], "b": [1]},
        "nabf": {"a": [1], "b": [2]},
        "rsfe": {"a": [1], "b": [-2]},
    }
    best, worst = reports.radar_figure(made_run(scores)).axes[0].lines
    assert np.hypot(*best.get_data()) == pytest.approx(1)
    assert np.hypot(*worst.get_data()) == pytest.approx(0.2)


def test_an_inset_shows_the_region_and_grey_levels_are_not_stretched(tmp_path):
    run = saved(made_run({"en": {"a": [2, 3], "b": [1, 2]}}, folder=tmp_path))
    marked = np.full((24, 32), 100, np.uint16) * 257
    marked[2:8, 4:12] = 200 * 257
    write_image(run.image_path("a", "02"), marked)
    figure = reports.comparison_figure(run, regions=["02:4,2,8,6"])
    whole, inset, other, _ = (image.get_array() for image in figure.axes[0].images)
    assert (whole[..., 0] == marked // 257).all()
    assert inset.shape == (6, 8, 3) and (inset == 200).all()
    assert (other == level(1, 1)).all()


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ("1,2,3", "Cannot read"),
        ("30,0,8,8", "32 wide and 24 high"),
        ((0, 0, 0, 4), "not lie within"),
        ("9:1,1,2,2", "Unknown pair"),
    ],
)
def test_a_wrong_region_is_refused(tmp_path, region, message):
    run = saved(made_run({"en": {"a": [1]}}, folder=tmp_path))
    with pytest.raises(InputError, match=message):
        reports.comparison_figure(run, regions=[region])


def test_run_figures_are_drawn_again_only_when_the_scores_change(tmp_path):
    run = saved(made_run({"ag:central": {"a": [1, 2]}}, folder=tmp_path))
    plot, grid = reports.draw_run_figures(run)
    assert (plot.name, grid.name) == ("per-pair.png", "side-by-side.png")
    before, stamp = np.asarray(Image.open(plot)), plot.stat().st_mtime_ns
    reports.draw_run_figures(run)
    assert plot.stat().st_mtime_ns == stamp
    reports.draw_run_figures(made_run({"ag:central": {"a": [2, 1]}}, folder=tmp_path))
    assert (np.asarray(Image.open(plot)) != before).any()


def test_the_grid_of_a_run_is_drawn_again_when_only_an_image_changes(tmp_path):
    run = saved(made_run({"en": {"a": [1]}}, folder=tmp_path))
    _, grid = reports.draw_run_figures(run)
    before = grid.read_bytes()
    write_image(run.image_path("a", "01"), np.zeros((24, 32), np.uint8))
    reports.draw_run_figures(run)
    assert grid.read_bytes() != before


def test_an_edited_plot_of_a_run_is_left_with_a_warning_and_the_others_are_renewed(tmp_path):
    scores = {key: {"a": [1, 2]} for key in ("en", "sf")}
    edited, renewed = reports.draw_run_figures(saved(made_run(scores, folder=tmp_path)))
    edited.write_text("mine")
    before = renewed.read_bytes()
    later = saved(made_run({"en": {"b": [2, 1]}}, folder=tmp_path))
    with pytest.warns(UserWarning, match=r"left as they are.*: per-pair\.png\."):
        reports.draw_run_figures(later)
    assert edited.read_text() == "mine"
    assert renewed.read_bytes() != before
