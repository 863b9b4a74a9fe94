"""What each paper's tables hold, and how to make our version of every row."""

from fusionmetrics.benchmark.protocols import grpafusion, lsist_cnn
from fusionmetrics.benchmark.protocols.declaration import Protocol

PROTOCOLS: dict[str, Protocol] = {
    protocol.name: protocol for protocol in (grpafusion.PROTOCOL, lsist_cnn.PROTOCOL)
}
