"""A user's labels and predictions, as the boxes of each pair of a run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from fusionmetrics._support.names import name_list, pair_list
from fusionmetrics.benchmark.downstream.box_formats import CocoFile, read_voc, read_yolo
from fusionmetrics.benchmark.downstream.boxes import Boxes, placed
from fusionmetrics.benchmark.downstream.classes import (
    CLASS_LIST,
    Classes,
    ClassNames,
    class_list_in,
    class_list_near,
)
from fusionmetrics.benchmark.downstream.frames import Frame
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.downstream.pair_files import by_pair, files_in, note_unlabelled
from fusionmetrics.benchmark.pairing.listing import stem
from fusionmetrics.benchmark.pairing.names import NamedFile, words
from fusionmetrics.benchmark.remarks import warn_of
from fusionmetrics.errors import InputError


@dataclass(frozen=True)
class BoxLabels:
    #: Of the pairs that have labels.
    boxes: Boxes
    classes: Classes
    frames: Mapping[str, Frame]
    #: Every image that has labels, in the run or not.
    images: list[NamedFile]
    #: Their names by id, if they are from a COCO file.
    coco_names: Mapping[str, str] = field(default_factory=dict)

    def check_numbered(self, what: object) -> None:
        if not self.classes.has_numbers:
            raise InputError(
                f"{what} gives the classes as numbers, and there is no list of their names. Save "
                f"one name on each line of {CLASS_LIST} beside the labels, or give the names in "
                "order from 0, as in --classes person,bicycle,car."
            )


def read_labels(
    path: Path, frames: Mapping[str, Frame], given: ClassNames | None, notes: Notes
) -> BoxLabels:
    """A COCO file, or a folder of YOLO or Pascal VOC files."""
    if not path.is_dir():
        return _coco_labels(CocoFile(path), frames, given, notes)
    yolo, voc = files_in(path, ".txt"), files_in(path, ".xml")
    in_yolo, in_voc = by_pair(frames, yolo), by_pair(frames, voc)
    if in_yolo and in_voc:
        raise InputError(f"{path} has both YOLO and Pascal VOC labels. Give a folder of one kind.")
    if not (in_yolo or in_voc) and (coco := files_in(path, ".json")):
        raise InputError(f"For COCO labels, give --labels the file itself, such as {coco[0].path}.")
    note_unlabelled(frames, in_yolo or in_voc, yolo + voc, path, notes)
    classes = Classes(class_list_near(path, notes), given)
    boxes = {pair: read_voc(file.path, frames[pair], classes) for pair, file in in_voc.items()}
    for pair, file in in_yolo.items():
        size = frames[pair].size_for_fractions(file.path)
        boxes[pair] = read_yolo(file.path, size, classes, scored=False)
    labels = BoxLabels(placed(boxes, frames, path), classes, frames, yolo if in_yolo else voc)
    if in_yolo:
        labels.check_numbered(path)
    return labels


def read_predictions(path: Path, row: str, labels: BoxLabels, notes: Notes) -> Boxes:
    """A file of COCO results, or a folder of YOLO files."""
    read = _yolo_predictions if path.is_dir() else _coco_predictions
    found = read(path, row, labels, notes)
    return placed({pair: found.get(pair, []) for pair in labels.boxes}, labels.frames, path)


def _coco_labels(
    coco: CocoFile, frames: Mapping[str, Frame], given: ClassNames | None, notes: Notes
) -> BoxLabels:
    if not (coco.names and coco.categories) or coco.annotations.keys() - coco.names.keys():
        raise InputError(
            f"{coco.file} does not list all its images and categories, as COCO labels must. "
            "A detector's results go in --predictions."
        )
    images = _coco_images(coco.names, frames)
    found = by_pair(frames, list(images))
    note_unlabelled(frames, found, list(images), coco.file, notes)
    classes = Classes(coco.categories, given)
    boxes = {
        pair: coco.boxes(images[image], frames[pair], classes, scored=False)
        for pair, image in found.items()
    }
    return BoxLabels(placed(boxes, frames, coco.file), classes, frames, list(images), coco.names)


def _yolo_predictions(folder: Path, row: str, labels: BoxLabels, notes: Notes) -> Boxes:
    if any(labels.frames[pair].uncropped for pair in labels.boxes):
        raise InputError(
            f"The files in {folder} give fractions of the image, and the run cropped its images, "
            "so it is not clear of which size. Give COCO results, which are in pixels, or "
            "--detector."
        )
    own_list = class_list_in(folder)
    if not own_list:
        labels.check_numbered(folder)
    classes = Classes(own_list, None) if own_list else labels.classes
    files = files_in(folder, ".txt")
    if not files:
        raise InputError(f"{folder} has no YOLO text files. For COCO results, name the file.")
    boxes = {}
    for pair, file in _of_pairs(files, folder, row, labels, notes).items():
        found = read_yolo(file.path, labels.frames[pair].size, classes, scored=True)
        if own_list:
            found = [box._replace(name=labels.classes.named(box.name)) for box in found]
        boxes[pair] = found
    return boxes


def _coco_predictions(file: Path, row: str, labels: BoxLabels, notes: Notes) -> Boxes:
    coco = CocoFile(file)
    if not coco.categories:
        labels.check_numbered(file)
    # An id is that of the file's own list, or else that of COCO labels, or else the image's name.
    names = next(
        (it for it in (coco.names, labels.coco_names) if coco.annotations.keys() <= it.keys()),
        {id: stem(id) for id in coco.annotations},
    )
    images = _coco_images({id: names[id] for id in coco.annotations}, labels.frames)
    return {
        pair: coco.boxes(images[image], labels.frames[pair], labels.classes, scored=True)
        for pair, image in _of_pairs(list(images), file, row, labels, notes).items()
    }


def _of_pairs(
    images: list[NamedFile], path: Path, row: str, labels: BoxLabels, notes: Notes
) -> dict[str, NamedFile]:
    """The predictions of the labelled pairs. A detector writes none where it found nothing."""
    found = by_pair(labels.frames, images, row)
    missing = [pair for pair in labels.boxes if pair not in found]
    known = {words(image.name) for image in (*labels.images, *found.values())}
    unknown = [image.name for image in images if words(image.name) not in known]
    if missing and (unknown or (images and not found)):
        raise InputError(
            f"{path} has nothing for {pair_list(missing)}, but has the images "
            f"{name_list(unknown or [image.name for image in images])}, which are not in the "
            "run. Name or number the predictions as the images are, or as COCO labels do."
        )
    if missing:
        note = f"{row} has no predictions for {pair_list(missing)}, which counts as no boxes."
        notes.background.append(note)
        warn_of([note])
    return {pair: image for pair, image in found.items() if pair in labels.boxes}


def _coco_images(names: Mapping[str, str], pairs: Collection[str]) -> dict[NamedFile, str]:
    """The id of each image. Its name keeps as many of its folders as the pairs' names have."""
    parts = 1 + max(pair.count("/") for pair in pairs)
    return {
        NamedFile("/".join(name.split("/")[-parts:]), Path(f"{name} (id {id})")): id
        for id, name in names.items()
    }
