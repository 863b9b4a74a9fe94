"""What `detect` and `segment` have in common, from opening the run to storing the scores."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.hashes import digest
from fusionmetrics._support.names import look_up
from fusionmetrics._support.written_files import PRIVATE_FOLDER, WrittenFiles, writing_into
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.downstream.numbering import Confusion, check_numbering
from fusionmetrics.benchmark.downstream.pair_files import existing
from fusionmetrics.benchmark.downstream.predicting import Model, predicted
from fusionmetrics.benchmark.downstream.resampling import ClassScores
from fusionmetrics.benchmark.downstream.run_images import RunImages
from fusionmetrics.benchmark.downstream.storage import (
    DownstreamTask,
    TaskResult,
    TaskRow,
    save_result,
)
from fusionmetrics.benchmark.inputs import PathLike, labelled_path
from fusionmetrics.benchmark.storage.run_folder import TASK_RECORD, TASK_TABLE, Run, load_run
from fusionmetrics.errors import InputError
from fusionmetrics.version import VERSION

#: `{method: path}`, or texts of the form `METHOD=PATH`.
Predictions = Mapping[str, PathLike] | Sequence[str] | str

MAX_EXAMPLES = 12
_EXAMPLES = 3
_FROM_FILES = "The predictions were read from files. Their model's training is not recorded."


@dataclass(frozen=True)
class DownstreamJob:
    images: RunImages
    files: WrittenFiles
    notes: Notes

    def groups(self, pairs: Iterable[str]) -> list[str]:
        return [self.images.run.groups[pair] for pair in pairs]

    def predict(
        self, model: Model, methods: Sequence[str] | None, pairs: list[str]
    ) -> dict[str, dict[str, Path]]:
        """The file of each prediction, by row and pair."""
        pictures = self.images.pictures([methods] if isinstance(methods, str) else methods, pairs)
        return predicted(model, pictures, self.files.folder, self.files.force)

    def given_paths(self, predictions: Predictions, pairs: list[str]) -> dict[str, Path]:
        """Where the user has the predictions of each row."""
        if isinstance(predictions, Mapping):
            named = list(predictions.items())
        else:
            texts = [predictions] if isinstance(predictions, str) else predictions
            named = [_method_and_path(text) for text in texts]
        paths = {self.images.row_named(name): existing(it, "--predictions") for name, it in named}
        if len(paths) < len(named):
            raise InputError("--predictions names a method twice. Give one path for each.")
        return {row: paths[row] for row in self.images.complete(paths, pairs)}

    def remembered(self, key: str, score: Callable[[], ClassScores]) -> ClassScores:
        """The scores that were made from what `key` stands for, since their draws take long."""
        file = self.files.folder / PRIVATE_FOLDER / "task-scores" / digest(VERSION, key)
        if not self.files.force:
            with suppress(OSError, ValueError):
                return ClassScores(*json.loads(file.read_bytes()))
        scores = score()
        write_atomically(file, json.dumps(scores).encode())
        return scores

    def save(
        self,
        task: DownstreamTask,
        *,
        model: Model | None,
        labels_digest: str,
        classes: list[str],
        pairs: list[str],
        labelled: dict[str, Any],
        rows: Mapping[str, tuple[ClassScores, dict[str, Any]]],
    ) -> pd.DataFrame:
        """`labelled` holds the examples of the labels, and each row its scores and examples."""
        run, sources = self.images.run, self.images.sources
        result = TaskResult(
            task=task,
            fingerprint=run.fingerprint,
            setting=digest(labels_digest, model and (model.name, model.description, model.code)),
            model=model.description if model else _FROM_FILES,
            classes=classes,
            pairs=pairs,
            caveats=self.notes.caveats,
            background=self.notes.background,
            examples=labelled,
            rows={
                label: TaskRow(
                    source=sources.get(label),
                    images="" if label in sources else run.row_digest(label),
                    values=scores.values,
                    draws=scores.draws,
                    examples=examples,
                )
                for label, (scores, examples) in rows.items()
            },
        )
        save_result(self.files, run, result, adding=model is None)
        return result.table(run.dataset)


@contextmanager
def job_on(run: Run | PathLike, force: bool) -> Iterator[DownstreamJob]:
    # A `Run` in memory may be older than its folder.
    stored, notes = load_run(run.folder if isinstance(run, Run) else run), Notes()
    with writing_into(stored.folder, "tasks", force) as files:
        files.check_replaceable([TASK_TABLE, TASK_RECORD])
        yield DownstreamJob(RunImages(stored, notes), files, notes)


def check_one_origin(option: str, model: object, predictions: object, methods: object) -> None:
    if predictions and model:
        raise InputError(f"Give {option} or --predictions, and not both.")
    if predictions and methods:
        raise InputError("--predictions names the methods itself. Leave out --methods.")


def check_classes(
    confusions: Mapping[str, Confusion], model: Model | None, fewest_classes: int
) -> None:
    """Each row's files may be numbered in their own way, but one model has one numbering."""
    if model:
        check_numbering({model.name: sum(confusions.values(), Counter())}, fewest_classes)
    else:
        origins = {f"The model behind {row}": each for row, each in confusions.items()}
        check_numbering(origins, fewest_classes)


def shown_pairs(
    given: Sequence[str] | None, pairs: list[str], richness: Callable[[str], Any]
) -> list[str]:
    """The `given` pairs, or else the richest of each third of the labelled ones."""
    if not given:
        bounds = [len(pairs) * part // _EXAMPLES for part in range(_EXAMPLES + 1)]
        parts = (pairs[start:end] for start, end in pairwise(bounds))
        return [max(part, key=richness) for part in parts if part]
    names = [given] if isinstance(given, str) else given
    if len(names) > MAX_EXAMPLES:
        raise InputError(f"The figure holds up to {MAX_EXAMPLES} pairs. Choose fewer.")
    return [look_up(name, {pair: pair for pair in pairs}, "labelled pair") for name in names]


def _method_and_path(text: str) -> tuple[str, PathLike]:
    method, path = labelled_path(text) or text.partition("=")[::2]
    if not (method and path):
        raise InputError(f"Cannot read --predictions {text}. Write METHOD=PATH.")
    return method, path
