"""A two-dimensional image in a file, known from the header and decoded on demand."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from fusionmetrics.errors import InputError
from fusionmetrics.images.image import Image, Range, Size
from fusionmetrics.images.levels import is_eight_bit, range_for, to_image

# Written into the volumes that we save: their values are grey levels already, and take no window.
OUR_MARK = "fusionmetrics"


@dataclass(frozen=True)
class OpenedFile:
    """A file as of one opening: the key under which work on a whole volume is remembered.

    Time stamps alone can miss a rewrite, above all on Windows, so nothing that was remembered
    serves a later opening. The `stamp` tells of changes since this one.
    """

    path: Path
    opening: uuid.UUID = field(default_factory=uuid.uuid4)

    def stamp(self) -> tuple[int, ...]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(frozen=True, slots=True)
class StoredImage:
    """An ordinary image, or one slice of a volume.

    Attributes
    ----------
    decode
        Gives the values, upright and rescaled, as H×W or H×W×3. It can be pickled.
    index
        Its place in a file that holds several.
    turned
        Its EXIF or TIFF orientation tag turns or mirrors it.
    scan
        It holds measurements, to which a window can apply.
    window
        The values that the file shows as black and white.
    inverted
        The lowest value is white.
    grid
        In the patient's LPS millimetres: the first pixel, the step to the next row, and the step
        to the next column. NaN stands for what the file does not say.
    unit
        The unit of length in the file, by NIfTI's name for it.
    padding
        The values that mark pixels outside the scanned area. They are no data, and become black.
    """

    file: OpenedFile
    size: Size
    dtype: np.dtype
    decode: Callable[[], np.ndarray] = field(compare=False, repr=False)
    index: int | None = None
    lossy: bool = False
    turned: bool = False
    scan: bool = False
    window: Range | None = None
    inverted: bool = False
    grid: np.ndarray | None = field(default=None, compare=False, repr=False)
    unit: str = "mm"
    padding: Range | None = None

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def name(self) -> str:
        return str(self.path) if self.index is None else f"{self.path} (slice {self.index + 1})"

    def values(self) -> np.ndarray:
        with reading(self.path):
            return self.decode()

    def decoded_once(self) -> "StoredImage":
        """The same image, which keeps its values. A pickled copy reads the file again."""
        return replace(self, decode=_Remembered(self.decode))

    def measured_values(self) -> np.ndarray:
        """The values without the padding."""
        values = self.values()
        return values[~_within(values, self.padding)] if self.padding else values

    def read(self, data_range: Range | None, window: Range | None) -> Image:
        """The image through the window if there is one, else on its range."""
        stored = self.values()
        used = window or range_for(stored.dtype, data_range)
        if used and (window or self.padding):
            values = stored.astype(np.float64)
            if self.padding:
                values[_within(stored, self.padding)] = used[self.inverted]
            image = to_image(values.clip(*window) if window else values, used, self.name)
            if is_eight_bit(stored.dtype) or not window:
                image = replace(image, dtype=stored.dtype)  # which decides the depth of a result
        else:
            image = to_image(stored, data_range, self.name)
        return replace(image, pixels=255 - image.pixels) if self.inverted else image


def _within(values: np.ndarray, ends: Range) -> np.ndarray:
    return (values >= ends[0]) & (values <= ends[1])


class _Remembered:
    def __init__(self, decode: Callable[[], np.ndarray]) -> None:
        self._decode, self._values = decode, cache(decode)

    def __call__(self) -> np.ndarray:
        return self._values()

    def __reduce__(self) -> tuple[type, tuple[Callable[[], np.ndarray]]]:
        return partial, (self._decode,)


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Turn whatever a decoder raises into one message that names the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Give an image file here.") from None
    except PermissionError:
        raise InputError(f"No permission to read {path}. Check its access rights.") from None
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} needs {error.name}, from the extra 'medical'. "
            "Install it with: pip install pydicom nibabel"
        ) from None
    except Exception as error:
        raise InputError(
            f"Cannot read {path}: it is truncated, damaged or in an unsupported form ({error}). "
            "Copy or save it again."
        ) from error


def upright(values: np.ndarray, orientation: int) -> np.ndarray:
    """Apply an EXIF or TIFF orientation."""
    if is_sideways(orientation):
        values = values.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        values = values[:, ::-1]
    return values[::-1] if orientation in (3, 4, 7, 8) else values


def upright_size(rows: int, columns: int, orientation: int) -> Size:
    return (columns, rows) if is_sideways(orientation) else (rows, columns)


def is_sideways(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)
