"""The few pictures that every run leaves in its folder."""

from pathlib import Path

from fusionmetrics._support.hashes import content_digest
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.reports.naming import metric_stems

_DPI = 150
_WIDTH = 6.0


def draw_run_figures(run: Run) -> list[Path]:
    """Write a per-pair plot for each metric and the results side by side into the run's `plots/`.

    Pictures that are up to date are left as they are.
    """
    folder = run.folder / "plots"
    plots = {
        key: folder / f"per-pair-{stem}.png" for key, stem in metric_stems(run.metrics).items()
    }
    grid = folder / "side-by-side.png"
    paths = [*plots.values(), grid]
    stamp = folder / ".drawn-from"
    state = content_digest(run.identity.encode() + run.files()["scores.csv"])
    if all(path.exists() for path in (*paths, stamp)) and stamp.read_text() == state:
        return paths

    from fusionmetrics.reports.comparison import compare
    from fusionmetrics.reports.figures.canvas import save_figure
    from fusionmetrics.reports.figures.curves import per_pair_figure
    from fusionmetrics.reports.figures.grid import comparison_figure

    stamp.unlink(missing_ok=True)
    comparison = compare(run)
    for key, path in plots.items():
        save_figure(per_pair_figure(comparison, key, width=_WIDTH), path, _DPI)
    save_figure(comparison_figure(comparison), grid, _DPI)
    stamp.write_text(state)
    return paths
