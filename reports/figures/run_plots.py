"""The few pictures that every run leaves in its folder."""

import warnings
from pathlib import Path

from fusionmetrics._support.hashes import digest, file_hash
from fusionmetrics._support.names import name_list
from fusionmetrics._support.written_files import writing_into
from fusionmetrics.benchmark.presentation import Presentation
from fusionmetrics.benchmark.ranking import Ranking
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.figures.files import drawn_from, figure_bytes
from fusionmetrics.reports.naming import source_names
from fusionmetrics.reports.pictures import example_pairs

_CURVES = "plots/per-pair.png"
_GRID = "plots/side-by-side.png"
_DPI = 150


def draw_run_figures(run: Run) -> list[Path]:
    """Write the scores on each pair, and one pair's results, into the run's `plots/`.

    A picture that is up to date is left as it is. So is one that you have edited, with a warning.
    """
    ranking = Ranking(run, presentation=Presentation(source_names=source_names(run)))
    scores = drawn_from(ranking, _DPI)
    keys = {_CURVES: scores, _GRID: digest(scores, _shown_images(ranking))}
    left = []
    with writing_into(run.folder, "plots") as files:
        for path in set(files.paths()) - keys.keys():
            files.remove(path)
        for path, key in keys.items():
            if not files.is_current(path, key):
                content = _drawn(ranking, path)
                try:
                    files.write(path, content, key)
                except InputError:
                    left.append(Path(path).name)
    if left:
        warnings.warn(
            f"In {run.folder / 'plots'}, these were edited or not drawn by this release, so they "
            f"are left as they are and may show other scores: {name_list(left)}. Move or delete "
            "them, and give the command again to draw new ones.",
            InputWarning,
            stacklevel=2,
        )
    return [run.folder / path for path in keys]


def _shown_images(ranking: Ranking) -> list[str]:
    """Hashes of the results in the grid, which can change while their scores stay."""
    run = ranking.run
    paths = (run.image_path(name, example_pairs(ranking)[0]) for name in run.methods)
    return [file_hash(path) if path.is_file() else "" for path in paths]


def _drawn(ranking: Ranking, path: str) -> bytes:
    from fusionmetrics.reports.figures.curves import per_pair_figure
    from fusionmetrics.reports.figures.grid import comparison_figure

    if path == _CURVES:
        return figure_bytes(per_pair_figure(ranking), path, _DPI)
    grid = comparison_figure(ranking, example_pairs(ranking)[:1], insets="none")
    return figure_bytes(grid, path, _DPI)
