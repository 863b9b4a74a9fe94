"""Reading input: deep and colour arrays, and large datasets."""

import pytest
from pictures import save, scene
from speed_inputs import SIZES, triple

import fusionmetrics as fm
from fusionmetrics.benchmark.pairing import ReadOptions, find_results, read_dataset
from fusionmetrics.images import grey, load_images

EIGHT_BIT_AS = {
    "float64": (lambda x: x / 255, 1),
    "float32": (lambda x: (x / 255).astype("float32"), 1),
    "16-bit": (lambda x: x.astype("uint16") * 257, None),
    "rgb": (lambda x: x[..., None].repeat(3, 2), None),
}


@pytest.mark.parametrize("form", EIGHT_BIT_AS)
def test_qabf_of_one_picture_stored_as(form, compare):
    convert, data_range = EIGHT_BIT_AS[form]
    a, b, fused = triple("natural", SIZES["640x480"])
    x, y, f = map(convert, (a, b, fused))
    compare(
        lambda: fm.qabf(x, y, fused=f, data_range=data_range),
        against=lambda: fm.qabf(a, b, fused=fused),
        name="8-bit",
        budget=1.5,
    )


@pytest.mark.parametrize("size", ["640x480", "12MP"])
@pytest.mark.parametrize("kind", ["colour", "16-bit", "float"])
def test_checking_and_converting_a_triple(kind, size, compare):
    images = dict(zip(("a", "b", "fused"), triple(kind, SIZES[size]), strict=True))
    data_range = 1 if kind == "float" else None
    compare(
        lambda: [grey(image.pixels) for image in load_images(images, data_range)],
        against=lambda: [image.astype("float32") for image in images.values()],
        name="a cast to float32",
    )


def test_opening_3500_pairs_with_results(compare, tmp_path):
    def opener(count):
        root = tmp_path / str(count)
        for seed, pattern in enumerate(("data/ir/IR{}.png", "data/vi/VIS{}.png", "f/{}_Net.png")):
            content = save(root / pattern.format(0), scene(seed)).read_bytes()
            for number in range(count):
                (root / pattern.format(number)).write_bytes(content)
        plain = ReadOptions()
        return lambda: find_results(root / "f", read_dataset(root / "data", plain), plain)

    compare(opener(3500), against=opener(350), name="ten times 350 pairs", scale=10)
