"""A board: many runs, made over years, as one run for each dataset."""

from collections.abc import Iterable

from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.reports.merging.datasets import grouped_by_dataset, with_distinct_names
from fusionmetrics.reports.merging.finding import find_runs
from fusionmetrics.reports.merging.joining import joined
from fusionmetrics.reports.merging.private_paths import without_private_paths
from fusionmetrics.reports.merging.renaming import Renames, renamed
from fusionmetrics.reports.merging.rows import stored_at

__all__ = ["Renames", "find_runs", "merge_by_dataset", "stored_at"]


def merge_by_dataset(
    runs: Iterable[Run], *, common_pairs: bool = False, rename: Renames | None = None
) -> list[Run]:
    """One run for each dataset, under a name of its own, with the rows of all runs on it.

    It has the metrics that they share and, with `common_pairs`, the pairs that they share.
    `rename` holds texts of the form `OLD=NEW` or `RUN:OLD=NEW`, or maps `[RUN:]OLD` to `NEW`.
    """
    public = renamed(without_private_paths(list(runs)), rename or ())
    return with_distinct_names([joined(same, common_pairs) for same in grouped_by_dataset(public)])
