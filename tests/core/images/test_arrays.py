"""Arrays and tensors: layouts, ranges and luma."""

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pictures import scene

from fusionmetrics.errors import InputError, InputWarning
from fusionmetrics.images import LUMA, batch_size, grey, load_image, load_images, spread_range

GREY, COLOUR = scene(1), scene(2, colour=True)


def assert_is(image, pixels):
    assert image.pixels.dtype == pixels.dtype
    assert image.pixels.flags.c_contiguous
    np.testing.assert_array_equal(image.pixels, pixels)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=90)))
def test_one_picture_is_the_same_in_every_type(pixels):
    forms = [
        (pixels.astype(np.uint16) * 257, None),
        ((pixels.astype(np.uint16) * 257).astype(">u2"), None),
        (pixels / 255, 1.0),
        ((pixels / 255).astype(np.float32), 1),
        (pixels / 127.5 - 1, (-1, 1)),
        (pixels.astype(np.float16), 255),
        (pixels.astype(np.int64), 255),
        (pixels.astype(np.int16) * 4 - 1024, (-1024, -4)),
    ]
    for values, data_range in forms:
        before = values.copy()
        assert_is(load_image(values, data_range), pixels)
        np.testing.assert_array_equal(values, before)


@pytest.mark.parametrize(
    ("values", "pixels"),
    [
        (GREY[..., None], GREY),
        (GREY[None], GREY),
        (GREY[None, None], GREY),
        (np.asfortranarray(GREY), GREY),
        (np.dstack([GREY] * 3), GREY),
        (np.broadcast_to(GREY, (3, *GREY.shape)), GREY),
        (COLOUR.transpose(2, 0, 1), COLOUR),
        (COLOUR[None], COLOUR),
        (np.dstack([COLOUR, GREY]), COLOUR),
        (PIL.Image.fromarray(COLOUR), COLOUR),
        (GREY > 99, (GREY > 99).astype(np.uint8) * 255),
    ],
)
def test_layouts(values, pixels):
    assert_is(load_image(values), pixels)


def test_tensors():
    import torch

    tensor = torch.tensor(COLOUR).permute(2, 0, 1)[None] / 255
    assert_is(load_image(tensor.requires_grad_(), 1), COLOUR)
    assert_is(load_image(torch.tensor(GREY).bfloat16(), torch.tensor(255)), GREY)
    assert (batch_size(tensor), batch_size(GREY), batch_size("x.png")) == (1, None, None)


def test_four_grey_images_are_not_taken_for_one_with_alpha():
    import torch

    for last in (GREY, 0 * GREY):
        batch = np.stack([GREY, GREY[::-1], 255 - GREY, last])
        for x in (batch, torch.tensor(batch)):
            with pytest.raises(InputError, match=r"four grey images.*x\[:, None\]"):
                load_image(x)
    opaque = np.dstack([COLOUR, np.full_like(GREY, 255)]).transpose(2, 0, 1)
    assert_is(load_image(opaque), COLOUR)


@pytest.mark.filterwarnings("ignore:.*MaskedTensor")
def test_masked_pixels_are_refused():
    import torch

    def as_tensor(values, hidden):
        return torch.masked.masked_tensor(torch.tensor(values / 1.0), torch.tensor(~hidden))

    for mask in (np.ma.MaskedArray, as_tensor):
        with pytest.raises(InputError, match="masked pixels"):
            load_image(mask(GREY, GREY > 200), 255)
        assert_is(load_image(mask(GREY, GREY < 0), 255), GREY)


def test_a_grey_array_is_not_copied():
    assert load_image(GREY).pixels is GREY


def test_the_last_pixel_counts():
    almost_grey = np.dstack([scene(3, (100, 100))] * 3)
    almost_grey[-1, -1, 2] ^= 1
    assert_is(load_image(almost_grey), almost_grey)
    almost_whole = scene(3, (100, 100)).astype(np.float32)
    almost_whole[-1, -1] = 7.002
    assert_is(load_image(almost_whole, 255), almost_whole)


def test_twelve_bits_keep_their_precision():
    values = GREY.astype(np.uint16) * 16
    image = load_image(values, 4095)
    assert (image.pixels.dtype, image.dtype, image.range) == (np.float32, np.uint16, (0, 4095))
    np.testing.assert_allclose(image.pixels, values / 4095 * 255, rtol=1e-7)


def test_sixteen_bits_need_a_quarter_of_the_scale():
    values = np.full((8, 8), 16383, np.uint16)
    with pytest.raises(InputError, match=r"reaches only 16383.*--data-range"):
        load_image(values)
    assert load_image(values, 65535).pixels.max() == pytest.approx(63.747, abs=1e-3)
    values[:4] = 32767
    assert load_image(values).range == (0, 65535)


@pytest.mark.parametrize(
    ("values", "data_range", "message"),
    [
        (GREY / 255, None, "float64 values.*data_range"),
        (GREY.astype(np.int32), None, "int32 values.*data_range"),
        (GREY.astype(np.uint16), None, "16-bit but reaches only"),
        (GREY.astype(float), 1, "contradicts the data range 0..1"),
        (GREY / 127.5 - 1, 1, "contradicts"),
        (GREY / 255, 255, "contradicts"),
        (GREY / 255, 1e9, "contradicts"),
        (GREY.astype(np.uint16) * 64, 4095, "contradicts"),
        (np.where(GREY[-1, -1] == GREY, np.nan, GREY), 255, "NaN or infinite"),
        (np.where(GREY[-1, -1] == GREY, np.inf, GREY), 255, "NaN or infinite"),
        *((GREY, bad, "data_range") for bad in (0, -1, (1, 0), (2, 2), np.nan, np.inf, "255")),
        (GREY.ravel(), None, "not one image"),
        (np.zeros((2, 1, 9, 9), np.uint8), None, "not one image"),
        (np.zeros((9, 9, 2), np.uint8), None, "not one image"),
        (GREY[:0], None, "empty"),
        (GREY * 1j, 255, "no image"),
        (None, None, "no image"),
    ],
)
def test_refusals(values, data_range, message):
    with pytest.raises(InputError, match=message):
        load_image(values, data_range)


def test_a_small_overshoot_is_clipped_with_a_warning():
    values = np.array([[-12, 0, 100, 270]]) / 255
    with pytest.warns(InputWarning, match="clipped"):
        assert_is(load_image(values, 1), np.array([[0, 0, 100, 255]], np.uint8))


def test_a_range_is_given_once_or_for_each():
    images = {"a": GREY.astype(np.uint16) * 4, "b": GREY, "fused": GREY / 255}
    for data_range in ([1020, None, (0, 1)], {"a": 1020, "fused": 1}):
        for image in load_images(images, data_range):
            assert_is(image, GREY)
    assert load_images({"b": GREY, "fused": GREY / 255}, 1.0)[0].range == (0, 255)
    for bad in ({"f": 1}, (1, 1, 1, 1)):
        with pytest.raises(InputError, match="a, b, fused"):
            load_images(images, bad)


@pytest.mark.parametrize(
    ("given", "ranges"),
    [
        ((-1, 1), [(-1, 1), (-1, 1)]),
        ((0, 4095), [(0, 4095), (0, 4095)]),
        ((4095, 1), [(0, 4095), (0, 1)]),
        ((255, 65535), [(0, 255), (0, 65535)]),
    ],
)
def test_two_numbers_for_two_images(given, ranges):
    assert spread_range(given, ["a", "b"]) == ranges


def test_sizes_must_agree():
    with pytest.raises(InputError, match="'a' is 64×48, image 'fused' is 64×40"):
        load_images({"a": GREY, "fused": COLOUR[:40]})


def test_luma_is_matlabs():
    primaries = np.array([[[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]], np.uint8)
    assert grey(primaries).tolist() == [[76, 150, 29, 255]]
    np.testing.assert_array_equal(grey(COLOUR), np.floor(COLOUR @ LUMA + 0.5))
    np.testing.assert_allclose(grey(COLOUR / np.float32(2)), COLOUR @ LUMA / 2, rtol=1e-6)


@given(st.integers(0, 99))
def test_float_colour_is_eight_bit_before_luma(seed):
    pixels = scene(seed, colour=True)
    np.testing.assert_array_equal(grey(load_image(pixels / 255, 1).pixels), grey(pixels))
