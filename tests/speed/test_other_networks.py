"""Other authors' networks through `fuse`, on one 640×480 pair. Speed does not depend on weights."""

import pytest
from formula_weights import checkpoint_for
from shared_files import needs_shared
from speed_inputs import SIZES, triple

from fusionmetrics.methods import fuse

# Stated baselines: plain PyTorch versions on one thread of an AMD EPYC (AVX2). DLF has none.
PLAIN_SECONDS = {
    "densefuse": 1.0,
    "u2fusion": 5.6,
    "fusiongan": 6.7,
    "superfusion": 1.6,
    "swinfusion": 39,
    "dlf": None,
}


@needs_shared
@pytest.mark.parametrize(("method", "seconds"), PLAIN_SECONDS.items(), ids=PLAIN_SECONDS)
def test_network(compare, method, seconds, tmp_path):
    a, b, _ = triple("natural", SIZES["640x480"])
    weights = checkpoint_for(method, tmp_path)
    compare(lambda: fuse(method, a, b, weights=weights), seconds, "plain PyTorch", seconds and 1)
