"""Result files that are not of their pair are refused, and no published result is."""

import numpy as np
import PIL.Image
import pytest
from pictures import mean_of, save
from scipy.ndimage import gaussian_filter
from shared_files import SHARED, needs

from fusionmetrics.benchmark.pairing import (
    ReadOptions,
    check_results_belong,
    crop_alike,
    find_results,
    read_dataset,
)
from fusionmetrics.errors import InputError
from fusionmetrics.images import load_image
from fusionmetrics.images.likeness import check_result_file
from fusionmetrics.images.stored import StoredImage

NUMBERS = range(1, 9)


def landscape(seed, size=(108, 140)):
    heights = gaussian_filter(np.random.default_rng(seed).random(size), 3)
    return np.round(255 * (heights - heights.min()) / np.ptp(heights)).astype(np.uint8)


def fused(n):
    return mean_of(landscape(n), landscape(100 + n))


def shrunk(pixels):
    return np.asarray(PIL.Image.fromarray(pixels).resize((128, 96)))


@pytest.fixture
def check(tmp_path):
    for n in NUMBERS:
        save(tmp_path / f"ir/{n}.png", landscape(n))
        save(tmp_path / f"vi/{n}.png", landscape(100 + n))

    def check_folder(make, fit=None, folder="fused", numbers=NUMBERS):
        for n in numbers:
            save(tmp_path / folder / f"{n}.png", np.ascontiguousarray(make(n)))
        options = ReadOptions(fit=fit)
        dataset = read_dataset(tmp_path, options)
        dataset, found = crop_alike(dataset, find_results(tmp_path / folder, dataset, options))
        check_results_belong(dataset, found)
        return len(found[0].images)

    return check_folder


@pytest.mark.parametrize(
    ("make", "fit"),
    [
        (fused, None),
        (landscape, None),
        (lambda n: 255 - fused(n), None),
        (lambda n: fused(n) // 16, None),
        (lambda n: gaussian_filter(fused(n), 2), None),
        (lambda n: fused(n) * 0, None),
        (lambda n: fused(n)[:96, :128], "crop"),
        (lambda n: shrunk(fused(n)), "resize"),
    ],
    ids=["mean", "a source", "negative", "dark", "blurred", "black", "cropped", "shrunken"],
)
def test_results_of_their_pairs_pass_however_poor(make, fit, check):
    assert check(make, fit) == len(NUMBERS)


@pytest.mark.parametrize(
    ("make", "fit", "message"),
    [
        (lambda n: fused(n % 8 + 1), None, r"2\.png .*fits the pair 3 better"),
        (lambda n: fused(9 - n), None, r"2\.png .*fits the pair 7 better"),
        (lambda n: fused(n + 20), None, "shows neither source"),
        (lambda n: shrunk(fused(n + 20)), "resize", "shows neither source"),
        (lambda n: fused(n)[:, ::-1], None, "mirrored left to right"),
        (lambda n: fused(n)[::-1], None, "mirrored top to bottom"),
        (lambda n: np.rot90(fused(n)), "resize", "turned right by 90°"),
        (lambda n: shrunk(fused(n)), "crop", "Use --fit resize"),
        (lambda n: fused(n)[:104, :136], "resize", "Use --fit crop"),
        (lambda n: fused(n)[6:-6, 6:-6], "crop", "middle part"),
    ],
)
def test_other_results_are_refused_with_what_fits_better(make, fit, message, check):
    with pytest.raises(InputError, match=f"{message}.*--trust-results"):
        check(make, fit)


def test_one_source_turned_by_its_tag_is_found_wherever_it_lies(check, tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 3
    save(tmp_path / "vi/5.png", landscape(105), exif=exif)
    with pytest.raises(InputError, match=r"vi.5\.png better when it is turned by 180°.*EXIF"):
        check(fused)


def test_frames_that_look_alike_are_refused_when_numbered_from_zero(check, tmp_path):
    for n in NUMBERS:
        save(tmp_path / f"ir/{n}.png", landscape(1))
        save(tmp_path / f"vi/{n}.png", landscape(101))
    with pytest.raises(InputError, match="numbered from 0"):
        check(lambda _: fused(1), numbers=range(8))
    assert check(lambda _: fused(1), numbers=range(9)) == 8


def test_the_results_of_a_run_are_not_checked(check, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/run.json").write_text("{}")
    assert check(lambda n: fused(n + 20), folder="out/fused/data/noise") == len(NUMBERS)


def test_only_a_sample_is_decoded(check, monkeypatch):
    decoded, values = [], StoredImage.values
    monkeypatch.setattr(StoredImage, "values", lambda image: decoded.append(image) or values(image))
    check(fused)
    assert sum(image.path.parent.name != "fused" for image in decoded) == 4 * 2


def test_one_result_file():
    sources = [load_image(landscape(seed), name=str(seed)) for seed in (1, 101)]
    check_result_file("f.png", load_image(fused(1)), sources)
    for pixels, message in ((fused(2), "neither source"), (fused(1)[::-1], "top to bottom")):
        with pytest.raises(InputError, match=message):
            check_result_file("f.png", load_image(pixels), sources)


@pytest.mark.parametrize(
    ("name", "folder", "count"),
    [
        pytest.param(name, folder, count, marks=needs(f"data/{name}", folder))
        for name, folder, count in [
            ("vifb", "published/vifb/fused", 147),
            ("mefb/input", "published/mefb/fused", 105),
            ("tno21", "published/tang/fused", 16),
            ("tno21", "reference/fused/tno21", 133),
            ("harvard-ct-mri", "reference/fused/harvard-ct-mri", 10),
        ]
    ],
)
def test_no_published_result_is_refused(name, folder, count):
    dataset = read_dataset(SHARED / "data" / name, ReadOptions(), "all")
    found = find_results(SHARED / folder, dataset, ReadOptions())
    check_results_belong(dataset, found)
    assert sum(len(results.images) for results in found) == count
    # The check above takes a sample; this one takes every file.
    for pair in dataset.pairs:
        images = [results.images[pair.id] for results in found if pair.id in results.images]
        sources = [pair.a.read(), pair.b.read()] if images else []
        for image in images:
            check_result_file(image.path, image.read(), sources)
