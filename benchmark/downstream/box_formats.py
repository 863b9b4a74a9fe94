"""Reading one YOLO, Pascal VOC or COCO file."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree

from fusionmetrics.benchmark.downstream.boxes import Box
from fusionmetrics.benchmark.downstream.classes import Classes
from fusionmetrics.benchmark.downstream.frames import Frame
from fusionmetrics.benchmark.pairing.listing import stem
from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Size

_YOLO_FORMS = {
    False: "class, centre x, centre y, width and height",
    True: "class, centre x, centre y, width, height and confidence (YOLO's save_conf)",
}


def read_yolo(file: Path, size: Size, classes: Classes, *, scored: bool) -> list[Box]:
    """A line for each box, in fractions of the image's `size`."""
    with _reading(file, "YOLO text"):
        lines = file.read_text("utf-8-sig").splitlines()
    boxes = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"Line {number} of {file}"
        try:
            position, x, y, width, height, *score = map(float, line.split())
            # A box may reach past the edge, but not as far as numbers in pixels would.
            is_right = position.is_integer() and len(score) == scored
            is_right &= max(x, y, width, height) <= 2
        except ValueError:
            is_right = False
        if not is_right:
            raise InputError(
                f"{where} is {line.strip()[:80]!r}. It must give {_YOLO_FORMS[scored]}, with "
                "spaces between them. Places and sizes are fractions of the image, from 0 to 1."
            )
        rows, columns = size
        place = (x - width / 2) * columns, (y - height / 2) * rows, width * columns, height * rows
        boxes.append(Box(classes.at(int(position), where), *place, score[0] if scored else 1.0))
    return boxes


def read_voc(file: Path, frame: Frame, classes: Classes) -> list[Box]:
    with _reading(file, "Pascal VOC"):
        root = ElementTree.parse(file).getroot()
        if root.tag != "annotation":
            raise KeyError("annotation")
        rows, columns = (round(float(root.findtext(f"size/{k}") or 0)) for k in ("height", "width"))
        if rows and columns:  # Some labelling tools write 0.
            frame.check((rows, columns), file)
        boxes = []
        for item in root.findall("object"):
            left, top, right, bottom = (
                float(_text(item, f"bndbox/{side}")) for side in ("xmin", "ymin", "xmax", "ymax")
            )
            difficult = item.findtext("difficult", "").strip() == "1"
            name = classes.named(_text(item, "name"))
            boxes.append(Box(name, left, top, right - left, bottom - top, difficult=difficult))
    return boxes


class CocoFile:
    """A COCO dataset, or a list of results, which has no `names`, `sizes` or `categories`.

    The id of an image is kept as text.
    """

    def __init__(self, file: Path) -> None:
        self.file = file
        self.annotations: dict[str, list[dict[str, Any]]] = defaultdict(list)
        with _reading(file, "COCO JSON"):
            content = json.loads(file.read_bytes())
            content = {"annotations": content} if isinstance(content, list) else content
            for annotation in content["annotations"]:
                self.annotations[str(annotation["image_id"])].append(annotation)
            images = {str(image["id"]): image for image in content.get("images", ())}
            #: The path of each image less its extension, with `/`.
            self.names = {
                id: stem(PureWindowsPath(image.get("file_name", id)).as_posix())
                for id, image in images.items()
            }
            self.sizes = {
                id: (int(image["height"]), int(image["width"]))
                for id, image in images.items()
                if image.get("height") and image.get("width")
            }
            self.categories = {
                int(it["id"]): str(it["name"]) for it in content.get("categories", ())
            }
            if len(images) < len(content.get("images", ())):
                raise ValueError("two images have the same id")

    def boxes(self, image: str, frame: Frame, classes: Classes, *, scored: bool) -> list[Box]:
        if image in self.sizes:
            frame.check(self.sizes[image], f"Image {image} of {self.file}")
        boxes = []
        with _reading(self.file, "COCO JSON"):
            for annotation in self.annotations.get(image, ()):
                x, y, width, height = map(float, annotation["bbox"])
                name = self._class_of(int(annotation["category_id"]), classes)
                score = float(annotation["score"]) if scored else 1.0
                crowd = not scored and bool(int(annotation.get("iscrowd", 0)))
                boxes.append(Box(name, x, y, width, height, score, crowd))
        return boxes

    def _class_of(self, id: int, classes: Classes) -> str:
        if self.categories and id not in self.categories:
            raise ValueError(f"its categories lack the id {id}")
        if self.categories:
            return classes.named(self.categories[id])
        return classes.numbered(id, self.file)


def _text(element: ElementTree.Element, path: str) -> str:
    if text := element.findtext(path, "").strip():
        return text
    raise KeyError(path)


@contextmanager
def _reading(file: Path, form: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"Cannot read {file} as {form}: {cause}. Mend it, or save it again."
        ) from error
