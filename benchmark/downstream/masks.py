"""Masks, in which each pixel holds the number of its class."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import imagecodecs
import numpy as np
import PIL.Image

from fusionmetrics._support.names import listed, pair_list
from fusionmetrics._support.threads import thread_map
from fusionmetrics.benchmark.downstream.classes import Classes, ClassNames, class_list_near
from fusionmetrics.benchmark.downstream.frames import Frame
from fusionmetrics.benchmark.downstream.notes import Notes
from fusionmetrics.benchmark.downstream.pair_files import by_pair, files_in, note_unlabelled
from fusionmetrics.errors import InputError
from fusionmetrics.images.stored import reading

#: Class numbers lie below this. In a mask that has been read, it marks the ignored pixels.
IGNORED = 256

_SUFFIXES = (".png", ".bmp", ".tif", ".tiff")
_USUALLY_IGNORED = 255
_EXAMPLE_SIDE = 640  # pixels


class MaskLabels:
    """Making one reads and checks every mask, so that a mistake shows before a model runs."""

    def __init__(
        self,
        folder: Path,
        frames: Mapping[str, Frame],
        given: ClassNames | None,
        ignore: int | None,
        notes: Notes,
    ) -> None:
        masks = files_in(folder, *_SUFFIXES)
        found = by_pair(frames, masks)
        note_unlabelled(frames, found, masks, folder, notes)
        self.files = {pair: mask.path for pair, mask in found.items()}
        self.classes = Classes(class_list_near(folder, notes), given)
        self.ignore = _USUALLY_IGNORED if ignore is None else ignore
        self._frames = frames
        #: The values in each pair's mask.
        self.numbers = dict(zip(found, thread_map(self._numbers_in, found), strict=True))

        holders = {number: pair for pair, own in self.numbers.items() for number in own}
        if ignore is None and holders.keys() == {0, IGNORED}:
            raise InputError(
                f"The masks in {folder} hold only 0 and 255, and 255 usually marks the pixels "
                "to ignore. If it is a class here, give --ignore -1. If not, give --ignore 255."
            )
        if holders.pop(IGNORED, None) is not None:
            notes.background.append(f"Pixels that are labelled {self.ignore} are ignored.")
        names = (self.classes.numbered(n, self.files[holders[n]]) for n in sorted(holders))
        #: The classes that some pixel has.
        self.present = list(dict.fromkeys(names))
        if not set(self.present).intersection(self.classes.wanted(self.present)):
            raise InputError(
                f"The masks in {folder} have no pixel of a chosen class. They have: "
                f"{listed(self.present) or 'none'}. Check --classes and --ignore."
            )

    def read(self, file: Path, pair: str, what: object = None) -> np.ndarray:
        """A mask of labels or of predictions. `what` is its name in a message."""
        return _read_mask(file, self._frames[pair], self.ignore, what or file)

    def example(self, file: Path, pair: str, classes: list[str]) -> str:
        """A small PNG file in base64. A pixel holds its place in `classes`, or else 255."""
        mask = self.read(file, pair)
        step = -(-max(mask.shape) // _EXAMPLE_SIDE)
        places = np.full(IGNORED + 1, 255, np.uint8)
        for number in self.classes.numbers(below=IGNORED):
            if (name := self.classes.numbered(number, file)) in classes:
                places[number] = classes.index(name)
        return b64encode(imagecodecs.png_encode(places[mask[::step, ::step]])).decode()

    def _numbers_in(self, pair: str) -> list[int]:
        return np.bincount(self.read(self.files[pair], pair).ravel()).nonzero()[0].tolist()


def predicted_masks(folder: Path, row: str, pairs: list[str]) -> dict[str, Path]:
    found = by_pair(pairs, files_in(folder, *_SUFFIXES), row)
    if missing := [pair for pair in pairs if pair not in found]:
        raise InputError(
            f"{folder} has no mask for {pair_list(missing)}. Give a folder with a PNG file for "
            "each labelled pair, named as the images are."
        )
    return {pair: mask.path for pair, mask in found.items()}


def _read_mask(file: Path, frame: Frame, ignore: int, what: object) -> np.ndarray:
    """The class numbers as uint16. Those of a palette image are its indices, not its colours."""
    with reading(file), PIL.Image.open(file) as picture:
        frame.check((picture.height, picture.width), what)
        if picture.format == "JPEG":
            raise InputError(f"{what} is a JPEG file, which changes class numbers. Save it as PNG.")
        values = np.asarray(picture.convert("L") if picture.mode == "LA" else picture)
    if values.ndim == 3:
        if (values[..., 1:3] != values[..., :1]).any():
            raise InputError(
                f"{what} holds colours, and not class numbers. Save it as a grey or palette PNG "
                "file, in which the value of each pixel is the number of its class."
            )
        values = values[..., 0]
    values = values[: frame.size[0], : frame.size[1]]
    is_ignored = values == ignore
    is_deep = values.dtype.itemsize > 1
    if is_deep and (odd := values[~is_ignored & ~np.isin(values, range(IGNORED))]).size:
        raise InputError(
            f"{what} holds the value {odd[0]}, and class numbers go from 0 to {IGNORED - 1}. "
            "If it marks the pixels to leave out, give it as --ignore."
        )
    return np.where(is_ignored, np.uint16(IGNORED), values).astype(np.uint16, copy=False)
