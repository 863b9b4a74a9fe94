"""The labels and each row's predictions, drawn on the images."""

from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
import PIL.Image
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from fusionmetrics.benchmark.downstream.boxes import SHOWN_SCORE
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.reports.downstream.gathering import TaskScores, gathered, scores_of
from fusionmetrics.reports.figures.canvas import DPI, EDGE, LINE, PAGE_WIDTH, Canvas, new_canvas
from fusionmetrics.reports.figures.lettering import fitted, text_width
from fusionmetrics.reports.pictures import fused_picture, source_picture
from fusionmetrics.reports.plots import Plot
from fusionmetrics.reports.selection import Runs, compare

_HEADINGS = {"detection": "The objects that were found", "segmentation": "The predicted masks"}
# Bright, so that they show on a night scene.
_COLOURS = (
    "#ff4040", "#20d0ff", "#ffe020", "#30e060", "#ff60ff", "#ff9020", "#7070ff", "#ffffff",
    "#00a090", "#b06030", "#c0ffb0", "#a020c0",
)  # fmt: skip
_BACKGROUNDS = {"0", "background", "unlabeled", "unlabelled"}
_OPACITY = 0.55
_MAX_COLUMNS = 6
# In inches.
_WIDEST_PICTURE, _TALLEST, _GAP, _LABEL, _SWATCH = 2.2, 8.0, 0.035, 0.16, 0.09


class _Panel(NamedTuple):
    label: str
    weight: str
    picture: np.ndarray | None
    #: Boxes, or a mask.
    example: Any


def downstream_plots(ranking: Ranking) -> list[Plot]:
    """One for each task that has scores."""
    return [
        Plot(task, _HEADINGS[task], partial(_figure, scores, PAGE_WIDTH), from_scores=False)
        for task, scores in gathered(ranking).items()
    ]


def task_figure(runs: Runs, task: str = "detection", *, width: float = PAGE_WIDTH) -> Figure:
    """The boxes of "detection" or the masks of "segmentation", drawn on a few pairs."""
    return _figure(scores_of(compare(runs), task), width)


def _figure(scores: TaskScores, width: float) -> Figure:
    ranking, result = scores.ranking, scores.result
    methods = [name for name in scores.methods if name not in ranking.controls]
    methods = methods or list(scores.methods)
    count = 1 + len(scores.sources) + len(methods)
    rows = ceil(count / max(2, round(_MAX_COLUMNS * width / PAGE_WIDTH)))
    columns = ceil(count / rows)
    inches = min(_WIDEST_PICTURE, (width - 2 * EDGE + _GAP) / columns - _GAP)
    width = columns * (inches + _GAP) - _GAP + 2 * EDGE
    colours = _class_colours(result.classes, result.task)
    draw = _draw_boxes if result.task == "detection" else _draw_mask

    with new_canvas(ranking, width, result.classes) as canvas:
        shown: list[str] = []
        used: set[int] = set()
        depth = 0.0
        for pair in result.examples:
            panels = list(_panels(scores, canvas, methods, pair, inches))
            pictures = (panel.picture for panel in panels if panel.picture is not None)
            size = next((it.shape[:2] for it in pictures), scores.run.pairs[pair].size or (3, 4))
            tall = min(inches * size[0] / size[1], 2 * inches)
            depth += rows * (tall + _LABEL)
            if shown and depth > _TALLEST:
                break
            shown.append(pair)
            for start in range(0, count, columns):
                row = panels[start : start + columns]
                margins = {"left": _GAP / 2, "right": _GAP / 2, "above": 0, "below": _LABEL}
                for axes, panel in zip(
                    canvas.row(len(row), columns, tall, **margins), row, strict=True
                ):
                    _draw_picture(axes, panel, size, round(inches * DPI))
                    used |= draw(axes, panel.example, size, colours)
        _draw_key(canvas, {result.classes[index]: colours[index] for index in sorted(used)})
        canvas.note(_caption(scores, shown, methods))
        return canvas.finish()


def _panels(
    scores: TaskScores, canvas: Canvas, methods: list[str], pair: str, inches: float
) -> Iterator[_Panel]:
    run = scores.run
    yield _Panel("Labels", "normal", source_picture(run, pair, "b"), scores.result.examples[pair])
    for source in scores.sources:
        picture = source_picture(run, pair, source.role)
        yield _Panel(fitted(source.name, inches), "normal", picture, source.row.examples.get(pair))
    for name in methods:
        has_pair = pair in scores.ranking.run.pairs
        picture = fused_picture(scores.ranking.run, name, pair) if has_pair else None
        example = scores.methods[name].examples.get(pair)
        yield _Panel(canvas.label(name, inches), canvas.weight(name), picture, example)


def _class_colours(classes: list[str], task: str) -> dict[int, str]:
    """By a class's place in the list. The background of a mask has none."""
    clear = _BACKGROUNDS if task == "segmentation" else ()
    drawn = [index for index, name in enumerate(classes) if name.lower() not in clear]
    return {index: _COLOURS[n % len(_COLOURS)] for n, index in enumerate(drawn)}


def _draw_picture(axes: Axes, panel: _Panel, size: Any, pixels_across: int) -> None:
    picture = np.full((1, 1), 90, np.uint8) if panel.picture is None else panel.picture
    small = PIL.Image.fromarray(picture).convert("RGB")
    small.thumbnail((pixels_across, 2 * pixels_across), PIL.Image.Resampling.LANCZOS)
    axes.imshow(np.asarray(small), extent=(0, size[1], size[0], 0), interpolation="none")
    axes.set_axis_off()
    place: dict[str, Any] = {
        "xycoords": "axes fraction",
        "textcoords": "offset points",
        "ha": "center",
    }
    axes.annotate(panel.label, (0.5, 0), (0, -8), weight=panel.weight, **place)
    if panel.example is None:  # That row's run was asked for other pairs.
        axes.annotate("not stored", (0.5, 0.5), (0, 0), backgroundcolor="white", **place)


def _draw_boxes(axes: Axes, boxes: Any, size: Any, colours: dict[int, str]) -> set[int]:
    for index, x, y, width, height in boxes or ():
        box = Rectangle((x, y), width, height, fill=False, edgecolor=colours[index], linewidth=0.5)
        axes.add_artist(box)
    return {box[0] for box in boxes or ()}


def _draw_mask(axes: Axes, png: str | None, size: Any, colours: dict[int, str]) -> set[int]:
    if png is None:
        return set()
    mask = imagecodecs.png_decode(b64decode(png))
    present = colours.keys() & np.unique(mask).tolist()
    overlay = np.zeros((*mask.shape, 4))
    for index in present:
        overlay[mask == index] = *to_rgb(colours[index]), _OPACITY
    axes.imshow(overlay, extent=(0, size[1], size[0], 0), interpolation="none")
    return present


def _draw_key(canvas: Canvas, colours: dict[str, str]) -> None:
    """Each class's colour and name, in as many columns as fit."""
    if not colours:
        return
    across = canvas.width - 2 * EDGE
    names = [fitted(name, across / 3) for name in colours]
    step = max(map(text_width, names)) + 3 * _SWATCH
    columns = min(len(names), int(across // step))
    height = ceil(len(names) / columns) * LINE
    # Both axes are in inches.
    axes = canvas.axes(height, left=EDGE, right=EDGE, above=0.02, below=0)
    axes.set(xlim=(0, across), ylim=(height, 0))
    axes.set_axis_off()
    for index, (name, colour) in enumerate(zip(names, colours.values(), strict=True)):
        row, column = divmod(index, columns)
        x, y = (across - columns * step) / 2 + column * step, row * LINE + 0.02
        swatch = Rectangle((x, y), _SWATCH, _SWATCH, facecolor=colour, edgecolor="k", linewidth=0.3)
        axes.add_artist(swatch).set_clip_on(False)
        axes.text(x + 1.5 * _SWATCH, y + _SWATCH / 2, name, va="center")


def _caption(scores: TaskScores, pairs: list[str], methods: list[str]) -> str:
    ranking, result = scores.ranking, scores.result
    which = f"pairs {', '.join(pairs)}, from the top" if len(pairs) > 1 else f"pair {pairs[0]}"
    sentences = [f"{result.task.capitalize()} on {ranking.title}: {which}."]
    if result.task == "detection":
        sentences.append(f"Boxes with a score of at least {SHOWN_SCORE} are drawn.")
    if ranking.repeats.keys() & methods:
        sentences.append("Of repeated runs, the first is shown.")
    return " ".join([*sentences, result.model])
