"""Scoring one method's files, volumes or folder: a run's steps, without a run folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fusionmetrics._support.names import listed
from fusionmetrics._support.written_files import writing_anywhere
from fusionmetrics.benchmark.pairing import (
    Dataset,
    Pair,
    ReadOptions,
    Results,
    check_result_is_last,
    check_results_belong,
    crop_alike,
    find_results,
    pair_sources,
)
from fusionmetrics.benchmark.remarks import Remarks, warn_of
from fusionmetrics.benchmark.workers.in_threads import in_threads
from fusionmetrics.benchmark.workers.messages import Input, Scored, Step, Task
from fusionmetrics.errors import InputError
from fusionmetrics.images import MAX_PIXELS, DataRange, Window
from fusionmetrics.profiles import MetricNames, Profile, select

if TYPE_CHECKING:
    import pandas as pd

    from fusionmetrics.benchmark.inputs import PathLike
    from fusionmetrics.benchmark.storage.run_folder import Run


@dataclass(frozen=True)
class FolderScores:
    """What `score_folders` returns."""

    #: By pair, in natural order, and then by metric.
    values: dict[str, dict[str, float]]
    signature: str
    notes: list[str]
    #: The pairs without a result, unless `common_pairs` has left them out.
    missing: tuple[str, ...]
    profile: Profile
    dataset: str
    method: str

    @property
    def scores(self) -> "pd.DataFrame":
        """With the columns of a run's scores."""
        return self._run.scores

    def mean(self) -> dict[str, float]:
        """Each metric's mean as a leaderboard has it: over the pairs on which it is defined."""
        if self.missing:
            raise InputError(
                f"There is no mean, since {len(self.missing)} results are missing. Add them, or "
                "give --common-pairs (common_pairs=True) for the mean over the other pairs."
            )
        if len(self.values) == 1:  # One pair need not wait for pandas.
            return next(iter(self.values.values()))
        from fusionmetrics.benchmark.ranking import Ranking

        return Ranking(self._run).means.loc[self.method].to_dict()

    @cached_property
    def _run(self) -> "Run":
        from fusionmetrics.benchmark.storage import run_folder as stored
        from fusionmetrics.benchmark.storage.score_files import SCORE_COLUMNS, TIME_COLUMNS, frame

        rows = (
            (self.dataset, self.method, pair, *score)
            for pair, scores in self.values.items()
            for score in scores.items()
        )
        return stored.Run(
            folder=Path(),
            dataset=self.dataset,
            fingerprint="",
            signature=self.signature,
            methods={self.method: stored.MethodInfo(title=self.method, folder="")},
            metrics=stored.metric_infos(self.profile),
            pairs={pair: stored.PairInfo(pair, "", "") for pair in self.values},
            scores=frame(SCORE_COLUMNS, rows),
            times=frame(TIME_COLUMNS, []),
        )


def score_folders(
    a: "PathLike",
    b: "PathLike",
    *more: "PathLike",
    fused: "PathLike",
    truth: "PathLike | None" = None,
    metrics: MetricNames | None = None,
    profile: str | Profile | None = None,
    split: str | None = None,
    common_pairs: bool = False,
    trust_results: bool = False,
    maps: "PathLike | None" = None,
    force: bool = False,
    data_range: DataRange = None,
    window: Window = None,
    fit: str | None = None,
    max_pixels: int = MAX_PIXELS,
) -> FolderScores:
    """Score a folder of fused images against a folder for each source. Files and volumes will do.

    `truth` is the ground truth. `common_pairs` leaves out the pairs that have no result. `maps` is
    a folder into which each quality map is drawn, and `force` lets that replace files. The rest is
    as for `run`.
    """
    chosen = select(metrics, profile, truth is not None)
    mapped = _mapped(chosen) if maps else []
    reading = ReadOptions(data_range, window, fit, max_pixels)
    dataset, results = open_results([a, b, *more], fused, reading, split, trust_results, truth)
    dataset.check_truth(chosen)
    notes = [*dataset.notes, *results.notes]
    notes += chosen.notes(dataset.source_counts, dataset.has_truth or truth is not None)
    warn_of(notes)
    pairs = [pair for pair in dataset.pairs if pair.id in results.images]
    tasks = [_task(pair, results, chosen) for pair in pairs]
    values, remarks = {}, Remarks()
    for scored in in_threads(tasks, "Scoring", profile=chosen):
        values[scored.pair] = {key: value for key, (value, _) in scored.values.items()}
        _remark_on(scored, chosen, remarks)
    said = [*remarks.sentences(), *_partial_means(values, chosen)]
    warn_of(said)
    if maps:
        _draw_maps(dataset, results, values, mapped, Path(maps), force)
    files = (it for task in tasks for it in (*task.sources, task.steps[0].result, task.truth) if it)
    ranges = filter(None, (file.image.range for file in files))
    signature = chosen.signature(ranges, dataset.source_counts)
    missing = () if common_pairs else results.missing
    return FolderScores(
        values, signature, notes + said, missing, chosen, dataset.name, results.label
    )


def open_results(
    sources: "Sequence[PathLike]",
    fused: "PathLike",
    reading: ReadOptions,
    split: str | None = None,
    trust_results: bool = False,
    truth: "PathLike | None" = None,
) -> tuple[Dataset, Results]:
    """The paired sources, and the checked results of one method."""
    fused = Path(fused).expanduser()
    if not trust_results:
        check_result_is_last(list(map(Path, sources)), fused)
    dataset = pair_sources(sources, reading, split, truth)
    dataset, found = crop_alike(dataset, find_results(fused, dataset, reading))
    if len(found) > 1:
        raise InputError(
            f"{fused} holds the results of {len(found)} methods: {listed(r.label for r in found)}. "
            "Give one method's folder, or compare them with "
            f"`fusionmetrics run --dataset DIR --results {fused}`."
        )
    if not trust_results:
        check_results_belong(dataset, found)
    return dataset, found[0]


def _task(pair: Pair, results: Results, profile: Profile) -> Task:
    step = Step(results.label, profile.metrics, Input(results.images[pair.id]), send=False)
    truth = Input(pair.truth) if pair.truth and profile.needs_truth else None
    return Task(pair.id, tuple(map(Input, pair.sources)), [step], truth)


def _remark_on(scored: Scored, profile: Profile, remarks: Remarks) -> None:
    for note in scored.notes:
        remarks.add(note, scored.label, scored.pair)
    for each in profile.conventions:
        if reason := scored.values[each.key][1]:
            remarks.add_undefined(each.label, reason, scored.label, scored.pair)


def _partial_means(values: dict[str, dict[str, float]], profile: Profile) -> list[str]:
    counts = {
        each.label: sum(not math.isnan(scores[each.key]) for scores in values.values())
        for each in profile.conventions
    }
    return [
        f"The mean of {label} is over the {count} of {len(values)} pairs on which it is defined."
        for label, count in counts.items()
        if 0 < count < len(values)
    ]


def _mapped(profile: Profile) -> list[str]:
    from fusionmetrics.maps import mapped

    if keys := [key for key in profile.metrics if key in mapped()]:
        return keys
    raise InputError(
        f"None of the chosen metrics has a map. Add one of these: {', '.join(mapped())}."
    )


def _draw_maps(
    dataset: Dataset,
    results: Results,
    values: dict[str, dict[str, float]],
    keys: list[str],
    folder: Path,
    force: bool,
) -> None:
    from fusionmetrics.images.writing import encode_image
    from fusionmetrics.maps import quality_map

    def path(pair: str, key: str) -> str:
        return str((folder / f"{pair}_{key.replace(':', '-')}.png").expanduser().absolute())

    defined = {pair: [k for k in keys if not math.isnan(it[k])] for pair, it in values.items()}
    with writing_anywhere("score", force) as files:
        files.check_replaceable(path(pair, key) for pair, own in defined.items() for key in own)
        for pair in (pair for pair in dataset.pairs if defined.get(pair.id)):
            *sources, fused = (image.read() for image in (*pair.sources, results.images[pair.id]))
            for key in defined[pair.id]:
                picture = quality_map(key, *sources, fused=fused).draw(fused)
                files.write(path(pair.id, key), encode_image(picture, ".png"))
