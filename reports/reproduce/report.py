"""`reproduce`: run a paper's protocol and write its report."""

import os
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fusionmetrics._support.names import listed, look_up
from fusionmetrics._support.progress import progress
from fusionmetrics._support.written_files import writing_into
from fusionmetrics.benchmark.protocols import PROTOCOLS
from fusionmetrics.benchmark.protocols.declaration import Protocol
from fusionmetrics.benchmark.protocols.runner import NothingToRunError, ProtocolRuns, run_protocol
from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.reports.figures.files import figure_bytes, metric_stems
from fusionmetrics.reports.reproduce.figures import figure_of
from fusionmetrics.reports.reproduce.tables import Findings, agreement
from fusionmetrics.tables import Table
from fusionmetrics.tables.formats.markdown import escape

REPORT = "report.md"
DPI = 150


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce_paper` returns: the Markdown `report`'s path, what it says, and the runs."""

    report: Path
    introduction: list[str]
    tables: dict[str, Table]
    by_dataset: dict[str, ProtocolRuns]

    @property
    def runs(self) -> ProtocolRuns:
        """Those on the first dataset, which for most papers is the only one."""
        return next(iter(self.by_dataset.values()))


def reproduce_paper(
    paper: str,
    out: str | os.PathLike[str] | None = None,
    *,
    limit: int | None = None,
    jobs: int | None = None,
    dlf_images: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> Reproduction:
    """Rebuild the tables and figures of "grpafusion", "lsist-cnn" or "cddfuse" in `out`.

    `limit` keeps the first pairs, and `dlf_images` is a folder to use in place of the archive
    that DLF's authors published. Work that `out` already holds is not done again. A file
    there that has been edited, or is not ours, is replaced only if `force` is true.
    """
    protocol = look_up(paper, PROTOCOLS, "paper")
    folder = Path(out or f"runs/reproduce-{protocol.name}").expanduser().absolute()
    run_folders = folder / f"{protocol.name}-runs"
    if run_folders.is_dir():
        with writing_into(folder, "reproduce", force) as files:
            files.check_replaceable([REPORT, *files.paths()])  # before the long work
    elif folder.is_file() or (folder.exists() and any(folder.iterdir()) and not force):
        raise InputError(
            f"{folder} exists and is not from `reproduce {protocol.name}`, so it is left as it "
            "is. Give --out a new or empty folder, or give --force."
        )
    images = Path(dlf_images).expanduser() if dlf_images else None
    done, left_out = _run_parts(
        protocol, run_folders, limit=limit, jobs=jobs, images=images, force=force
    )
    parts = [Findings(runs) for runs in done]
    introduction = [*protocol.introduction, *_about_the_data(parts), *left_out]
    tables = {"agreement": agreement(parts)} if len(protocol.parts) > 1 else {}
    for findings in parts:
        tables |= findings.tables()

    command = f"fusionmetrics reproduce {protocol.name}{f' --limit {limit}' if limit else ''}"
    contents, pictures = _figures(parts[0]) if protocol.figures else ({}, [])
    for name, table in tables.items():
        contents |= table.files(f"tables/{name}", "csv", "latex")
    contents[REPORT] = _markdown(protocol, command, introduction, tables, pictures).encode()
    with writing_into(folder, "reproduce", force) as files:
        files.check_replaceable(contents)
        for name, content in contents.items():
            files.write(name, content)
    return Reproduction(
        folder / REPORT, introduction, tables, {runs.scored.dataset: runs for runs in done}
    )


def _run_parts(
    protocol: Protocol, folder: Path, **options: Any
) -> tuple[list[ProtocolRuns], list[str]]:
    """The runs on each dataset, and a sentence for each dataset on which nothing can be run."""
    done, errors = [], {}
    for part in protocol.parts:
        try:
            done.append(run_protocol(part, folder / part.main.dataset, **options))
        except NothingToRunError as error:
            errors[part.main.title] = error
    if not done:
        raise next(iter(errors.values()))
    for title, cause in errors.items():
        warnings.warn(f"{title} is not run. {cause}", InputWarning, stacklevel=3)
    return done, [f"{it} is not run, as its files could not be downloaded." for it in errors]


def _about_the_data(parts: list[Findings]) -> list[str]:
    by_credit = defaultdict(list)
    for run in (findings.scored.run for findings in parts):
        by_credit[run.credit].append(run.dataset)
    data = [f"Data: {listed(names)}. {credit}." for credit, names in by_credit.items()]
    return [*data, *filter(None, [parts[0].trial_note()])]


def _figures(findings: Findings) -> tuple[dict[str, bytes], list[str]]:
    """The files of the figures, and the paragraphs of Markdown that show them."""
    metrics = findings.scored.run.metrics
    stems, contents, pictures, captions = metric_stems(metrics), {}, [], []
    with progress("Drawing figures", len(stems)) as advance:
        for key, stem in stems.items():
            figure = figure_of(findings, key)
            for name in (f"figures/{stem}.png", f"figures/{stem}.pdf"):
                contents[name] = figure_bytes(figure, name, DPI)
            pictures.append(f"![{escape(metrics[key].label)}](figures/{stem}.png)")
            captions.append(escape(figure.caption))
            advance()
    heading = f"## Table {findings.protocol.main.number} in figures"
    return contents, [heading, "\n".join(pictures), *filter(None, dict.fromkeys(captions))]


def _markdown(
    protocol: Protocol,
    command: str,
    introduction: list[str],
    tables: dict[str, Table],
    pictures: list[str],
) -> str:
    parts = [
        f"# Reproducing {escape(protocol.title)}",
        f"Made by `{command}`.",
        *map(escape, introduction),
        *(table.render("markdown").rstrip() for table in tables.values()),
        *pictures,
    ]
    return "\n\n".join(parts) + "\n"
