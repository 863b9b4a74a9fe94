"""The two comparison tables of Zhao et al., CVPR 2023.

The printed values are in cddfuse.csv. They are model-transcribed from the pictures of the tables
in the authors' repository.
"""

import csv
from pathlib import Path

from fusionmetrics.benchmark.datasets import datasets
from fusionmetrics.benchmark.protocols.declaration import (
    OurRow,
    PaperRow,
    PaperTable,
    Protocol,
    row,
)

#: Our method for each row. RFNet, DeFusion and EMFusion have none.
METHODS = {
    "DIDFuse": "didfuse[output=stretch]",
    "U2Fusion": "u2fusion[output=stretch]",
    "SDNet": "sdnet[model=infrared-visible,output=stretch]",
    "TarDAL": "tardal[output=stretch]",
    "ReCoNet": "reconet[output=stretch]",
    "CDDFuse": "cddfuse[model=ivf,output=stretch]",
}
MEDICAL_METHODS = METHODS | {
    "SDNet": "sdnet[model=medical,output=stretch]",
    "CDDFuse": "cddfuse[model=ivf-medical,output=stretch]",
    "CDDFuse-medical": "cddfuse[model=mif,output=stretch]",
}


def _tables() -> tuple[PaperTable, ...]:
    _, *lines = csv.reader(Path(__file__).with_suffix(".csv").read_text("utf-8").splitlines())
    rows: dict[str, list[PaperRow]] = {}
    for dataset, name, *values in lines:
        methods = MEDICAL_METHODS if datasets()[dataset].task == "medical" else METHODS
        ours = [OurRow(name, methods[name])] if name in methods else []
        rows.setdefault(dataset, []).append(row(name, " ".join(values), *ours))
    return tuple(
        PaperTable(None, datasets()[dataset].title, tuple(each), dataset=dataset)
        for dataset, each in rows.items()
    )


TABLES = _tables()
PROTOCOL = Protocol(
    name="cddfuse",
    title="CDDFuse (Zhao et al., CVPR 2023)",
    introduction=(
        "The paper compares methods on three infrared/visible and three medical test sets. Each "
        "is rebuilt here on the paper's own pairs. Every result is stretched to the full range, "
        "and is scored in grey with the profile cddfuse.",
        "The paper's values are model-transcribed from the pictures of its tables in the authors' "
        "repository. Differences are given as measured. Their causes are not known.",
    ),
    dataset=TABLES[0].dataset,
    profile="cddfuse",
    decimals=2,
    tables=TABLES,
    main=TABLES[0],
    figures=None,
)
