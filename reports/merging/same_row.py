"""One label in two runs must mean one method."""

from typing import Any

import numpy as np
import pandas as pd

from fusionmetrics.benchmark.storage.run_folder import MethodInfo, Run
from fusionmetrics.reports.declarations import built_in_method
from fusionmetrics.reports.merging.shared import refuse, shared_metrics, shared_pairs

# One image may score this differently on another machine or in another release.
_SAME_SCORE: dict[str, Any] = {"rtol": 1e-6, "atol": 1e-9, "equal_nan": True}


def check_same_row(one: Run, other: Run, label: str) -> None:
    infos = [run.methods[label] for run in (one, other)]
    settings, other_settings = map(_built_in_settings, infos)
    remedy = f'To show both, add --rename "{_told_apart(other, one)}:{label}=NEW LABEL"'
    if settings and settings == other_settings:
        # The revision decides, as another machine may round a few pixels the other way.
        revisions = [str(info.origin["revision"]) for info in infos]
        if len(set(revisions)) > 1:
            change = f"the revision of the method {label!r} changed ({' and '.join(revisions)})"
            refuse(one, other, f"{change}. {remedy}. Or give the older run's command again.")
    elif not _same_scores(one, other, label):
        refuse(one, other, f"both have a method {label!r}, with different scores. {remedy}.")


def _built_in_settings(info: MethodInfo) -> dict[str, Any]:
    """What decides a built-in method's results, its revision aside. Empty for any other row."""
    method = built_in_method(info)
    if method is None:
        return {}
    # An option that a later release adds has the default that gives the earlier results.
    defaults = {name: option.default for name, option in method.options.items()}
    return {
        "id": method.id,
        "options": defaults | info.options,
        "weights": info.origin.get("weights"),
    }


def _same_scores(one: Run, other: Run, label: str) -> bool:
    """Wherever they can be compared. Where that is nowhere, nothing shows them to be the same."""
    pairs = shared_pairs([one, other])
    metrics = shared_metrics([one, other], pairs)

    def scores(run: Run) -> pd.Series:
        own = run.scores[run.scores["method"] == label]
        return own.set_index(["pair", "metric"])["value"]

    first, second = scores(one), scores(other)
    if first.empty or second.empty:  # It failed on every pair.
        return True
    both = pd.MultiIndex.from_product([pairs, metrics])
    both = both.intersection(first.index).intersection(second.index)
    return len(both) > 0 and np.allclose(first[both], second[both], **_SAME_SCORE)


def _told_apart(run: Run, other: Run) -> str:
    """The name of the run's folder, or its whole path if that would name the other run too."""
    return str(run.folder) if run.folder.name in other.folder.parts else run.folder.name
