"""Against the authors' programs under Octave, on stacks made from scikit-image's photographs."""

import numpy as np
import pytest
from pictures import scene
from PIL import Image
from shared_files import SHARED, needs
from skimage import data

from fusionmetrics.errors import InputError
from fusionmetrics.images import grey
from fusionmetrics.methods import fuse, register


def exposures(photograph, gains):
    return [np.minimum(255, (n * photograph.astype(int) + 4) // 8).astype(np.uint8) for n in gains]


def stack(name):
    greys = [data.camera(), data.moon(), data.brick(), data.grass()]
    sources, (rows, columns) = {
        "coffee3": lambda: (exposures(data.coffee(), (2, 8, 24)), (151, 173)),
        "astronaut4": lambda: (exposures(data.astronaut(), (1, 4, 12, 32)), (128, 160)),
        "grey3": lambda: (greys[:3], (151, 173)),
        "grey4": lambda: (greys, (128, 160)),
    }[name]()
    return [source[100 : 100 + rows, 100 : 100 + columns] for source in sources]


@needs("reference/more")
@pytest.mark.parametrize(
    "case",
    "mertens-coffee3 mertens-astronaut4 gff-coffee3 gff-astronaut4 gff-grey3 gff-grey4".split(),  # noqa: SIM905
)
def test_every_pixel_is_the_authors(case):
    method, name = case.split("-")
    expected = np.array(Image.open(SHARED / "reference" / "more" / f"{case}.png"))
    assert np.array_equal(fuse(method, *stack(name)), expected)


def test_mertens_prefers_the_well_exposed_source_in_any_order():
    dark, middle, bright = (grey(source) for source in stack("coffee3"))
    fused = fuse("mertens", dark, middle, bright)
    assert np.abs(fused.astype(int) - fuse("mertens", bright, dark, middle)).max() <= 1
    assert np.abs(fused - 128.0).mean() < np.abs(dark - 128.0).mean()
    assert np.array_equal(fuse("mertens", middle, middle, middle), middle)


def test_the_controls_take_stacks_and_keep_their_colour():
    sources = stack("coffee3")
    lumas = np.array([grey(source) for source in sources], int)
    assert np.array_equal(grey(fuse("average", *sources)), (lumas.sum(axis=0) + 1) // 3)
    assert np.array_equal(fuse("max", *lumas.astype(np.uint8)), lumas.max(axis=0))
    twice = fuse("average", *sources[:2], *sources[:2])
    assert np.abs(twice.astype(int) - fuse("average", *sources[:2])).max() <= 1


def test_only_a_method_that_says_so_gets_a_stack():
    sources = [scene(seed, (9, 9)) for seed in range(3)]
    with pytest.raises(InputError, match=r"dwt fuses two sources.*gff, .*mertens"):
        fuse("dwt", *sources)
    with pytest.raises(InputError, match="stacks=True"):
        fuse(lambda a, b, gain=1: a * gain, *sources)
    last = register("last-of-stack", lambda *images: images[-1], stacks=True)
    assert np.array_equal(fuse(last, *sources), sources[2])
