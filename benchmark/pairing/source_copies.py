"""Folders of results often hold copies of the sources, which are no methods."""

import numpy as np

from fusionmetrics.benchmark.pairing.names import role_of
from fusionmetrics.benchmark.pairing.pairs import Dataset, ImageRef, Results
from fusionmetrics.images import grey
from fusionmetrics.images.likeness import is_from_a_run

PAIRS_COMPARED = 3
# Mean differences in grey levels. Programs round luma differently; and a copy that is named as
# one, such as 1_vis.jpg, may have been compressed again.
COPY, NAMED_COPY = 0.5, 4.0


def copies_a_source(results: Results, dataset: Dataset) -> bool:
    """Whether the files are one source again, judged by a few of them. A name proves nothing."""
    pairs = [pair for pair in dataset.pairs if pair.id in results.images]
    pairs = pairs[len(pairs) // (2 * PAIRS_COMPARED) :: -(-len(pairs) // PAIRS_COMPARED)]
    if is_from_a_run(results.images[pairs[0].id].path):
        return False
    allowed = NAMED_COPY if role_of(results.label) else COPY
    sources = set(range(max(len(pair.sources) for pair in pairs)))
    for pair in pairs:
        result = grey(results.images[pair.id].read().pixels)
        sources = {
            n
            for n, source in enumerate(pair.sources)
            if n in sources and _difference(result, source) <= allowed
        }
        if not sources:
            return False
    return True


def _difference(result: np.ndarray, source: ImageRef) -> float:
    if result.shape != source.size:
        return np.inf
    return float(np.abs(result.astype(np.float32) - grey(source.read().pixels)).mean())
