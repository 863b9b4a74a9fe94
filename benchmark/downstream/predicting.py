"""A model's predictions, kept in the run folder by image and model.

Whether a user's function still gives what is stored is observed, not guessed.
"""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.progress import progress
from fusionmetrics._support.written_files import PRIVATE_FOLDER
from fusionmetrics.benchmark.downstream.run_images import Picture
from fusionmetrics.benchmark.reuse import are_unchanged
from fusionmetrics.errors import InputError

#: By row, and then by pair.
Pictures = Mapping[str, Mapping[str, Picture]]


@dataclass(frozen=True, kw_only=True)
class Model:
    name: str
    #: What a table says of it.
    description: str
    #: Tells it from other models.
    key: str
    #: From an H×W×3 image to the content of a file.
    predict: Callable[[np.ndarray], bytes]
    #: The classes that it can find, if they are known.
    classes: list[str] | None = None
    #: A hash of a user's code. Without one, `key` stands for all that decides the predictions.
    code: str = ""
    #: The hash of each of the user's files that it has been seen to import so far.
    imported: dict[str, str] = field(default_factory=dict)


def predicted(
    model: Model, pictures: Pictures, run_folder: Path, force: bool
) -> dict[str, dict[str, Path]]:
    """The file that holds the prediction for each picture. Only those that lack one are made."""
    folder = run_folder / PRIVATE_FOLDER / "predictions" / model.key
    record = folder / "model.json"
    files = {
        row: {pair: folder / picture.digest for pair, picture in own.items()}
        for row, own in pictures.items()
    }
    places = {file: (row, pair) for row, own in files.items() for pair, file in own.items()}

    def predict(file: Path) -> bytes:
        row, pair = places[file]
        try:
            return model.predict(pictures[row][pair].rgb())
        except InputError as error:
            raise InputError(f"On pair {pair} of {row}: {error}") from error

    before = json.loads(record.read_bytes()) if _is_stored(record) else {}
    holds = not force and before.get("code") == model.code and are_unchanged(before["imported"])
    if not holds or (model.code and not _gives_the_same(files, predict)):
        record.unlink(missing_ok=True)  # First, so that an interruption leaves nothing trusted.
        if folder.exists():
            shutil.rmtree(folder)
        before = {"code": model.code, "imported": {}}

    missing = [file for file in places if not _is_stored(file)]
    with progress(f"Predicting with {model.name}", len(places), len(places) - len(missing)) as step:
        for file in missing:
            content = predict(file)
            if not record.exists() or model.imported.keys() - before["imported"].keys():
                before["imported"] |= model.imported
                write_atomically(record, json.dumps(before).encode())
            write_atomically(file, content)
            step()
    return files


def _gives_the_same(
    files: Mapping[str, Mapping[str, Path]], predict: Callable[[Path], bytes]
) -> bool:
    """Predict again each row's richest image, and the poorest of all. Any change counts."""
    rows = [sorted(filter(_is_stored, own.values()), key=_size) for own in files.values()]
    samples = [row[-1] for row in rows if row]
    samples += sorted((row[0] for row in rows if row), key=_size)[:1]
    stored = {file: file.read_bytes() for file in samples}
    # Predictions that are all alike, as those of an untrained model, would show no change.
    return len(set(stored.values())) > 1 and all(predict(f) == was for f, was in stored.items())


def _is_stored(file: Path) -> bool:
    return file.is_file() and _size(file) > 0  # A power cut can leave a file empty.


def _size(file: Path) -> int:
    return file.stat().st_size
