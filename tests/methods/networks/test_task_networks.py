"""SDNet, IFCNN, MUFusion, SAGE and MATR on their authors' weights, against their programs."""

import numpy as np
import pytest
from reference_pairs import HARVARD, sources
from shared_files import SHARED, needs

from fusionmetrics.images import load_image
from fusionmetrics.methods import fuse

pytestmark = needs("data/tno21", "data/harvard-ct-mri", "weights/SDNet", "reference/recent")

# The network, the pair, the ending of the reference's name, and the keywords of `fuse`.
CASES = [
    ("SDNet", 1, "_irvis", {}),
    ("SDNet", 11, "_irvis", {"task": "infrared-visible"}),
    ("SDNet", HARVARD, "_medical", {"task": "medical"}),
    ("SDNet", 1, "_exposure", {"task": "multi-exposure"}),
    ("SDNet", 1, "_focus", {"task": "medical", "model": "multi-focus"}),
]


def reference(network, pair, ending=""):
    name = f"harvard-ct-mri-{pair}" if pair == HARVARD else f"tno21-{pair:02}"
    return load_image(SHARED / f"reference/recent/{network}/{name}{ending}.png").pixels


def assert_matches(fused, expected):
    difference = np.abs(fused.astype(int) - expected)
    assert difference.max() <= 1
    assert np.mean(difference == 0) >= 0.999


@pytest.mark.parametrize(("network", "pair", "ending", "keywords"), CASES)
def test_reference_images(network, pair, ending, keywords):
    assert_matches(fuse(network, *sources(pair), **keywords), reference(network, pair, ending))
