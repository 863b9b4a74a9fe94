"""Figures as files: their names, their bytes, and what they are up to date with.

A run that is given again asks here whether its plots are current, so this imports no Matplotlib.
"""

import io
from collections.abc import Iterable
from dataclasses import astuple
from typing import TYPE_CHECKING

from fusionmetrics._support.file_names import file_names
from fusionmetrics._support.hashes import content_digest, digest
from fusionmetrics.benchmark.leaderboard import remarks_on
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.version import VERSION

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 300


def metric_stems(keys: Iterable[str]) -> dict[str, str]:
    """What each metric is called in file names: `ag-central` for `ag:central`."""
    plain = {key: key.replace(":", "-") for key in keys}
    plain = {
        key: stem if list(plain.values()).count(stem) == 1 else key for key, stem in plain.items()
    }
    safe = file_names(plain.values())
    return {key: safe[stem] for key, stem in plain.items()}


def figure_bytes(figure: "Figure", name: str, dpi: int) -> bytes:
    """A PDF or a PNG, as `name` ends, with the same bytes for the same figure."""
    content = io.BytesIO()
    if name.endswith(".pdf"):
        figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    else:
        figure.savefig(content, format="png", dpi=dpi, pil_kwargs={"compress_level": 2})
    return content.getvalue()


def drawn_from(ranking: Ranking, dpi: int) -> str:
    """A hash of all that a figure of the scores and times depends on."""
    run = ranking.run
    return digest(
        [VERSION, dpi, run.dataset, run.fingerprint, run.groups],
        [(n, it.control, it.device, it.hardware, remarks_on(it)) for n, it in run.methods.items()],
        repr([ranking.presentation, ranking.reported, ranking.repeats]),
        [(key, astuple(metric)) for key, metric in run.metrics.items()],
        [content_digest(ranking.scores.to_numpy().tobytes()), ranking.seconds().to_dict()],
        [ranking.pairs, ranking.ranked, ranking.digits, ranking.seed, ranking.all_methods],
    )
