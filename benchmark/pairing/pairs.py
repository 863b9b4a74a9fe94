"""What pairing hands on: images that are settled but not yet decoded."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from fusionmetrics._support.hashes import file_hash
from fusionmetrics._support.names import pair_list
from fusionmetrics.errors import InputError
from fusionmetrics.images import MAX_PIXELS, DataRange, Image
from fusionmetrics.images.image import Range, Size
from fusionmetrics.images.levels import range_for
from fusionmetrics.images.medical.windows import Window
from fusionmetrics.images.resizing import FITS
from fusionmetrics.images.roles import by_role
from fusionmetrics.images.stored import OpenedFile, StoredImage
from fusionmetrics.methods.tasks import FusionTask
from fusionmetrics.profiles import Profile


@dataclass(frozen=True)
class ReadOptions:
    """How files are read.

    Attributes
    ----------
    data_range
        As for `fusionmetrics.score`; the roles are "a", "b", "c", ..., "fused" and "truth".
    window
        (centre, width), or a mapping from role to that, in place of the files' own windows.
    fit
        "crop" or "resize" where sizes differ. None refuses them.
    """

    data_range: DataRange = None
    window: Window = None
    fit: str | None = None
    max_pixels: int = MAX_PIXELS

    def __post_init__(self) -> None:
        if self.fit is not None and self.fit not in FITS:
            raise InputError(f"Unknown fit {self.fit!r}. Choose from: {', '.join(FITS)}.")


@dataclass(frozen=True, slots=True)
class ImageRef:
    """An image or a slice with its range, window and size settled. It can be pickled."""

    stored: StoredImage
    data_range: Range | None = None
    window: Range | None = None
    fit: tuple[str, Size] | None = None

    @property
    def path(self) -> Path:
        return self.stored.path

    @property
    def name(self) -> str:
        return self.stored.name

    @property
    def size(self) -> Size:
        """Rows and columns of what `read` gives."""
        return self.fit[1] if self.fit else self.stored.size

    @property
    def lossy(self) -> bool:
        return self.stored.lossy

    @property
    def range(self) -> Range | None:
        """The stored values that become 0 and 255, as a signature names them."""
        return self.window or range_for(self.stored.dtype, self.data_range)

    def read(self) -> Image:
        image = self.stored.read(self.data_range, self.window)
        return FITS[self.fit[0]](image, self.fit[1]) if self.fit else image

    def digest(self) -> str:
        """A hash of the file's content and of how it is read."""
        if self.stored.index is None:
            content = file_hash(self.path)
        else:
            content = _volume_hash(self.stored.file, self.stored.file.stamp())
        settings = self.stored.index, self.data_range, self.window, self.fit
        return hashlib.sha256(f"{content} {settings}".encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Pair:
    """The sources of one scene: two, or a stack.

    Pairs of one `group`, such as a patient's slices, are not independent.
    """

    id: str
    group: str
    split: str
    sources: tuple[ImageRef, ...]
    volume: str | None = None  # the name of the volume of which this is a slice
    slices: int = 1  # how many that volume has
    truth: ImageRef | None = None

    @property
    def a(self) -> ImageRef:
        return self.sources[0]

    @property
    def b(self) -> ImageRef:
        return self.sources[1]

    @property
    def images(self) -> dict[str, ImageRef]:
        """The sources and the ground truth, by role."""
        return by_role(self.sources) | ({"truth": self.truth} if self.truth else {})


@dataclass(frozen=True)
class Dataset:
    """Pairs in natural order, sentences for the user about them, and the settings as JSON."""

    name: str
    pairs: tuple[Pair, ...]
    credit: str = ""
    notes: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    known_ids: frozenset[str] = field(default=frozenset(), repr=False)  # those left out included
    #: The name that papers print, such as "TNO", if it is not `name`.
    title: str = ""
    task: FusionTask | None = None
    #: What the sources are, such as ("Infrared", "Visible"), if that is known.
    source_names: tuple[str, ...] = ()
    #: The public collections that the images are known to be drawn from.
    collections: tuple[str, ...] = ()
    #: The images to which a range or window may be given, in the order of a list of ranges.
    roles: tuple[str, ...] = ("a", "b", "fused")

    @property
    def source_counts(self) -> list[int]:
        """The sizes that its stacks have, which is [2] for pairs."""
        return sorted({len(pair.sources) for pair in self.pairs})

    @property
    def most_sources(self) -> int:
        return self.source_counts[-1]

    @property
    def has_truth(self) -> bool:
        """Whether every pair has a ground truth."""
        return all(pair.truth for pair in self.pairs)

    def check_truth(self, profile: Profile) -> None:
        """Refuse a metric that compares with a ground truth, unless every pair has one."""
        lacking = [pair.id for pair in self.pairs if not pair.truth]
        profile.check_truth(len(lacking) < len(self.pairs))
        if lacking and profile.needs_truth:
            raise InputError(
                f"There is no ground truth for {pair_list(lacking)}. Add it, or leave out those "
                "pairs or the metrics that compare with it."
            )


@dataclass(frozen=True)
class Results:
    """One method's fused images by pair id, the ids that have none, and the files left over."""

    label: str
    images: dict[str, ImageRef]
    missing: tuple[str, ...] = ()
    surplus: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@lru_cache(maxsize=256)
def _volume_hash(file: OpenedFile, stamp: object) -> str:
    """Remembered, or each slice would hash the whole volume again."""
    return file_hash(file.path)
