"""DenseFuse and U2Fusion with their authors' weights, against their authors' programs."""

import numpy as np
import pytest
from shared_files import SHARED, needs

from fusionmetrics.images import load_image
from fusionmetrics.methods import fuse

pytestmark = needs(
    "data/tno21",
    "weights/DenseFuse",
    "weights/U2Fusion",
    "reference/fused/tno21/DenseFuse",
    "reference/fused/tno21/U2Fusion",
    "reference/networks/U2Fusion",
)


def sources(number):
    return [SHARED / f"data/tno21/IV_images/{kind}{number}.png" for kind in ("IR", "VIS")]


def assert_matches(fused, reference):
    difference = np.abs(fused.astype(int) - load_image(SHARED / "reference" / reference).pixels)
    assert difference.max() <= 1
    assert np.mean(difference == 0) >= 0.999


@pytest.mark.parametrize(
    "number", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 22))]
)
@pytest.mark.parametrize("method", ["DenseFuse", "U2Fusion"])
def test_reference_images(method, number):
    assert_matches(fuse(method, *sources(number)), f"fused/tno21/{method}/{number:02}.png")


@pytest.mark.slow
@pytest.mark.parametrize("number", [1, 5, 11])
@pytest.mark.parametrize("output", ["peak", "stretch"])
def test_u2fusion_as_its_test_program_saves_it(output, number):
    fused = fuse("u2fusion", *sources(number), output=output)
    assert_matches(fused, f"networks/U2Fusion/{number:02}_visfirst_{output}.png")


def test_u2fusion_as_tang_published_it():
    fused = fuse("u2fusion", *sources(11), order="ir-first", output="stretch")
    assert_matches(fused, "networks/U2Fusion/11_irfirst_stretch.png")
