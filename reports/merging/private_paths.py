"""A report is made to be shared, so it names no folder of the machine that made its runs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from fusionmetrics._support.names import distinct_names
from fusionmetrics.benchmark.storage.run_folder import Run
from fusionmetrics.reports.merging.rows import relabelled

_ABSOLUTE_PATH = re.compile(
    r"""
    (?<![^\s'"`(\[{=,])                       # It starts a word, unlike IR/VIS or a web address,
    (?:[A-Za-z]:[/\\]+ | /(?=\w) | \\\\+)     # at a drive, the root or a network share.
    (?:[^/\\\n"=:;]*[^/\\\s"=:;,][/\\]+)+     # The names of its folders may hold spaces.
    [^/\\\s'"`)\]}:;,]*
    """,
    re.VERBOSE,
)


def without_private_paths(runs: Sequence[Run]) -> list[Run]:
    """With each absolute path in labels, notes and failures cut down to the file's name."""
    labels = {label for run in runs for label in run.methods}
    paths = [path for label in labels for path in _ABSOLUTE_PATH.findall(label)]
    # Labels must stay distinct, so two files called best.pt keep a folder each.
    names = dict(zip(paths, distinct_names(paths), strict=True))

    def public(text: str) -> str:
        return _ABSOLUTE_PATH.sub(lambda m: names.get(m[0], PureWindowsPath(m[0]).name), text)

    return [_reworded(run, public) for run in runs]


def _reworded(run: Run, public: Callable[[str], str]) -> Run:
    run = relabelled(run, {old: new for old in run.methods if (new := public(old)) != old})
    return replace(
        run,
        methods={
            label: replace(info, title=public(info.title), note=public(info.note))
            for label, info in run.methods.items()
        },
        failures=[failure._replace(reason=public(failure.reason)) for failure in run.failures],
        notes=list(map(public, run.notes)),
    )
