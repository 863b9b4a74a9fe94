"""Each file of `manifests/` is a dataset: `# key: value` lines, then a row for each pair."""

import csv
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from fusionmetrics._support.downloads import cache_folder
from fusionmetrics.benchmark.datasets.citations import CITATIONS
from fusionmetrics.citations import Citation
from fusionmetrics.methods.tasks import FusionTask

PACKAGE = Path(__file__).parent
LISTS = ("citation", "collections", "counts", "source_names", "split_folders")


@dataclass(frozen=True, kw_only=True)
class BuiltIn:
    """A dataset whose files lie at `url` + their path or, without a `url`, in this package.

    One whose files we could not list has no `rows`. It has a `layout`, and an `archive` or `home`.
    """

    name: str
    description: str
    credit: str
    #: As papers print it.
    title: str = ""
    task: FusionTask | None = None
    source_names: tuple[str, ...] = ()
    #: What a paper that uses the dataset should cite.
    citation: tuple[Citation, ...] = ()
    #: The public collections that its images are drawn from, as `trained_on` may name them.
    collections: tuple[str, ...] = ()
    url: str | None = None
    #: Each with the keys pair, group and split, and ROLE and ROLE_sha256 for each image.
    rows: list[dict[str, str]] = field(repr=False)
    #: The number of pairs in each split, as far as it is known.
    splits: dict[str, int]

    #: The paths of one pair, as an example.
    layout: str = ""
    #: The address of a ZIP file, and its size in words.
    archive: str = ""
    archive_size: str = ""
    #: The page from which the user must fetch the files.
    home: str = ""
    #: Top folders that are each a split.
    split_folders: tuple[str, ...] = ()
    label_folder: str = ""

    @property
    def folder(self) -> Path:
        return (cache_folder("data") if self.url or self.layout else PACKAGE) / self.name

    @property
    def is_here(self) -> bool:
        return any(self.folder.glob("*"))

    @property
    def labels(self) -> Path | None:
        """The folder of its boxes for detection, if it has one and the files are here."""
        return self.part(self.label_folder) if self.label_folder else None

    @property
    def size_text(self) -> str:
        """The number of pairs in each split, for a listing."""
        splits = self.split_folders or self.splits
        counted = (f"{self.splits.get(split, '')} {split}".strip() for split in splits)
        return ", ".join(counted) or "as you provide them"

    def part(self, path: str) -> Path | None:
        """A folder of the dataset, also where unpacking has put all into one more folder."""
        return next(chain(self.folder.glob(path), self.folder.glob(f"*/{path}")), None)


@cache
def datasets() -> dict[str, BuiltIn]:
    """The built-in datasets by name."""
    manifests = sorted(PACKAGE.glob("manifests/*.csv"), key=lambda path: path.stem)
    return {path.stem: _read(path) for path in manifests}


def _read(manifest: Path) -> BuiltIn:
    lines = manifest.read_text(encoding="utf-8").splitlines()
    facts: dict[str, Any] = dict(line[2:].split(": ", 1) for line in lines if line.startswith("# "))
    rows = list(csv.DictReader(lines[len(facts) :]))
    facts |= {key: tuple(facts[key].split(", ")) for key in LISTS if key in facts}
    citation = tuple(CITATIONS[key] for key in facts.pop("citation", ()))
    stated = {split: int(count) for split, count in map(str.split, facts.pop("counts", ()))}
    splits = stated or dict(Counter(row["split"] for row in rows))
    return BuiltIn(name=manifest.stem, citation=citation, rows=rows, splits=splits, **facts)
