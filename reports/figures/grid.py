"""The sources and every method's result side by side, with enlarged regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fusionmetrics._support.names import look_up, spoken_list
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import (
    EDGE,
    FAINT,
    PAGE_WIDTH,
    RULE,
    Canvas,
    new_canvas,
)
from fusionmetrics.reports.figures.files import DPI
from fusionmetrics.reports.figures.insets import PLACES, Frame, Tile, tile_for
from fusionmetrics.reports.figures.lettering import fitted
from fusionmetrics.reports.figures.regions import Region, Regions, as_regions
from fusionmetrics.reports.figures.thumbnails import Thumbnail, Thumbnails, thumbnails_of
from fusionmetrics.reports.options import as_list, one_of, reading
from fusionmetrics.reports.pictures import example_pairs
from fusionmetrics.reports.selection import Runs, compare

MAX_PAIRS = 12
BOX_COLOURS = ("#ff0000", "#00d000", "#2f7fff", "#ffd700")
MAX_REGIONS = len(BOX_COLOURS)

_MAX_COLUMNS = 8
_WIDEST_PICTURE = 2.2
_GAP = 0.05
_LABEL = 0.15
_TALLEST = 6.5  # If no pairs are named, no more are shown than fit in this.


@dataclass(frozen=True)
class _Strip:
    """One pair's part of the grid. `scale` turns the tile's pixels into inches."""

    pair: str
    thumbnails: Thumbnails
    tile: Tile
    scale: float
    rows: int

    @property
    def height(self) -> float:
        return self.rows * (self.tile.height * self.scale + _LABEL)


def comparison_figure(
    runs: Runs,
    pairs: Sequence[str] | None = None,
    regions: Regions = (),
    *,
    insets: str = "below",
    colours: Sequence[str] | None = None,
    width: float = PAGE_WIDTH,
) -> Figure:
    """The grid of `pairs`: by default those that `regions` name, or a few spread over the set.

    A pair without a region gets two boxes where the methods differ most. `insets` are "below"
    the picture, "inside" it, or "none". `colours` are those of the boxes, by default red and green.
    """
    ranking = compare(runs)
    place, colours = one_of(insets, PLACES, "insets"), _box_colours(as_list(colours))
    asked = _regions_by_pair(ranking, as_list(pairs), as_regions(regions))
    shown = asked or dict.fromkeys(example_pairs(ranking), as_regions(regions))
    methods = [name for name in ranking.rows if name in ranking.run.methods] or ranking.controls
    count = len(ranking.source_names) + len(methods)
    columns = ceil(count / ceil(count / max(2, round(_MAX_COLUMNS * width / PAGE_WIDTH))))
    inches = min(_WIDEST_PICTURE, (width - 2 * EDGE + _GAP) / columns - _GAP)

    strips: list[_Strip] = []
    for pair, boxes in shown.items():
        with reading("region"):
            wanted = [] if place == "none" else boxes or None
            thumbnails = thumbnails_of(ranking, pair, methods, wanted, round(inches * DPI))
        tile = tile_for(thumbnails.shape, thumbnails.boxes, place)
        scale = min(inches / tile.width, 2.5 * inches / tile.height)
        rows = ceil((len(thumbnails.sources) + len(methods)) / columns)
        strips.append(_Strip(pair, thumbnails, tile, scale, rows))
        if not asked and sum(strip.height for strip in strips) + strips[-1].height > _TALLEST:
            break

    with new_canvas(ranking, columns * (inches + _GAP) - _GAP + 2 * EDGE) as canvas:
        # One row of names serves for all pairs if their columns are the same.
        alike = len({(strip.rows, len(strip.thumbnails.sources)) for strip in strips}) == 1
        for strip in strips:
            labels = [(fitted(name, inches), "normal") for name in strip.thumbnails.source_names]
            labels += [(canvas.label(name, inches), canvas.weight(name)) for name in methods]
            named = strip is strips[-1] or strip.rows > 1 or not alike
            _draw_strip(canvas, strip, labels if named else [], columns, colours)
        canvas.note(_caption(ranking, strips, methods, chosen=not all(shown.values())))
        return canvas.finish()


def _box_colours(given: list[str]) -> list[str]:
    with reading("colours"):
        if wrong := [colour for colour in given if not is_color_like(colour)]:
            raise InputError(f"{wrong[0]!r} is no colour. Give a name such as red, or #00ff00.")
    return [*given, *BOX_COLOURS[len(given) :]]


def _regions_by_pair(
    ranking: Ranking, pairs: list[str], regions: list[Region]
) -> dict[str, list[Region]]:
    known = {pair: pair for pair in ranking.run.groups}
    with reading("region"):
        owners = [look_up(it.pair, known, "pair") if it.pair else None for it in regions]
    with reading("pair"):
        chosen = as_list([*(look_up(pair, known, "pair") for pair in pairs), *filter(None, owners)])
    shown = {
        pair: [r for r, owner in zip(regions, owners, strict=True) if owner in (pair, None)]
        for pair in chosen
    }
    if len(shown) > MAX_PAIRS or max(map(len, shown.values()), default=len(regions)) > MAX_REGIONS:
        raise InputError(
            f"A grid holds up to {MAX_PAIRS} pairs, with up to {MAX_REGIONS} regions each. "
            "Choose fewer; the report's page shows every pair."
        )
    return shown


def _caption(ranking: Ranking, strips: list[_Strip], methods: list[str], chosen: bool) -> str:
    kind, pairs = ranking.pair_word, spoken_list(strip.pair for strip in strips)
    many = len(strips) > 1
    text = f"Results on {ranking.title}: {kind}{'s' * many} {pairs}{', from the top' * many}."
    if any(strip.thumbnails.boxes for strip in strips):
        text += " The boxes are shown enlarged."
        text += " They were placed automatically, where the results differ most." * chosen
    if repeated := [ranking.label(name) for name in methods if name in ranking.repeats]:
        text += f" For {spoken_list(repeated)}, the first of the repeated runs is shown."
    return text


def _draw_strip(
    canvas: Canvas, strip: _Strip, labels: list[tuple[str, str]], columns: int, colours: list[str]
) -> None:
    across = canvas.width - 2 * EDGE
    step, tall = (across + _GAP) / columns, strip.tile.height * strip.scale
    pitch = tall + (_LABEL if labels else 0)
    # Both axes are in inches.
    axes = canvas.axes(strip.rows * pitch, left=EDGE, right=EDGE, above=0, below=1.2 * _GAP)
    axes.set_axis_off()
    for index, thumbnail in enumerate([*strip.thumbnails.sources, *strip.thumbnails.results]):
        row, column = divmod(index, columns)
        centre = column * step + (step - _GAP) / 2
        corner = centre - strip.tile.width * strip.scale / 2, row * pitch
        _draw_tile(axes, strip, thumbnail, corner, colours)
        if labels:
            text, weight = labels[index]
            axes.text(centre, row * pitch + tall + 0.11, text, ha="center", weight=weight)
    axes.set(xlim=(0, across), ylim=(strip.rows * pitch, 0))


def _draw_tile(
    axes: Axes,
    strip: _Strip,
    thumbnail: Thumbnail | None,
    corner: tuple[float, float],
    colours: list[str],
) -> None:
    def in_inches(frame: Frame) -> Frame:
        left, top, width, height = (strip.scale * length for length in frame)
        return Frame(corner[0] + left, corner[1] + top, width, height)

    picture = in_inches(strip.tile.picture)
    if thumbnail is None:
        axes.add_artist(Rectangle(picture[:2], *picture[2:], color=RULE, linewidth=0))
        middle = picture.left + picture.width / 2, picture.top + picture.height / 2
        axes.text(*middle, "no image", ha="center", va="center", color=FAINT)
        return
    _show(axes, thumbnail.pixels, picture)
    regions = strip.thumbnails.boxes, thumbnail.crops, strip.tile.insets, colours
    for box, crop, inset, colour in zip(*regions, strict=False):
        _show(axes, crop, in_inches(inset))
        marked = Frame(strip.tile.picture.left + box.x, box.y, box.width, box.height)
        for frame in map(in_inches, (marked, inset)):
            outline = Rectangle(frame[:2], *frame[2:], fill=False, edgecolor=colour, linewidth=0.8)
            axes.add_artist(outline).set_clip_on(False)


def _show(axes: Axes, pixels: np.ndarray, frame: Frame) -> None:
    # As RGB, so that grey levels are shown as they are, never stretched to a colour map.
    rgb = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
    extent = frame.left, frame.left + frame.width, frame.top + frame.height, frame.top
    # With no interpolation, a PDF holds the pixels themselves.
    axes.imshow(rgb, extent=extent, aspect="auto", interpolation="none")
