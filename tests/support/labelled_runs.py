"""Small runs with boxes and masks, and those labels in each form that users have."""

import json
import shutil

import numpy as np
import pandas as pd
from running import run, save

CLASSES = ["person", "car", "bus"]
SHAPE = (40, 48)
#: Finds each square of one of the three levels. `shift.txt` beside it stands for its weights.
MODELS = """
from pathlib import Path
import numpy as np
from scipy import ndimage

HERE = Path(__file__).parent
SHIFT = int((HERE / "shift.txt").read_text())

def segment(image):
    with (HERE / "calls.log").open("a") as log:
        log.write("call\\n")
    return np.roll(np.digitize(image[..., 0], [80, 140, 200]), SHIFT, axis=1)

def detect(image):
    rows = []
    mask = segment(image)
    for number, name in enumerate(["person", "car", "bus"], 1):
        for down, across in ndimage.find_objects(ndimage.label(mask == number)[0]):
            rows.append((across.start, down.start, across.stop, down.stop, 0.9, name))
    return rows
"""


def scenes(count=4):
    """Each pair's boxes, as (class number, x, y, width, height)."""
    return {
        str(n): [(0, 2 + n, 3, 10, 12), (1, 24, 2 + n, 16, 10), (2, 6, 24, 20 + n, 12)][: 2 + n % 2]
        for n in range(1, count + 1)
    }


def mask_of(boxes, shape=SHAPE):
    """The background is 0, so each class has its number plus one."""
    mask = np.zeros(shape, np.uint8)
    for number, x, y, width, height in boxes:
        mask[y : y + height, x : x + width] = number + 1
    return mask


def make_labelled_run(folder, count=4, methods=("max", "dwt"), **options):
    """In `folder`: data/{ir,vi,labels,masks}, models.py and run/. Only source A shows objects."""
    data = folder / "data"
    for pair, boxes in scenes(count).items():
        mask = mask_of(boxes)
        save(data / "ir" / f"{pair}.png", 50 + 60 * mask)
        save(data / "vi" / f"{pair}.png", np.dstack([5 * mask + int(pair) + c for c in (0, 9, 18)]))
        save(data / "masks" / f"{pair}.png", mask)
    write_yolo(data / "labels", scenes(count))
    (data / "labels/classes.txt").write_text("\n".join(CLASSES))
    (data / "masks/classes.txt").write_text("\n".join(["background", *CLASSES]))
    (folder / "models.py").write_text(MODELS)
    (folder / "shift.txt").write_text("0")
    return run(data, list(methods), folder / "run", metrics="en", **options)


def copy_of(made, folder):
    """A run folder of a test's own, with the models beside it. The dataset stays shared."""
    shutil.copytree(made.folder.parent, folder, dirs_exist_ok=True)
    return folder / "run"


def count_calls(folder):
    """Of the models, since the last count."""
    log = folder / "calls.log"
    count = len(log.read_text().split()) if log.exists() else 0
    log.unlink(missing_ok=True)
    return count


def write_yolo(folder, boxes, shape=SHAPE):
    """A box of six numbers ends in its score."""
    folder.mkdir(parents=True, exist_ok=True)
    rows, columns = shape
    for pair, own in boxes.items():
        lines = [
            [number, (x + w / 2) / columns, (y + h / 2) / rows, w / columns, h / rows, *score]
            for number, x, y, w, h, *score in own
        ]
        (folder / f"{pair}.txt").write_text("".join(" ".join(map(str, it)) + "\n" for it in lines))
    return folder


def write_voc(folder, boxes, shape=SHAPE, classes=CLASSES):
    folder.mkdir(parents=True, exist_ok=True)
    for pair, own in boxes.items():
        objects = "".join(
            f"<object><name>{classes[number]}</name><difficult>0</difficult><bndbox>"
            f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
            "</bndbox></object>"
            for number, x, y, w, h in own
        )
        size = f"<size><width>{shape[1]}</width><height>{shape[0]}</height></size>"
        (folder / f"{pair}.xml").write_text(f"<annotation>{size}{objects}</annotation>", "utf-8")
    return folder


def coco_results(boxes, image_id=int, first_class=0):
    return [
        {
            "image_id": image_id(pair),
            "category_id": number + first_class,
            "bbox": [x, y, w, h],
            "score": score[0] if score else 0.9,
        }
        for pair, own in boxes.items()
        for number, x, y, w, h, *score in own
    ]


def coco_labels(boxes, shape=SHAPE, classes=CLASSES, image_id=int, first_class=0):
    results = coco_results(boxes, image_id, first_class)
    return {
        "info": {},
        "images": [
            {"id": image_id(p), "file_name": f"ir\\{p}.jpg", "height": shape[0], "width": shape[1]}
            for p in boxes
        ],
        "categories": [{"id": id, "name": name} for id, name in enumerate(classes, first_class)],
        "annotations": [
            it | {"id": id, "iscrowd": 0, "area": it["bbox"][2] * it["bbox"][3]}
            for id, it in enumerate(results, 1)
        ],
    }


def write_json(file, content):
    file.write_text(json.dumps(content))
    return file


def values_of(table):
    """{(method, class, metric): value} of a table, or of a run folder's tasks.csv."""
    if not isinstance(table, pd.DataFrame):
        table = pd.read_csv(table / "tasks.csv", dtype={"class": str}, converters={"value": float})
    return table.set_index(["method", "class", "metric"])["value"].to_dict()
