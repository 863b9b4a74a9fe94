"""Figures as a paper needs them: the comparison grid, the panel of curves, and captions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_runs import made_run, noisy_scores, saved
from matplotlib.colors import to_hex
from matplotlib.text import Text
from pictures import save, scene
from running import run as run_methods

from fusionmetrics import reports
from fusionmetrics.errors import InputError
from fusionmetrics.images import write_image
from fusionmetrics.reports.figures.insets import tile_for
from fusionmetrics.reports.figures.lettering import fitted_apart, text_width
from fusionmetrics.reports.figures.palette import OURS
from fusionmetrics.reports.figures.regions import Region, most_different


def texts_of(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    run = made_run(
        noisy_scores(["mine", "a", "b"], 6),
        pairs=[f"scene-{n}" for n in "uvwxyz"],
        folder=tmp_path_factory.mktemp("run"),
        info={"a": {"stretched": True}},
    )
    return reports.compare(saved(run, (48, 60)), ours="mine")


@pytest.mark.parametrize("draw", [reports.per_pair_figure, reports.cumulative_figure])
def test_all_metrics_are_one_panel_with_one_legend_in_which_ours_stands_out(chosen, draw):
    figure = draw(chosen)
    (legend,) = figure.legends
    assert [axes.get_title() for axes in figure.axes] == ["EN ↑", "QABF ↑", "NABF ↓"]
    names = [(text.get_text(), text.get_weight()) for text in legend.get_texts()]
    assert names == [("a", "normal"), ("b", "normal"), ("mine", "bold")]
    for *others, ours in (axes.lines for axes in figure.axes):
        assert ours.get_color() == OURS.color
        assert all(ours.get_linewidth() > 1.5 * line.get_linewidth() for line in others)
        assert all(ours.get_zorder() > line.get_zorder() for line in others)


@pytest.mark.parametrize("draw", [reports.per_pair_figure, reports.comparison_figure])
def test_footnotes_and_pair_ids_are_in_the_caption_and_not_in_the_figure(chosen, draw):
    figure = draw(chosen)
    assert not any(word in text for text in texts_of(figure) for word in ("scene", "†", "stretch"))
    assert "a: output stretched" in figure.caption
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_boxes_are_red_and_green_unless_colours_are_given(chosen):
    def colours(**options):
        (axes,) = reports.comparison_figure(chosen, ["scene-u"], **options).axes
        return [to_hex(box.get_edgecolor()) for box in axes.patches if not box.get_fill()][:4:2]

    assert colours() == ["#ff0000", "#00d000"]
    assert colours(colours=["blue"]) == ["#0000ff", "#00d000"]
    assert colours(insets="none") == []
    with pytest.raises(InputError, match="option colours: 'reddish' is no colour"):
        colours(colours=["reddish"])


SIDES = st.integers(1, 300)


@given(SIDES, SIDES, st.lists(st.tuples(SIDES, SIDES), min_size=1, max_size=4), st.booleans())
def test_insets_are_enlarged_twice_and_below_they_hide_nothing(tall, wide, sizes, inside):
    boxes = [Region(0, 0, min(width, wide), min(height, tall)) for width, height in sizes]
    tile = tile_for((tall, wide), boxes, "inside" if inside else "below")
    for box, inset in zip(boxes, tile.insets, strict=True):
        assert inset.width / box.width == pytest.approx(inset.height / box.height)
        assert inset.width >= 2 * box.width - 1e-9
        assert -1e-9 <= inset.left <= tile.width - inset.width + 1e-9
        assert (0 if inside else tall) <= inset.top <= tile.height - inset.height + 1e-9


def test_boxes_go_where_detail_differs_and_not_where_the_sky_is_brighter():
    plain, other = np.full((2, 120, 180), 100, np.uint8)
    other[:40] += 60
    other[90:105, 130:150] = np.random.default_rng(0).integers(0, 256, (15, 20))
    (box,) = most_different([plain, other], (240, 360), 1)
    assert box.x <= 260 and box.x + box.width >= 300 and box.y <= 180 and box.y + box.height >= 210


def test_the_grid_finds_the_place_where_its_methods_differ(tmp_path):
    run = saved(made_run({"en": {"a": [2], "b": [1]}}, folder=tmp_path), (96, 144))
    marked = np.full((96, 144), 100, np.uint8)
    marked[20:26, 100:110] = 250
    write_image(run.image_path("a", "01"), marked)
    insets = reports.comparison_figure(run).axes[0].images[1:3]
    assert max((inset.get_array()[..., 0] == 250).sum() for inset in insets) == 60


@pytest.mark.parametrize(
    "names",
    [
        [f"grpafusion[weights=/data/experiments/seed-{n}/best.safetensors]" for n in (1, 2, 13)],
        [f"a long name, {a} and then much more, {b} and more again" for a in "xy" for b in "xy"],
    ],
)
@pytest.mark.parametrize("inches", [0.3, 0.8])
def test_no_two_methods_share_a_shortened_label(names, inches):
    short = fitted_apart([*names, "lp"], inches)
    assert len(set(short.values())) == len(short) and short["lp"] == "lp"
    assert max(map(text_width, short.values())) <= inches


def test_the_grid_shows_every_source_of_stacks_of_unequal_size(tmp_path):
    for name, count in (("one", 3), ("two", 4)):
        for index in range(count):
            save(tmp_path / f"data/{name}-{'ABCD'[index]}.png", scene(10 * count + index))
    run = run_methods(tmp_path / "data", ["max"], tmp_path / "out")
    figure = reports.comparison_figure(run, insets="none")
    assert [len(axes.images) for axes in figure.axes] == [4, 5]
    assert len({text.get_text() for text in figure.axes[1].texts}) == 5
    assert "stacks one and two" in figure.caption
    assert all(path.exists() for path in reports.draw_run_figures(run))
