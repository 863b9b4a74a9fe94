"""Runs with made-up scores, for testing what is built from them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fusionmetrics._support.hashes import digest
from fusionmetrics.benchmark.inputs import Inputs
from fusionmetrics.benchmark.pairing import ReadOptions
from fusionmetrics.benchmark.storage.run_folder import MethodInfo, MetricInfo, PairInfo, Run
from fusionmetrics.benchmark.storage.score_files import SCORE_COLUMNS, TIME_COLUMNS, frame
from fusionmetrics.images import write_image

AWKWARD = ["=1+1", "a|b", "<script>", "50%_$x$", "融合"]
SIGNATURE = "profile:custom|colour:luma|range:0..255"
DIRECTIONS = {"nabf": "lower", "rsfe": "zero"}


def made_run(scores, *, folder=Path("unsaved"), pairs=None, groups=None, info=None, **fields):
    """A run from {metric: {method: value for each pair}}. None is a missing result.

    A method whose name starts with "control" is one; `info` sets its other fields by name.
    """
    first = next(iter(scores.values()))
    pairs = pairs or [f"{i + 1:02}" for i in range(len(next(iter(first.values()))))]
    dataset = fields.setdefault("dataset", "made")
    rows = [
        (dataset, method, pair, key, value)
        for key, methods in scores.items()
        for method, values in methods.items()
        for pair, value in zip(pairs, values, strict=True)
        if value is not None
    ]
    times = [
        (dataset, m, p, 0.002 * 1.7 ** (i * 7 % 17)) for i, m in enumerate(first) for p in pairs
    ]
    defaults = {
        "fingerprint": digest([dataset, pairs]),
        "signature": SIGNATURE,
        "times": frame(TIME_COLUMNS, times),
    }
    return Run(
        folder=folder,
        methods={
            name: MethodInfo(
                title=name,
                folder=f"fused/{i}",
                control=name.startswith("control"),
                **(info or {}).get(name, {}),
            )
            for i, name in enumerate(first)
        },
        metrics={key: MetricInfo(key.upper(), DIRECTIONS.get(key, "higher")) for key in scores},
        pairs={
            pair: PairInfo(str(groups[i]) if groups else pair, f"{i}.png", digest(pair))
            for i, pair in enumerate(pairs)
        },
        scores=frame(SCORE_COLUMNS, rows),
        **defaults | fields,
    )


def noisy_scores(methods, pairs, metrics=("en", "qabf", "nabf"), seed=0):
    """Scores in which pairs differ more than methods do, as real ones do."""
    random = np.random.default_rng(seed)
    skill = random.normal(0, 0.25, len(methods))
    scores = {}
    for key in metrics:
        scene = random.normal(4, 0.5, pairs)
        scores[key] = {
            name: scene + skill[i] + random.normal(0, 0.2) + random.normal(0, 0.15, pairs)
            for i, name in enumerate(methods)
        }
    return scores


def saved(run, shape=(24, 32)):
    """Write the run's folder. Each image is flat, at a level that tells its method and pair."""
    run.folder.mkdir(parents=True, exist_ok=True)
    for name, content in run.files().items():
        (run.folder / name).write_bytes(content)
    for m, method in enumerate(run.methods):
        for p, pair in enumerate(run.pairs):
            write_image(run.image_path(method, pair), np.full(shape, level(m, p), np.uint8))
    return run


def level(method_index, pair_index):
    return (40 + 23 * method_index + 3 * pair_index) % 256


def cells_of(table):
    """A table as {first cell's text: {head: cell}}."""
    heads = [column.full_head for column in table.columns]
    return {row[0].text: dict(zip(heads, row, strict=True)) for row in table.rows}


def with_sources(run, dataset):
    """The run as if it had been made on the images in this folder, whose pairs it has."""
    inputs = Inputs(dataset, None, None, [], ReadOptions())
    pairs = {
        pair.id: run.pairs[pair.id]._replace(digest=digest(*(it.digest() for it in pair.sources)))
        for pair in inputs.sources().pairs
    }
    return replace(run, pairs=pairs, options=inputs.record())
