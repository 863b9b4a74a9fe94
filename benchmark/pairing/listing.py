"""The images and volumes below a folder, without the strays."""

import os
from collections.abc import Iterator
from pathlib import Path

from fusionmetrics.benchmark.pairing.names import NamedFile, caseless, words
from fusionmetrics.errors import InputError
from fusionmetrics.images.formats import (
    NIFTI_SUFFIXES,
    TIFF_SUFFIXES,
    format_of,
    is_series,
    open_images,
    open_series,
)
from fusionmetrics.images.stored import StoredImage, reading

PNM_SUFFIXES = (".pgm", ".ppm", ".pbm", ".pnm", ".pfm")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".webp", *PNM_SUFFIXES)
SUFFIXES = (*PICTURE_SUFFIXES, *TIFF_SUFFIXES, *NIFTI_SUFFIXES)
DICOM_SUFFIXES = (".dcm", ".dicom", ".ima")
STRAYS = {"__macosx", "__pycache__", "@eadir", "dicomdir", "thumbs.db", "desktop.ini"}
SPLITS = {
    "train": "train",
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
    "testing": "test",
}
MAX_DEPTH = 4


def list_files(folder: Path, depth: int = MAX_DEPTH) -> list[NamedFile]:
    """Everything down to `depth` subfolders. One called train or test sets the split."""
    return list(_walk(folder, "", "", depth))


def subfolders(folder: Path) -> list[Path]:
    return [Path(child) for child in _children(folder) if child.is_dir()]


def is_single(path: Path) -> bool:
    """Whether a path is one image or volume, as against a folder of them."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    return not path.is_dir() or is_series(_dicom_files(_children(path)))


def holds_images(folder: Path) -> bool:
    return any(_walk(folder, "", "", depth=2))


def open_volume(path: Path, max_pixels: int) -> list[StoredImage]:
    """The slices of a file or of a folder with a DICOM series. An ordinary image has one."""
    path = path.absolute()  # workers may start in another folder
    if not path.is_dir():
        return open_images(path, max_pixels)
    if files := _dicom_files(_children(path)):
        return open_series(files, max_pixels)
    raise InputError(f"{path} is a folder with no DICOM series in it. Give an image file here.")


def stem(name: str) -> str:
    lower = name.lower()
    suffix = next((s for s in SUFFIXES + DICOM_SUFFIXES if lower.endswith(s)), "")
    return name[: len(name) - len(suffix)]


def own_name(path: Path) -> str:
    """The name of a file or folder, also where it was given as `.`."""
    return stem(Path(os.path.abspath(path)).name)  # noqa: PTH100 (resolve would follow links)


def usual_split(name: str) -> str:
    """`Val` is the split `validation`."""
    return SPLITS.get("".join(words(name)), caseless(name))


def split_named(name: str) -> str:
    return next((SPLITS[word] for word in words(name) if word in SPLITS), "")


def _walk(folder: Path, prefix: str, split: str, depth: int) -> Iterator[NamedFile]:
    children = _children(folder)
    dicom_files = _dicom_files(children)
    if is_series(dicom_files):
        yield NamedFile(prefix.rstrip("/") or own_name(folder), folder, split)
        return
    yield from (NamedFile(prefix + stem(path.name), path, split) for path in dicom_files)
    for child in children:
        if not child.is_dir():
            if child.name.lower().endswith(SUFFIXES):
                yield NamedFile(prefix + stem(child.name), Path(child), split)
        elif depth and child.name.lower() in SPLITS:
            yield from _walk(Path(child), prefix, SPLITS[child.name.lower()], depth - 1)
        elif depth:
            yield from _walk(Path(child), f"{prefix}{child.name}/", split, depth - 1)


def _children(folder: Path) -> list[os.DirEntry[str]]:
    with reading(folder), os.scandir(folder) as children:
        kept = [c for c in children if not c.name.startswith(".") and c.name.lower() not in STRAYS]
    return sorted(kept, key=lambda child: child.name)


def _dicom_files(children: list[os.DirEntry[str]]) -> list[Path]:
    return [Path(child) for child in children if child.is_file() and _is_dicom(child)]


def _is_dicom(file: os.DirEntry[str]) -> bool:
    name = file.name.lower()
    if name.endswith(DICOM_SUFFIXES):
        return True
    # Scanners write names such as IM0001 or 1.2.840.113619.2, with no real extension.
    has_extension = "." in name and name.rpartition(".")[2].isalpha()
    return not has_extension and format_of(Path(file)) == "dicom"
