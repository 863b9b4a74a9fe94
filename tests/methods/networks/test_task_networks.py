"""SDNet, IFCNN, MUFusion, SAGE and MATR on their authors' weights, against their programs."""

import numpy as np
import pytest
from reference_pairs import HARVARD, sources
from shared_files import SHARED, needs

from fusionmetrics.images import grey, load_image
from fusionmetrics.methods import fuse, methods, resolve

pytestmark = needs(
    "data/tno21",
    "data/harvard-ct-mri",
    "reference/recent",
    *(f"weights/{network}" for network in ("SDNet", "IFCNN", "MUFusion", "SAGE", "MATR")),
)

# The network, the pair, the ending of the reference's name, and the keywords of `fuse`.
CASES = [
    ("SDNet", 1, "_irvis", {}),
    ("SDNet", 11, "_irvis", {"task": "infrared-visible"}),
    ("SDNet", HARVARD, "_medical", {"task": "medical"}),
    ("SDNet", 1, "_exposure", {"task": "multi-exposure"}),
    ("SDNet", 1, "_focus", {"task": "medical", "model": "multi-focus"}),
    ("IFCNN", 1, "_max", {}),
    ("IFCNN", 11, "_max", {"task": "infrared-visible"}),
    ("IFCNN", HARVARD, "_max", {"task": "medical"}),
    ("IFCNN", 1, "_mean", {"task": "multi-exposure"}),
    ("IFCNN", 1, "_sum", {"model": "sum"}),
    ("MUFusion", 1, "_tno", {}),
    ("MUFusion", 11, "_tno", {"task": "infrared-visible"}),
    ("MUFusion", 1, "_roadscene", {"model": "roadscene"}),
    ("MUFusion", HARVARD, "_medical", {"task": "medical"}),
    ("MUFusion", 1, "_exposure", {"task": "multi-exposure"}),
    ("MUFusion", 1, "_focus", {"task": "multi-focus"}),
    ("MATR", HARVARD, "", {}),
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


@needs("data/lytro")
def test_ifcnn_in_colour():
    pair = [next((SHARED / "data/lytro").rglob(f"lytro-01-{side}.jpg")) for side in "AB"]
    expected = load_image(SHARED / "reference/recent/IFCNN/lytro-01_max.png").pixels
    assert_matches(fuse("ifcnn", *pair, task="multi-focus"), expected)


@pytest.mark.parametrize("pair", [1, 11])
def test_sage_is_the_luma_of_its_authors_tinted_image(pair):
    expected = reference("SAGE", pair)
    assert np.abs(fuse("sage", *sources(pair)).astype(int) - grey(expected)).max() <= 1
    # Their own steps on our floats: a grey source has Cb = Cr = 128, which is 1/510 off neutral.
    y = methods()["sage"].function(
        *(each / 255 for each in sources(pair)), weights=resolve("sage").weights
    )
    tinted = 255 * y[..., None] + np.array([1.403, -0.714 - 0.344, 1.773]) / 2
    assert_matches(np.floor(tinted + 0.5).clip(0, 255), expected)
