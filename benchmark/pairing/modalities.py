"""What the sources of a user's dataset are, where their paths plainly say it."""

from collections.abc import Sequence
from pathlib import Path

from fusionmetrics.benchmark.pairing.names import words
from fusionmetrics.benchmark.pairing.rows import Row
from fusionmetrics.methods.tasks import FusionTask

#: For each task, the names of its sources and the words that stand for them.
MODALITIES: dict[FusionTask, dict[str, str]] = {
    "infrared-visible": {
        "Infrared": "ir infrared cropinfrared inf infra lwir mwir swir nir thermal 红外",
        "Visible": "vi vis visible visual rgb 可见光",
    },
    "medical": {"CT": "ct", "PET": "pet", "SPECT": "spect", "MRI": "mri mr"},
    "multi-focus": {"Near focus": "near", "Far focus": "far"},
    "multi-exposure": {"Underexposed": "under underexposed", "Overexposed": "over overexposed"},
}


def task_and_source_names(rows: Sequence[Row]) -> tuple[FusionTask | None, tuple[str, ...]]:
    """Unset unless the paths of every row name the same, different modalities."""
    for task, modalities in MODALITIES.items():
        name_of = {word: name for name, own in modalities.items() for word in own.split()}
        names = _names(rows[0].sources, name_of)
        if names and all(_names(row.sources, name_of) == names for row in rows):
            return task, names
    return None, ()


def _names(sources: Sequence[Path], name_of: dict[str, str]) -> tuple[str, ...]:
    """Read from the parts in which the paths differ, since CT-MRI/CT/1.png is no MRI."""
    shared = set.intersection(*(set(path.parts) for path in sources))
    names: list[str] = []
    for path in sources:
        own = words("/".join(part for part in path.parts if part not in shared))
        said = {name_of[word] for word in own if word in name_of}
        if len(said) != 1 or said <= set(names):
            return ()
        names += said
    return tuple(names)
