"""The papers' rows, from our methods on the papers' pairs."""

import re

import numpy as np
import pandas as pd
import pytest
from shared_files import SHARED, needs

from fusionmetrics.benchmark import run
from fusionmetrics.benchmark.protocols import PROTOCOLS
from fusionmetrics.methods import resolve

GRPAFUSION = PROTOCOLS["grpafusion"]
ROWS = {row.name: row for row in GRPAFUSION.main.rows}

# How far from the paper the authors' own programs come, in units of the fourth decimal, for EN,
# SF, AG, Qabf, FMI pixel, FMI DCT, FMI w and MS-SSIM. MSVD's line is a pin of our own result.
GAPS = {
    "ADF": [0, 0, 0, 20, 0, 0, 0, 0],
    "MSVD": [0, 0, 12, 9, 0, 1, 0, 0],
    "DLF": [6, 0, 1, 18, 1, 11, 4, 2],
    "U2Fusion": [0, 0, 0, 8, 0, 33, 0, 0],
    "DenseFuse": [63, 8, 650, 141, 41, 99, 45, 11],
}
DLF = pytest.param("DLF", marks=needs("reference/fused/tno21/DLF"))
NETWORKS = [
    pytest.param(name, marks=[pytest.mark.slow, needs("weights")])
    for name in ("U2Fusion", "DenseFuse")
]


@needs("data/tno21")
@pytest.mark.filterwarnings("ignore:Every result is scored after a JPEG")
@pytest.mark.parametrize("name", ["ADF", "MSVD", DLF, *NETWORKS])
def test_rows_of_the_grpafusion_paper(name, tmp_path):
    source = ROWS[name].our_rows[0].source
    finished = run(
        GRPAFUSION.dataset,
        None if name == "DLF" else [source],
        results={name: SHARED / "reference/fused/tno21/DLF"} if name == "DLF" else None,
        profile=GRPAFUSION.profile,
        jpeg=GRPAFUSION.jpeg,
        controls=False,
        out=tmp_path,
    )
    assert len(finished.scores) == 21 * 8
    means = finished.scores.groupby("metric")["value"].mean()[list(finished.metrics)]
    gaps = np.abs(np.rint(1e4 * (means.to_numpy() - ROWS[name].values)))
    assert (gaps <= GAPS[name]).all(), means


@needs("papers")
@pytest.mark.parametrize("name", ["grpafusion", "lsist-cnn"])
def test_the_declared_values_are_the_printed_ones(name):
    protocol = PROTOCOLS[name]
    paper = (SHARED / "papers" / f"{protocol.name}.txt").read_text(encoding="utf-8")
    for table in protocol.tables:
        body = re.search(
            rf"^Table {table.number}\. .*?\n\n.*?\n(.*?)(\n\n|\n?\Z)", paper, re.M | re.S
        )
        printed = np.array([line.split("\t")[1:] for line in body[1].splitlines()], float)
        declared = np.array([row.values for row in table.rows])
        assert np.array_equal(declared, printed.T if protocol.name == "lsist-cnn" else printed)


@needs("published/cddfuse/tables.csv")
def test_the_declared_cddfuse_values_are_the_transcribed_ones():
    printed = pd.read_csv(SHARED / "published/cddfuse/tables.csv")
    tables = PROTOCOLS["cddfuse"].tables
    declared = [[table.dataset, row.name, *row.values] for table in tables for row in table.rows]
    assert declared == printed.to_numpy().tolist()


@pytest.mark.slow
@needs("data/cddfuse-tno", "data/cddfuse-roadscene", "data/cddfuse-ct-mri", "weights")
@pytest.mark.parametrize(
    ("dataset", "name"),
    [
        ("cddfuse-ct-mri", "SDNet"),
        *((f"cddfuse-{d}", name) for d in ("tno", "roadscene") for name in ("SDNet", "ReCoNet")),
    ],
)
def test_rows_of_the_cddfuse_paper(dataset, name, tmp_path):
    (table,) = (table for table in PROTOCOLS["cddfuse"].tables if table.dataset == dataset)
    (row,) = (row for row in table.rows if row.name == name)
    method = row.our_rows[0].source
    finished = run(dataset, [method], profile="cddfuse", controls=False, out=tmp_path)
    means = finished.scores.groupby("metric")["value"].mean()[list(finished.metrics)]
    assert tuple(means.round(2)) == row.values


@pytest.mark.parametrize(
    "protocol",
    [part for protocol in PROTOCOLS.values() for part in protocol.parts],
    ids=lambda part: f"{part.name} on {part.dataset}",
)
def test_each_label_names_one_method_that_exists(protocol):
    for our_row in (
        our_row for table in protocol.tables for row in table.rows for our_row in row.our_rows
    ):
        assert protocol.our_rows[our_row.label] == our_row
        assert not isinstance(our_row.source, str) or resolve(our_row.source).method.builtin
