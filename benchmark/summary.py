"""From the store to a `Run`, in an order that does not depend on how the work went."""

import platform
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import Any

from fusionmetrics._support.hashes import digest
from fusionmetrics.benchmark.pipeline import Pipeline
from fusionmetrics.benchmark.remarks import Remarks
from fusionmetrics.benchmark.rows import KeptRow
from fusionmetrics.benchmark.storage.run_folder import Failure, MethodInfo, Run, metric_infos
from fusionmetrics.benchmark.storage.score_files import SCORE_COLUMNS, TIME_COLUMNS, frame
from fusionmetrics.benchmark.workers.messages import Making
from fusionmetrics.version import VERSION

_LIBRARIES = ("numpy", "scipy", "numba", "pillow", "torch")


def summarise(done: Pipeline, options: Mapping[str, Any]) -> Run:
    plan, remarks, metrics = done.plan, Remarks(), metric_infos(done.plan.profile)
    methods: dict[str, MethodInfo] = {}
    failures: list[Failure] = []
    times: list[tuple[Any, ...]] = []

    def scores_of(label: str) -> Iterator[tuple[Any, ...]]:
        makings, images = {}, []
        for pair, info in plan.pairs.items():
            failed = done.failures.get((label, pair))
            if reason := failed.reason if failed else plan.absent[label].get(pair):
                failures.append(Failure(label, pair, reason))
                continue
            makings[pair] = done.store.making(done.files.key(plan.path(label, pair)))
            images.append(done.images[label][pair])
            for note in makings[pair].notes:
                remarks.add(note, label, pair)
            known = done.store.scores(info.digest, images[-1])
            for metric, key in plan.score_keys(pair).items():
                value, undefined = known[key]
                if undefined:
                    remarks.add_undefined(metrics[metric].label, undefined, label, pair)
                yield plan.name, label, pair, metric, value
        generation = done.generations.get(label)
        seen = {"images": digest(*images)} | ({"probe": generation.probe} if generation else {})
        first = makings.get(next(iter(plan.pairs)), Making([]))
        methods[label] = _as_observed(plan.methods[label], list(makings.values()), first, seen)
        seconds = {pair: making.seconds for pair, making in makings.items()}
        if isinstance(row := plan.rows[label], KeptRow):
            kept = row.run.times[row.run.times.method == label]
            seconds = dict(zip(kept.pair, kept.seconds, strict=True))
        times.extend((plan.name, label, p, s) for p, s in seconds.items() if s is not None)

    scores = frame(SCORE_COLUMNS, (line for label in plan.rows for line in scores_of(label)))
    return Run(
        folder=done.files.folder,
        dataset=plan.name,
        fingerprint=plan.fingerprint,
        signature=plan.signature,
        credit=plan.dataset.credit,
        title=plan.dataset.title if plan.name == plan.dataset.name else "",
        task=plan.dataset.task,
        source_names=list(plan.dataset.source_names),
        methods=methods,
        metrics=metrics,
        pairs=plan.pairs,
        failures=failures,
        notes=[*plan.notes, *remarks.sentences()],
        options=dict(options),
        versions=dict(_versions()),
        date=max(method.date for method in methods.values()),
        hardware=_distinct(method.hardware for method in methods.values()),
        scores=scores,
        times=frame(TIME_COLUMNS, times),
    )


def _as_observed(
    declared: MethodInfo, makings: list[Making], first: Making, seen: dict[str, Any]
) -> MethodInfo:
    counted = max((making.parameters or 0 for making in makings), default=0)
    return replace(
        declared,
        device=_distinct(making.device for making in makings) or declared.device,
        date=max((making.date for making in makings), default="") or declared.date,
        hardware=_distinct(making.hardware for making in makings) or declared.hardware,
        macs=first.macs or declared.macs,
        parameters=declared.parameters or counted or None,
        origin=declared.origin | seen,
    )


def _distinct(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names) - {""}))


@cache
def _versions() -> dict[str, str]:
    libraries = {library: version(library) for library in _LIBRARIES}
    return {"fusionmetrics": VERSION, "python": platform.python_version(), **libraries}
