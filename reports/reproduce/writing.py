"""`reproduce`: run a paper's protocol and write its report."""

import os
from dataclasses import dataclass
from pathlib import Path

from fusionmetrics._support.files import write_atomically
from fusionmetrics._support.names import look_up
from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.benchmark.protocols import PROTOCOLS
from fusionmetrics.benchmark.protocols.running import Outcome, carry_out
from fusionmetrics.errors import InputError
from fusionmetrics.reports.figures.canvas import save_figure
from fusionmetrics.reports.naming import metric_stems
from fusionmetrics.reports.reproduce.figures import figure_of
from fusionmetrics.reports.reproduce.tables import Findings
from fusionmetrics.tables import Table
from fusionmetrics.tables.formats.markdown import escape

DPI = 150


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` returns: the Markdown `report`'s path, what it says, and the runs."""

    report: Path
    introduction: list[str]
    tables: dict[str, Table]
    outcome: Outcome


def reproduce_paper(
    paper: str,
    out: str | os.PathLike[str] | None = None,
    *,
    limit: int | None = None,
    jobs: int | None = None,
    dlf_images: str | os.PathLike[str] | None = None,
) -> Reproduction:
    """Rebuild the tables and figures of "grpafusion" or "lsist-cnn" in the folder `out`.

    `limit` keeps the first pairs, and `dlf_images` is a folder to use in place of the archive
    that DLF's authors published. Work that `out` already holds is not done again.
    """
    protocol = look_up(paper, PROTOCOLS, "paper")
    folder = Path(out or f"runs/reproduce-{protocol.name}").expanduser().absolute()
    runs = folder / f"{protocol.name}-runs"
    if folder.exists() and not runs.is_dir() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists and is not from `reproduce {protocol.name}`, so it is left as it "
            "is. Give --out a new or empty folder."
        )
    images = Path(dlf_images).expanduser() if dlf_images else None
    outcome = carry_out(protocol, runs, limit=limit, jobs=jobs, images=images)
    findings = Findings(outcome)
    introduction, tables = _introduction(outcome), findings.tables()

    (folder / "tables").mkdir(exist_ok=True)
    for name, table in tables.items():
        for path, content in table.files(f"tables/{name}", "csv", "latex").items():
            write_atomically(folder / path, content)
    pictures = []
    for key, stem in metric_stems(outcome.scored.metrics).items():
        figure = figure_of(findings, key)
        for suffix in (".png", ".pdf"):
            save_figure(figure, folder / "figures" / f"{stem}{suffix}", DPI)
        pictures.append(f"![{escape(outcome.scored.metrics[key].label)}](figures/{stem}.png)")
    parts = [
        f"# Reproducing {escape(protocol.title)}",
        f"Made by `fusionmetrics reproduce {protocol.name}{f' --limit {limit}' if limit else ''}`.",
        *map(escape, introduction),
        *(table.render("markdown").rstrip() for table in tables.values()),
        f"## Table {protocol.main.number} in figures",
        "\n".join(pictures),
    ]
    write_atomically(folder / "report.md", ("\n\n".join(parts) + "\n").encode())
    return Reproduction(folder / "report.md", introduction, tables, outcome)


def _introduction(outcome: Outcome) -> list[str]:
    run = outcome.scored
    paragraphs = [*outcome.protocol.introduction, f"Data: {run.dataset}. {run.credit}."]
    if len(run.pairs) < (total := datasets()[run.dataset].splits["test"]):
        paragraphs.append(
            f"This is a trial on {len(run.pairs)} of the {total} pairs, so its means cannot be "
            "compared with the paper's."
        )
    return paragraphs
