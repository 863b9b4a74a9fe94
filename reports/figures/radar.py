"""All metrics at once, one spoke each."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from fusionmetrics._support.names import name_list
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import COLUMN_WIDTH, RULE, new_canvas
from fusionmetrics.reports.figures.lettering import fitted, text_width
from fusionmetrics.reports.selection import Runs, compare

_INNER = 0.2  # where the worst method stands, so that its corners do not meet in the centre
_LEADERS = 3
_UPRIGHT_UP_TO = 16


def radar_metrics(ranking: Ranking) -> list[str]:
    """The metrics with a finite mean for every ranked method, if they make a radar."""
    means = ranking.means.loc[ranking.ranked]
    keys = [key for key in means if np.isfinite(means[key]).all()]
    return keys if len(keys) >= 3 and len(means) >= 2 else []


def radar_figure(runs: Runs, *, width: float = COLUMN_WIDTH) -> Figure:
    """Each method's means, scaled on every spoke from the worst method to the best."""
    ranking = compare(runs)
    keys = radar_metrics(ranking)
    if not keys:
        raise InputError("A radar needs two ranked methods and three metrics. Add some to the run.")
    merits = pd.DataFrame({key: ranking.merits[key][ranking.ranked] for key in keys})
    scaled = ((merits - merits.min()) / (merits.max() - merits.min())).fillna(1)
    angles = np.linspace(0, 2 * np.pi, len(keys) + 1)
    ring = np.column_stack([np.sin(angles), np.cos(angles)])
    labels = [fitted(ranking.head(key), 0.85) for key in keys]
    upright = len(keys) <= _UPRIGHT_UP_TO
    reach = [
        text_width(label) * abs(x if upright else 1)
        for label, (x, _) in zip(labels, ring[:-1], strict=True)
    ]
    side = max(0.45, max(reach) + 0.2)
    rim = 0.17 if upright else side - 0.05
    thick_leaders = len(merits) > _LEADERS and ranking.ours is None

    with new_canvas(ranking, width) as canvas:
        axes = canvas.axes(width - 2 * side, left=side, right=side, above=rim, below=rim + 0.08)
        axes.set(xlim=(-1, 1), ylim=(-1, 1))
        axes.set_axis_off()
        web = [ring * radius for radius in np.linspace(_INNER, 1, 5)]
        web += [np.array([_INNER * tip, tip]) for tip in ring]
        axes.add_collection(LineCollection(web, colors=RULE, linewidths=0.6, clip_on=False))
        for label, (x, y) in zip(labels, ring[:-1], strict=True):
            axes.text(1.05 * x, 1.05 * y, label, **_outwards(x, y, upright))
        lines = {}
        for place, name in enumerate(ranking.ranked):
            radii = _INNER + (1 - _INNER) * scaled.loc[name, [*keys, keys[0]]].to_numpy()
            look = canvas.line(name, 1.4 if thick_leaders and place < _LEADERS else 0.7)
            look.setdefault("zorder", 4 - place / len(merits))
            (lines[name],) = axes.plot(*(ring.T * radii), clip_on=False, **look)
        canvas.legend({name: lines[name] for name in ranking.rows if name in lines})
        lacking = [ranking.metric_label(key) for key in ranking.metrics if key not in keys]
        canvas.note(
            f"Mean scores on {ranking.title}. "
            "Each spoke runs from the worst method's mean to the best, however small that gap."
            + " Thick: the three leaders." * thick_leaders
            + f" Undefined or infinite, and left out: {name_list(lacking)}." * bool(lacking)
        )
        return canvas.finish()


def _outwards(x: float, y: float, upright: bool) -> dict:
    """Text options that set a label outside the tip of its spoke."""
    if upright:
        return {
            "ha": "center" if abs(x) < 0.1 else "left" if x > 0 else "right",
            "va": "center" if abs(y) < 0.7 else "bottom" if y > 0 else "top",
        }
    angle = np.degrees(np.arctan2(y, x)) + 180 * (x < 0)
    return {
        "ha": "right" if x < 0 else "left",
        "va": "center",
        "rotation": angle,
        "rotation_mode": "anchor",
    }
