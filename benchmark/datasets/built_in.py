"""Each file of `manifests/` is a dataset: `# key: value` lines, then a row for each pair."""

import csv
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from fusionmetrics._support.downloads import cache_folder
from fusionmetrics.benchmark.datasets.citations import CITATIONS
from fusionmetrics.citations import Citation

PACKAGE = Path(__file__).parent


@dataclass(frozen=True, kw_only=True)
class BuiltIn:
    """A dataset whose files lie at `url` + their path or, without a `url`, in this package."""

    name: str
    description: str
    credit: str
    #: What a paper that uses the dataset should cite.
    citation: tuple[Citation, ...] = ()
    url: str | None = None
    #: Each with the keys pair, group, split, a, a_sha256, b and b_sha256.
    rows: list[dict[str, str]] = field(repr=False)

    @property
    def folder(self) -> Path:
        return (cache_folder("data") if self.url else PACKAGE) / self.name

    @property
    def splits(self) -> dict[str, int]:
        """The number of pairs in each split."""
        return dict(Counter(row["split"] for row in self.rows))


@cache
def datasets() -> dict[str, BuiltIn]:
    """The built-in datasets by name."""
    return {path.stem: _read(path) for path in sorted(PACKAGE.glob("manifests/*.csv"))}


def _read(manifest: Path) -> BuiltIn:
    lines = manifest.read_text(encoding="utf-8").splitlines()
    facts = dict(line[2:].split(": ", 1) for line in lines if line.startswith("# "))
    rows = list(csv.DictReader(lines[len(facts) :]))
    citation = tuple(CITATIONS[key] for key in facts.pop("citation", "").split(", ") if key)
    return BuiltIn(name=manifest.stem, citation=citation, rows=rows, **facts)
