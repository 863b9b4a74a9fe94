"""The viewer's menus, and its scores and images for each pair. viewer.js is the reader."""

from collections.abc import Container, Mapping
from typing import Any

from fusionmetrics._support.hashes import digest
from fusionmetrics.benchmark.leaderboard import number_text
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.images.roles import by_role
from fusionmetrics.reports.page.files import delivery

# Scores come in parts, so that the time to show a pair does not grow with the dataset.
_PAIRS_PER_FILE = 25


def score_files(ranking: Ranking, prefix: str) -> list[str]:
    starts = range(0, len(ranking.run.pairs), _PAIRS_PER_FILE)
    return [f"{prefix}scores-{number}.js" for number in range(len(starts))]


class Viewer:
    """`images` names those of each pair, sources first. The `lost` ones could not be read."""

    def __init__(
        self, ranking: Ranking, prefix: str, images: Mapping[str, list[str]], lost: Container[str]
    ) -> None:
        run = ranking.run
        #: Each menu's values, which stand in the address, and its texts.
        self.pairs = [(pair, pair) for pair in run.pairs]
        self.sources = [(f"source:{r}", name) for r, name in by_role(ranking.source_names).items()]
        self.methods = [(method, ranking.label(method)) for method in run.methods]

        shown = [["" if name in lost else name for name in images[pair]] for pair in run.pairs]
        pairs = list(map(self._pair, shown, _printed_scores(ranking)))
        #: The text of each of `score_files`.
        self.scripts = {
            name: delivery(name, pairs[i * _PAIRS_PER_FILE : (i + 1) * _PAIRS_PER_FILE])
            for i, name in enumerate(score_files(ranking, prefix))
        }
        order = [*filter(None, [ranking.ours]), *ranking.ranked, *run.methods]
        first = [method for method in dict.fromkeys(order) if method in run.methods]
        sides = [*(len(self.sources) + list(run.methods).index(m) for m in first), 0, 1][:2]
        self.first_images = [*(shown[0][side] for side in sides), *shown[0][: len(self.sources)]]
        self.settings = {
            "start": [0, *sides],
            "pairsPerFile": _PAIRS_PER_FILE,
            "files": [(name, digest(script)[:8]) for name, script in self.scripts.items()],
        }

    def _pair(self, images: list[str], scores: list[list[str]]) -> dict[str, Any]:
        most = len(self.sources)
        return {
            # A stack may be smaller than the largest. With none, the dataset has moved.
            "sources": sum(map(bool, images[:most])) or most,
            "images": images,
            "scores": [None] * most + scores,
        }


def _printed_scores(ranking: Ranking) -> list[list[list[str]]]:
    """Pairs × methods × metrics."""
    digits = [ranking.digits[key] for key in ranking.metrics]
    shape = len(digits), len(ranking.run.pairs), len(ranking.run.methods)
    values = ranking.scores.to_numpy(float).reshape(shape).transpose(1, 2, 0).tolist()
    return [[list(map(number_text, row, digits)) for row in pair] for pair in values]
