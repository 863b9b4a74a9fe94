"""What each paper's tables hold, and how to make our version of every row."""

from fusionmetrics.benchmark.protocols import cddfuse, grpafusion, lsist_cnn
from fusionmetrics.benchmark.protocols.declaration import Protocol

PROTOCOLS: dict[str, Protocol] = {
    paper.PROTOCOL.name: paper.PROTOCOL for paper in (grpafusion, lsist_cnn, cddfuse)
}
