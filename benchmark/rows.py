"""The rows of a run's table: methods, folders of results, and rows kept from the run before."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from fusionmetrics._support.hashes import digest
from fusionmetrics._support.user_code import FileFunction, code_digest
from fusionmetrics.benchmark.asked import Asked
from fusionmetrics.benchmark.pairing import Results
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.benchmark.workers.messages import Description, Job, description_of
from fusionmetrics.benchmark.workers.packing import packed, packed_by_name
from fusionmetrics.benchmark.workers.pool import Pool
from fusionmetrics.errors import InputError
from fusionmetrics.methods import Choice, resolve
from fusionmetrics.methods.choice import FileSpec
from fusionmetrics.methods.registry import control_ids


@dataclass(frozen=True)
class MethodRow:
    label: str
    description: Description
    packed: bytes
    #: A hash of all that is declared to decide its images.
    key: str
    #: Its workers, if one is running already.
    pool: Pool | None = None
    per_dataset: bool = False
    #: The method as the caller holds it, if its module could not be copied to the workers.
    uncopied: Choice | None = None

    @property
    def is_users(self) -> bool:
        return "revision" not in self.description.record

    @property
    def is_isolated(self) -> bool:
        """Whether it has its workers to itself: it is a user's, or it may take a GPU."""
        return self.is_users or bool(self.description.record["weights"])

    def isolated_job(self, timeout: float | None) -> Job:
        digests = {} if self.is_users else {"": self.description.digest}
        return Job({"": self.packed}, timeout=timeout, digests=digests, isolated=True)


@dataclass(frozen=True)
class KeptRow:
    """A row of the folder's last run, which `--add` leaves in the table."""

    label: str
    run: Run


Row = MethodRow | Results | KeptRow


def method_rows(asked: list[Asked], timeout: float | None, pools: ExitStack) -> list[MethodRow]:
    """Fetch missing weights, and load each user's file in a worker of its own.

    The worker of the first file stays for its work. The others end, so as not to share its GPU.
    """
    files = [index for index, each in enumerate(asked) if isinstance(each.method, FileSpec)]
    rows = {}
    for index in [*files[1:], *files[:1], *(i for i in range(len(asked)) if i not in files)]:
        method = asked[index].method
        if isinstance(method, Choice):
            rows[index] = _row_of(method)
            continue
        assert isinstance(method, FileSpec)
        content = packed(method, method.text).content
        pool = Pool(Job({"": content}, timeout=timeout, isolated=True))
        pools.callback(pool.close)
        description = pool.describe(method.text)
        key = digest(description.digest, _code_of(method.function))
        rows[index] = MethodRow(description.label, description, content, key, pool)
        if index != files[0]:
            pool.close()
            rows[index] = replace(rows[index], pool=None)
    return _labelled(asked, [rows[index] for index in range(len(asked))])


def line_up(
    given: list[MethodRow], results: list[Results], controls: bool, kept_from: Run | None
) -> dict[str, Row]:
    """Every row by label: those that are kept, the methods, the results, then the controls."""
    rows: dict[str, Row] = {}
    new: list[Row] = [*given, *results]
    for row in new:
        if row.label in rows or not row.label.strip():
            raise InputError(
                f"Each row needs a label of its own, and {row.label!r} is empty or used twice. "
                "Write Label=method in --methods, and Label=DIR in --results."
            )
        rows[row.label] = row
    if kept_from:
        rows = {label: KeptRow(label, kept_from) for label in kept_from.methods} | rows
    present = {_control_id(row) for row in rows.values()}
    for id in control_ids() if controls else ():
        if id not in present:
            label = f"{id} (control)" if id in rows else id
            label = _numbered(label, rows) if label in rows else label
            rows[label] = replace(_row_of(resolve(id)), label=label)
    if not rows:
        raise InputError("There is nothing to run. Give --methods or --results.")
    return rows


def _row_of(choice: Choice) -> MethodRow:
    description, function = description_of(choice), choice.method.function
    try:
        (content, code), uncopied = packed(choice, f"The method {choice.label}"), None
    except InputError:
        if not (by_name := packed_by_name(choice)):
            raise
        (content, code), uncopied = by_name, choice
    key = description.digest
    if not choice.method.builtin:
        key = digest(key, code, _code_of(function))
    return MethodRow(choice.label, description, content, key, uncopied=uncopied)


def _code_of(function: Callable[..., Any]) -> str:
    if isinstance(function, FileFunction):
        return digest(str(function.file.path), function.file.source.hex(), function.name)
    return code_digest(function)


def _labelled(asked: list[Asked], rows: list[MethodRow]) -> list[MethodRow]:
    """Users' functions that share a name, such as lambdas, are told apart."""
    labels = [row.label for row in rows]
    for index, (each, row) in enumerate(zip(asked, rows, strict=True)):
        label = row.label if each.label is None else each.label
        unlabelled = each.label is None and row.label == row.description.record["id"]
        if row.is_users and unlabelled and labels.count(label) > 1:
            label = each.text or _numbered(label, [other.label for other in rows])
        # Two models of one class differ only in memory, so neither may take the other's images.
        in_memory = row.is_users and isinstance(each.method, Choice)
        key = digest(row.key, label) if in_memory else row.key
        rows[index] = replace(row, label=label, key=key, per_dataset=each.per_dataset)
    return rows


def _control_id(row: Row) -> str | None:
    if isinstance(row, KeptRow):
        info = row.run.methods[row.label]
        return info.origin.get("id") if info.control else None
    record = row.description.record if isinstance(row, MethodRow) else {}
    return record["id"] if record.get("control") else None


def _numbered(label: str, taken: Iterable[str]) -> str:
    return next(name for number in count(1) if (name := f"{label}-{number}") not in taken)
