"""The metrics and pairs on which runs can be compared, and the words for what is left out."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NoReturn

from fusionmetrics._support.names import name_list, pair_list
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.errors import InputError, InputWarning

#: The parts of a signature that may differ. Metrics and pairs are compared one by one.
_FREE_PARTS = ("profile:", "metrics:", "sources:", "fusionmetrics:")
_RUNS_NAMED = 4


def refuse(one: Run, other: Run, difference: str) -> NoReturn:
    raise InputError(f"Cannot merge the runs {one.folder} and {other.folder}: {difference}")


def check_conventions(one: Run, other: Run) -> None:
    """Refuse runs that differ in something that bears on every score, such as the colour rule."""
    first, second = (
        [part for part in run.signature.split("|") if not part.startswith(_FREE_PARTS)]
        for run in (one, other)
    )
    if difference := _only_in_each(first, second):
        refuse(
            one,
            other,
            f"their signatures differ: {difference}. Run both with the same --profile, --jpeg "
            "and --data-range, or report on each by itself.",
        )


def shared_pairs(runs: Sequence[Run]) -> list[str]:
    """Those that all runs have, with the same images in the same group."""
    return [pair for pair in runs[0].pairs if not _pair_obstacle(runs, pair)]


def shared_metrics(runs: Sequence[Run], pairs: Collection[str]) -> list[str]:
    """Those that all runs have, computed in the same way on these pairs."""
    return [key for key in runs[0].metrics if not _metric_obstacle(runs, key, pairs)]


def checked_pairs(runs: Sequence[Run], common_pairs: bool) -> list[str]:
    """The shared pairs, which must be all pairs unless `common_pairs` is true."""
    first, pairs = runs[0], shared_pairs(runs)
    other = next((run for run in runs if run.fingerprint != first.fingerprint), None)
    if other and not (common_pairs and pairs):
        remedy = "Add --common-pairs to compare them on the pairs that they share, or run"
        refuse(
            first,
            other,
            f"their datasets' fingerprints differ ({first.fingerprint[:12]} and "
            f"{other.fingerprint[:12]}){_pair_differences(first, other)}. "
            f"{remedy if pairs else 'No pair is the same in all runs. Run'} both with the same "
            "--dataset, --split and --limit.",
        )
    return pairs


def checked_metrics(runs: Sequence[Run], pairs: Collection[str]) -> list[str]:
    """The shared metrics, of which there must be one."""
    for count, run in enumerate(runs, start=1):
        if not (keys := shared_metrics(runs[:count], pairs)):
            reasons = " ".join(_metric_notes(runs[:count], runs[:count], pairs))
            refuse(
                runs[0],
                run,
                f"no metric is shared by all runs. {reasons} Give the older run's command again, "
                "with the --profile and --metrics of the newer.",
            )
    return keys


def left_out_notes(given: Sequence[Run], counted: Sequence[Run]) -> list[str]:
    """What any run `given` has that the `counted` ones do not share, and why."""
    pairs = defaultdict(list)
    for pair in dict.fromkeys(pair for run in given for pair in run.pairs):
        pairs[_pair_obstacle(counted, pair)].append(pair)
    shared = pairs.pop("", [])
    notes = [f"Left out of every row, as {why}: {pair_list(them)}." for why, them in pairs.items()]
    return notes + _metric_notes(given, counted, shared)


def warn_of_lacking_metrics(runs: Sequence[Run]) -> None:
    """The note under a table names no run, as it may be published. The user is told which."""
    keys = dict.fromkeys(key for run in runs for key in run.metrics)
    lacking = {run.folder: [key for key in keys if key not in run.metrics] for run in runs}
    if gaps := [f"{folder} lacks {name_list(them)}" for folder, them in lacking.items() if them]:
        warnings.warn(
            f"The table on {runs[0].dataset} has only the metrics that all its runs share: "
            f"{'; '.join(gaps[:_RUNS_NAMED])}{'; and so on' * (len(gaps) > _RUNS_NAMED)}. To get "
            "more, give the command of such a run again, with more --metrics.",
            InputWarning,
            stacklevel=2,
        )


def _metric_notes(
    given: Sequence[Run], counted: Sequence[Run], pairs: Collection[str]
) -> list[str]:
    labels = defaultdict(list)
    for key, metric in {k: m for run in given for k, m in run.metrics.items()}.items():
        labels[_metric_obstacle(counted, key, pairs)].append(metric.label)
    return [f"Left out, as {why}: {', '.join(them)}." for why, them in labels.items() if why]


def _pair_obstacle(runs: Sequence[Run], pair: str) -> str:
    if any(pair not in run.pairs for run in runs):
        return "not in every run"
    if len({run.pairs[pair].digest for run in runs}) > 1:
        return "the images, or how they were read, differ between runs"
    if len({run.pairs[pair].group for run in runs}) > 1:
        return "the groups differ between runs"
    return ""


def _metric_obstacle(runs: Sequence[Run], key: str, pairs: Collection[str]) -> str:
    if any(key not in run.metrics for run in runs):
        return "not scored in every run"
    for field in ("revision", "direction"):
        if len(values := dict.fromkeys(getattr(run.metrics[key], field) for run in runs)) > 1:
            return f"the {field} differs between runs ({' and '.join(values)})"
    truths = ({run.pairs[pair].truth for run in runs} for pair in pairs)
    if key.endswith(":truth") and any(len(truth) > 1 for truth in truths):
        return "the ground truth differs between runs"
    return ""


def _pair_differences(one: Run, other: Run) -> str:
    pairs = defaultdict(list)
    for pair in one.pairs | other.pairs:
        if pair in one.pairs and pair in other.pairs:
            why = _pair_obstacle([one, other], pair).replace("between runs", "in")
        else:
            why = f"only the {'first' if pair in one.pairs else 'second'} has"
        pairs[why].append(pair)
    return "".join(f"; {why} {pair_list(them)}" for why, them in pairs.items() if why)


def _only_in_each(one: Collection[str], other: Collection[str]) -> str:
    return "; ".join(
        f"only the {which} has {', '.join(parts)}"
        for which, own, rest in (("first", one, other), ("second", other, one))
        if (parts := [part for part in own if part not in rest])
    )
