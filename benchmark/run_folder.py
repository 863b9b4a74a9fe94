"""A finished run, and the files in which its folder holds it."""

import csv
import io
import json
import os
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from fusionmetrics.errors import InputError
from fusionmetrics.hashing import digest
from fusionmetrics.tables import from_spreadsheet_text, spreadsheet_text

if TYPE_CHECKING:
    import pandas as pd

    from fusionmetrics.benchmark.pairing import Pair
    from fusionmetrics.images import Image

FORMAT = "fusionmetrics run"
FORMAT_VERSION = 1
RECORD = "run.json"
SCORE_COLUMNS = ("dataset", "method", "pair", "metric", "value")
TIME_COLUMNS = ("dataset", "method", "pair", "seconds")


@dataclass(frozen=True, kw_only=True)
class MethodInfo:
    """One row of the leaderboard."""

    title: str
    #: Of its fused images, relative to the run folder.
    folder: str
    control: bool = False
    stretched: bool = False
    lossy: bool = False
    parameters: int | None = None
    trained_on_these_pairs: bool = False
    note: str = ""
    options: dict[str, Any] = field(default_factory=dict)
    #: Hashes of its code and weights, or the folder that its results came from.
    origin: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class MetricInfo:
    label: str
    direction: str
    #: Hash of the metric's code.
    definition: str = ""


class PairInfo(NamedTuple):
    group: str
    #: The name of its image in each method's folder.
    file: str
    #: Hash of both sources.
    digest: str


class Failure(NamedTuple):
    method: str
    pair: str
    reason: str


@dataclass(frozen=True, kw_only=True, repr=False)
class Run:
    """What `run` and `load_run` return. A failed cell is in `failures` and has no score."""

    folder: Path
    dataset: str
    #: Hash of the dataset's content.
    fingerprint: str
    signature: str
    credit: str = ""
    methods: dict[str, MethodInfo]
    metrics: dict[str, MetricInfo]
    pairs: dict[str, PairInfo]
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: The arguments of `run` that bear on the numbers.
    options: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    #: Hash of all that was asked for: data, methods and metrics.
    identity: str = ""
    # Read at once, since a later run may replace the files, and parsed only when needed.
    scores_csv: bytes
    times_csv: bytes

    def __repr__(self) -> str:
        return (
            f"<Run in {self.folder}: {self.dataset}, {len(self.pairs)} pairs, "
            f"{len(self.methods)} methods, {len(self.failures)} failures>"
        )

    @cached_property
    def scores(self) -> "pd.DataFrame":
        """Columns dataset, method, pair, metric and value. An undefined value is NaN."""
        return _frame(self.scores_csv, SCORE_COLUMNS)

    @cached_property
    def score_columns(self) -> tuple[list[str], list[str], list[str], Sequence[float]]:
        """The methods, pairs, metrics and values of `scores`, without waiting for pandas."""
        _, methods, pairs, metrics, values = _parsed(self.scores_csv, SCORE_COLUMNS)
        return methods, pairs, metrics, values

    @cached_property
    def times(self) -> "pd.DataFrame":
        """Columns dataset, method, pair and seconds, on one core. Folders of results have none."""
        return _frame(self.times_csv, TIME_COLUMNS)

    @cached_property
    def groups(self) -> dict[str, str]:
        """Each pair's group, such as its patient, with the pairs in natural order."""
        return {name: pair.group for name, pair in self.pairs.items()}

    def image_path(self, method: str, pair: str) -> Path:
        """Where the fused image is. There is none if the method failed."""
        return self.folder / self.methods[method].folder / self.pairs[pair].file

    def source(self, pair: str, role: Literal["a", "b"]) -> "Image | None":
        """A source image, or None if the dataset has since moved or changed."""
        found = self._sources.get(pair)
        with suppress(InputError, OSError):
            if found and digest(found.a.digest(), found.b.digest()) == self.pairs[pair].digest:
                return getattr(found, role).read()
        return None

    @cached_property
    def _sources(self) -> "dict[str, Pair]":
        from fusionmetrics.benchmark.inputs import Inputs

        try:
            return {pair.id: pair for pair in Inputs.from_record(self.options).sources().pairs}
        except (InputError, KeyError):
            return {}

    def files(self) -> dict[str, bytes]:
        """The content of the files from which `load_run` reads this run, by name."""
        apart = ("folder", "scores_csv", "times_csv")
        record = {"format": FORMAT, "format_version": FORMAT_VERSION}
        record |= {f.name: getattr(self, f.name) for f in fields(self) if f.name not in apart}
        record["pairs"] = {name: pair._asdict() for name, pair in self.pairs.items()}
        record["failures"] = [failure._asdict() for failure in self.failures]
        text = json.dumps(record, indent=1, default=asdict) + "\n"
        return {"scores.csv": self.scores_csv, "times.csv": self.times_csv, RECORD: text.encode()}


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Read the run that `run` left in `folder`."""
    folder = Path(folder).expanduser().absolute()
    record = read_record(folder)
    if record is None:
        raise InputError(
            f"{folder} holds no finished run. Give the --out folder of `fusionmetrics run`; "
            "if that run was interrupted, give its command again to finish it."
        )
    try:
        record["methods"] = {name: MethodInfo(**it) for name, it in record["methods"].items()}
        record["metrics"] = {name: MetricInfo(**it) for name, it in record["metrics"].items()}
        record["pairs"] = {name: PairInfo(**it) for name, it in record["pairs"].items()}
        record["failures"] = [Failure(**it) for it in record["failures"]]
        scores, times = ((folder / name).read_bytes() for name in ("scores.csv", "times.csv"))
        return Run(folder=folder, scores_csv=scores, times_csv=times, **record)
    except (OSError, KeyError, TypeError) as error:
        raise InputError(
            f"The run in {folder} is damaged ({error}). Give its command again to mend it."
        ) from error


def read_record(folder: Path) -> dict[str, Any] | None:
    """The fields of the folder's run.json, or None if it has none of ours."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(record, dict) or record.pop("format", None) != FORMAT:
        return None
    if (version := record.pop("format_version", None)) != FORMAT_VERSION:
        raise InputError(
            f"The run in {folder} has format {version}, and this release reads format "
            f"{FORMAT_VERSION}. Upgrade fusionmetrics, or choose another folder."
        )
    return record


def csv_bytes(columns: Iterable[str], rows: Iterable[tuple[Iterable[str], float]]) -> bytes:
    """Rows of names and one number, in full precision, with the names safe in a spreadsheet."""
    content = io.BytesIO()
    text = io.TextIOWrapper(content, "utf-8", "backslashreplace", newline="")
    writer, safe = csv.writer(text), cache(spreadsheet_text)
    writer.writerow(columns)
    writer.writerows((*map(safe, names), float(number)) for names, number in rows)
    text.flush()
    return content.getvalue()


def _parsed(content: bytes, heads: tuple[str, ...]) -> list[Any]:
    """A list for each column of names, and an array of the numbers."""
    # Not `read_csv`, whose guesses (a pair called 007 or NA, a float's last digit) vary by release.
    rows = csv.reader(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline=""))
    names: list[str] = []
    numbers, plain = array("d"), cache(from_spreadsheet_text)
    width = len(heads) - 1
    try:
        if tuple(next(rows, ())) != heads:
            raise ValueError("the heading differs")
        for *cells, number in filter(None, rows):
            if len(cells) != width:
                raise ValueError(f"line {rows.line_num} has {len(cells) + 1} columns")
            names += map(plain, cells)
            numbers.append(float(number))
    except (ValueError, csv.Error) as error:
        raise InputError(
            f"A table of this run has been changed, and no longer reads as {','.join(heads)} "
            f"({error}). Give the run's command again to mend it."
        ) from error
    return [*(names[start::width] for start in range(width)), numbers]


def _frame(content: bytes, heads: tuple[str, ...]) -> "pd.DataFrame":
    import pandas as pd

    *names, numbers = _parsed(content, heads)
    columns = [*(pd.Series(each, dtype=str) for each in names), pd.Series(numbers, dtype=float)]
    return pd.DataFrame(dict(zip(heads, columns, strict=True)))
