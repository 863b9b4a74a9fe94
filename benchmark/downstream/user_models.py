"""A user's detector or segmenter, and the forms in which it may answer."""

import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from fusionmetrics._support.hashes import content_digest, digest, file_hash
from fusionmetrics._support.user_code import FileFunction, UserFile, code_digest, users_modules
from fusionmetrics.benchmark.downstream.predicting import Model
from fusionmetrics.errors import InputError
from fusionmetrics.images.writing import encode_image
from fusionmetrics.methods.registry import name_of
from fusionmetrics.methods.specs import Spec
from fusionmetrics.methods.torch_models import evaluating

Function = Callable[[np.ndarray], Any]
#: From a function's answer and its image to the content of a file.
Encode = Callable[[Any, np.ndarray], bytes]


def function_named(given: str | Function) -> Function | None:
    """None if a text is not of the form `file.py:function`."""
    if callable(given):
        return given
    parts = Spec(None, given, {}).file_and_function
    return FileFunction(UserFile.read(parts[0]), parts[1]) if parts else None


def user_model(function: Function, encode: Encode) -> Model:
    imported: dict[str, str] = {}
    if isinstance(function, FileFunction):
        name, place = f"{function.file.path.name}:{function.name}", str(function.file.path)
        code = content_digest(function.file.source)
    else:
        name, place, code = name_of(function), "", code_digest(function)

    def predict(image: np.ndarray) -> bytes:
        opened = function.opened() if isinstance(function, FileFunction) else nullcontext(function)
        with opened as call:
            # Only layers that run: on a wrapper such as YOLO's, `eval()` may start a training.
            with evaluating(call):
                answer = call(image)
            for module in users_modules().values():
                file = vars(module).get("__file__")
                if file and file not in imported and Path(file).is_file():
                    imported[file] = file_hash(Path(file))
        return encode(answer, image)

    return Model(
        name=name,
        description=f"Model: {name}, used as given. It was not trained on fused images here.",
        key=digest(place, name, encode.__name__),
        predict=predict,
        code=code,
        imported=imported,
    )


def encode_boxes(answer: Any, image: np.ndarray) -> bytes:
    """As JSON rows of left, top, right, bottom, score, and the class's name or number."""
    try:
        if isinstance(answer, Mapping):
            columns = (_plain(answer[key]) for key in ("boxes", "scores", "labels"))
            answer = [[*box, score, label] for box, score, label in zip(*columns, strict=True)]
        rows = [
            [*map(float, (left, top, right, bottom, score)), _class_of(label)]
            for left, top, right, bottom, score, label in _plain(answer)
        ]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"Cannot read the detector's answer, of type {type(answer).__name__} ({error}). "
            "Return a row (left, top, right, bottom, score, class) for each box, or a dictionary "
            "of boxes, scores and labels. Return an empty list where nothing is found."
        ) from error
    return json.dumps(rows).encode()


def encode_mask(answer: Any, image: np.ndarray) -> bytes:
    """As a PNG file of class numbers."""
    size = image.shape[:2]
    mask = _array(answer)
    while mask.ndim > 2 and len(mask) == 1:
        mask = mask[0]
    is_numeric = mask.dtype.kind in "buif" and np.isfinite(mask).all()
    if is_numeric and mask.ndim == 3 and mask.shape[1:] == size:
        mask = mask.argmax(axis=0)
    if mask.shape != size:
        problem = f"the shape {mask.shape}"
    elif not is_numeric or (mask.astype(np.uint16) != mask).any():
        problem = "values that are not class numbers"
    else:
        return encode_image(mask.astype(np.uint8 if mask.max() < 256 else np.uint16), ".png")
    raise InputError(
        f"The segmenter's answer has {problem}. Return the class number of each pixel, in the "
        f"shape {size}, or a score for each class and pixel, with the classes first."
    )


def _class_of(label: Any) -> str | int:
    if isinstance(label, str):
        return label
    if int(label) != float(label):
        raise ValueError(f"{float(label):g} is no class")
    return int(label)


def _plain(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def _array(values: Any) -> np.ndarray:
    if hasattr(values, "detach"):  # A tensor may be on a GPU, and of a type that NumPy lacks.
        values = (values.float() if values.is_floating_point() else values).detach().cpu().numpy()
    try:
        return np.asarray(values)
    except ValueError:  # such as a tuple of arrays of different shapes
        return np.array(None)
