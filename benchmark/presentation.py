"""How the tables and figures of a ranking name and order things."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """By default everything goes by its id, as in the leaderboard of a run, and the best is first.

    Attributes:
        title: Of the dataset.
        labels, metric_labels: The names to print, by id.
        latex, cites: A row's own LaTeX, and its BibTeX key.
        cite: Whether LaTeX cites anything.
        ours: The row that stands out.
        order: Of the rows, if it is not that of their ranks.
        mean_rank: Whether tables have that column.
    """

    title: str = ""
    source_names: Sequence[str] = ("Source A", "Source B")
    labels: Mapping[str, str] = field(default_factory=dict)
    metric_labels: Mapping[str, str] = field(default_factory=dict)
    latex: Mapping[str, str] = field(default_factory=dict)
    cites: Mapping[str, str] = field(default_factory=dict)
    cite: bool = True
    ours: str | None = None
    order: Sequence[str] | None = None
    mean_rank: bool = True
