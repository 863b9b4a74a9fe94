"""Reading and writing image files."""

import io
import struct
import zlib

import numpy as np
import PIL.Image
import PIL.ImageFile
import PIL.ImageOps
import pytest
import tifffile
from pictures import FORMS, save, save_as, scene

from fusionmetrics.errors import InputError
from fusionmetrics.images import load_image, through_jpeg, write_image
from fusionmetrics.images.formats import open_images

GREY, COLOUR = scene(1), scene(2, colour=True)
DEEP_COLOUR = COLOUR.astype(np.uint16) * 256 + COLOUR[::-1]


@pytest.mark.parametrize("form", FORMS)
def test_one_picture_in_every_form(form, tmp_path):
    path = save_as(form, tmp_path, GREY)
    pixels = load_image(path).pixels
    assert pixels.dtype == np.uint8
    np.testing.assert_array_equal(pixels, GREY)
    (stored,) = open_images(path)
    assert (stored.size, stored.dtype, stored.lossy) == (GREY.shape, stored.values().dtype, False)


@pytest.mark.parametrize("form", FORMS)
def test_a_pillow_image_reads_like_its_file(form, tmp_path):
    with PIL.Image.open(save_as(form, tmp_path, GREY)) as picture:
        np.testing.assert_array_equal(load_image(picture).pixels, GREY)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations_are_pillows(orientation, suffix, tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    path = save(tmp_path / f"x{suffix}", COLOUR, exif=exif)
    with PIL.Image.open(path) as picture:
        expected = np.array(PIL.ImageOps.exif_transpose(picture))
    np.testing.assert_array_equal(load_image(path).pixels, expected)
    assert open_images(path)[0].size == expected.shape[:2]


@pytest.mark.parametrize("name", ["x.png", "x.tif", "planar.tif"])
def test_sixteen_bit_colour_keeps_its_low_byte(name, tmp_path):
    if name == "planar.tif":
        save(tmp_path / name, DEEP_COLOUR.transpose(2, 0, 1), photometric="rgb", planarconfig=2)
    else:
        save(tmp_path / name, DEEP_COLOUR)
    np.testing.assert_allclose(load_image(tmp_path / name).pixels, DEEP_COLOUR / 257, rtol=1e-7)


def test_sixteen_bit_colour_that_only_pillow_could_read_is_refused(tmp_path):
    (tmp_path / "x.ppm").write_bytes(b"P6 64 48 65535 " + DEEP_COLOUR.astype(">u2").tobytes())
    with pytest.raises(InputError, match="16-bit colour"):
        load_image(tmp_path / "x.ppm")


@pytest.mark.parametrize("suffix", [".jpg", ".tiff"])
def test_cmyk_is_pillows(suffix, tmp_path):
    inks = PIL.Image.frombytes("CMYK", (64, 48), np.dstack([COLOUR, GREY]).tobytes())
    path = save(tmp_path / f"x{suffix}", inks)
    with PIL.Image.open(path) as picture:
        np.testing.assert_array_equal(load_image(path).pixels, picture.convert("RGB"))


def test_a_thumbnail_is_no_slice(tmp_path):
    with tifffile.TiffWriter(tmp_path / "x.tif") as tiff:
        tiff.write(GREY)
        tiff.write(GREY[::4, ::4], subfiletype=1)
    np.testing.assert_array_equal(load_image(tmp_path / "x.tif").pixels, GREY)


def test_channels_are_not_taken_for_slices(tmp_path):
    path = save(tmp_path / "x.tif", np.stack([GREY] * 2), imagej=True, metadata={"axes": "CYX"})
    with pytest.raises(InputError, match="channels"):
        open_images(path)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((4, 48, 64), {"photometric": "minisblack", "planarconfig": "separate"}),
        ((48, 64, 3), {"photometric": "minisblack", "planarconfig": "contig"}),
        ((48, 64, 2), {"photometric": "minisblack", "extrasamples": ["unspecified"]}),
        ((4, 48, 64), {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_bands_are_not_taken_for_colours(shape, options, tmp_path):
    path = save(tmp_path / "x.tif", np.resize(COLOUR, shape), **options)
    with pytest.raises(InputError, match="Save each band"):
        load_image(path)


@pytest.mark.parametrize("flavour", [{"imagej": True}, {"ome": True}, {}])
def test_time_by_depth_is_refused(flavour, tmp_path):
    options = {"metadata": {"axes": "TZYX"}, "photometric": "minisblack", **flavour}
    with pytest.raises(InputError, match="several volumes"):
        open_images(save(tmp_path / "x.tif", np.resize(GREY, (2, 5, 48, 64)), **options))
    assert (
        len(open_images(save(tmp_path / "x.tif", np.resize(GREY, (1, 5, 48, 64)), **options))) == 5
    )


@pytest.mark.parametrize("flavour", [{"imagej": True, "byteorder": ">"}, {}])
def test_a_stack_with_one_header_has_all_its_slices(flavour, tmp_path):
    volume = np.stack([scene(seed).astype(np.uint16) * 200 for seed in range(5)])
    path = save(tmp_path / "x.tif", volume, truncate=True, metadata={"axes": "ZYX"}, **flavour)
    np.testing.assert_array_equal([one.values() for one in open_images(path)], volume)
    path.write_bytes(path.read_bytes()[:-7000])
    with pytest.raises(InputError, match="truncated"):
        open_images(path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_ycbcr_is_read_as_rgb(orientation, tmp_path):
    stored = np.asarray(PIL.Image.fromarray(COLOUR).convert("YCbCr"))
    tag = {"extratags": [(0x0112, "H", 1, orientation)]}
    path = save(
        tmp_path / "x.tif",
        stored,
        photometric="ycbcr",
        subsampling=(1, 1),
        compression="lzw",
        **tag,
    )
    expected = load_image(save(tmp_path / "rgb.tif", COLOUR, **tag)).pixels
    np.testing.assert_allclose(load_image(path).pixels.astype(int), expected, atol=3)


def test_an_orientation_after_the_pixels_counts(tmp_path):
    content = save(tmp_path / "x.png", np.rot90(GREY)).read_bytes()
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    chunk = b"eXIf" + exif.tobytes().removeprefix(b"Exif\0\0")
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "x.png").write_bytes(content[:-12] + framed + content[-12:])
    assert open_images(tmp_path / "x.png")[0].size == GREY.shape
    np.testing.assert_array_equal(load_image(tmp_path / "x.png").pixels, GREY)


def test_a_picture_is_never_turned_twice(tmp_path):
    with PIL.Image.open(save_as("EXIF-rotated PNG", tmp_path, GREY)) as picture:
        for changed in (picture.rotate(-90, expand=True), picture.convert("RGB")):
            with pytest.raises(InputError, match="exif_transpose"):
                load_image(changed)
        for plain in (picture, PIL.ImageOps.exif_transpose(picture.convert("RGB"))):
            np.testing.assert_array_equal(load_image(plain).pixels, GREY)


@pytest.mark.parametrize("name", ["x.gif", "x.png", "x.webp"])
def test_an_animation_is_not_taken_for_its_first_frame(name, tmp_path):
    second = PIL.Image.fromarray(255 - GREY)
    with pytest.raises(InputError, match="animation"):
        load_image(save(tmp_path / name, GREY, save_all=True, append_images=[second]))


def test_a_volume_is_not_taken_for_its_first_slice(tmp_path):
    with pytest.raises(InputError, match="volume of 5 slices"):
        load_image(save(tmp_path / "x.tif", np.stack([GREY] * 5)))


@pytest.mark.parametrize(
    ("name", "options"),
    [("x.jpg", {}), ("x.png", {"format": "JPEG"}), ("x.webp", {}), ("x.tif", {"compression": 7})],
)
def test_lossy_files_are_known(name, options, tmp_path):
    assert open_images(save(tmp_path / name, COLOUR, **options))[0].lossy


@pytest.mark.parametrize("kept", [0, 0.002, 0.05, 0.5, 0.95])
@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp", "x.tif", "x.tiff", "deep.png"])
def test_a_truncated_file_is_named(name, kept, tmp_path, monkeypatch):
    monkeypatch.setattr(PIL.ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    path = save(tmp_path / name, DEEP_COLOUR if name == "deep.png" else COLOUR)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"{name}.*truncated"):
        load_image(path)
    assert PIL.ImageFile.LOAD_TRUNCATED_IMAGES


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*gone\.png"):
        load_image(str(tmp_path / "gone.png"))
    with pytest.raises(InputError, match="is a folder"):
        load_image(tmp_path)


def test_the_limit_is_judged_from_the_header_and_can_be_raised(tmp_path):
    path = save(tmp_path / "x.png", GREY)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", 20_000, 10_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"200 megapixels.*--max-pixels"):
        load_image(path)
    assert open_images(path, max_pixels=200_000_000)[0].size == (10_000, 20_000)
    assert PIL.Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    ("pixels", "suffixes"),
    [(GREY, "png BMP tif"), (COLOUR, "png bmp tiff"), (DEEP_COLOUR, "png tif"), (GREY / 9, "tif")],
)
def test_writing_is_lossless(pixels, suffixes, tmp_path):
    for suffix in suffixes.split():
        write_image(tmp_path / "new" / f"x.{suffix}", pixels[:, ::-1])
        (stored,) = open_images(tmp_path / "new" / f"x.{suffix}")
        np.testing.assert_array_equal(stored.values(), pixels[:, ::-1])
    assert len(list((tmp_path / "new").iterdir())) == len(suffixes.split())


@pytest.mark.parametrize(("pixels", "name"), [(GREY, "x.jpg"), (DEEP_COLOUR, "x.bmp"), (GREY, "x")])
def test_a_format_that_would_lose_something_is_refused(pixels, name, tmp_path):
    with pytest.raises(InputError, match=r"\.png, \.tif"):
        write_image(tmp_path / name, pixels)


def test_the_jpeg_round_trip_is_pillows_default():
    file = io.BytesIO()
    PIL.Image.fromarray(COLOUR).save(file, "JPEG")
    np.testing.assert_array_equal(through_jpeg(COLOUR), PIL.Image.open(file))
