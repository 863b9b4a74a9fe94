"""Generated images, and the many ways in which people save them."""

import imagecodecs
import numpy as np
import PIL.Image
import tifffile


def scene(seed, size=(48, 64), colour=False):
    """An 8-bit picture with edges and noise, which no flip or rotation leaves the same."""
    random = np.random.default_rng(seed)
    shape = (size[0] // 8 + 1, size[1] // 8 + 1, 3 if colour else 1)
    blocks = random.integers(0, 226, shape).repeat(8, 0).repeat(8, 1)[: size[0], : size[1]]
    pixels = (blocks + random.integers(0, 30, blocks.shape)).astype(np.uint8)
    return pixels if colour else pixels[..., 0]


def mean_of(a, b):
    return ((a.astype(int) + b + 1) // 2).astype(a.dtype)


def save(path, pixels, **options):
    """Save with the usual library for the type, never with our own writer."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".tif":
        tifffile.imwrite(path, pixels, **options)
    elif isinstance(pixels, np.ndarray) and pixels.dtype == np.uint16:
        path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels)))
    else:
        picture = PIL.Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels
        picture.save(path, **options)
    return path


def save_all(folder, names, size=(16, 16)):
    """A different picture under each name."""
    for seed, name in enumerate(names):
        save(folder / name, scene(seed, size))
    return folder


def _paletted(pixels):
    # The indices are shuffled, so that taking them for grey levels cannot pass.
    shades = np.random.default_rng(0).permutation(256).astype(np.uint8)
    picture = PIL.Image.fromarray(np.argsort(shades).astype(np.uint8)[pixels])
    picture.putpalette(shades.repeat(3).tobytes())
    return picture


def _rotated(pixels):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    return np.ascontiguousarray(np.rot90(pixels)), {"exif": exif}


def _with_alpha(*channels):
    return np.dstack([*channels, channels[0][::-1]])


def _deep(pixels):
    return pixels.astype(np.uint16) * 257


# For each form of one grey picture: the file name, and what to save with which options.
FORMS = {
    "16-bit": ("x.png", lambda p: (_deep(p), {})),
    "16-bit TIFF": ("x.tif", lambda p: (_deep(p), {"byteorder": ">"})),
    "16-bit RGB": ("x.png", lambda p: (np.dstack([_deep(p)] * 3), {})),
    "16-bit with alpha": ("x.png", lambda p: (_with_alpha(_deep(p)), {})),
    "palette PNG": ("x.png", lambda p: (_paletted(p), {"transparency": bytes(range(256))})),
    "palette BMP": ("x.bmp", lambda p: (_paletted(p), {})),
    "palette TIFF": ("x.tiff", lambda p: (_paletted(p), {})),
    "GIF": ("x.gif", lambda p: (_paletted(p), {})),
    "RGBA": ("x.png", lambda p: (_with_alpha(p, p, p), {})),
    "grey with alpha": ("x.png", lambda p: (_with_alpha(p), {})),
    "grey as RGB": ("x.png", lambda p: (np.dstack([p] * 3), {})),
    "CMYK": ("x.tiff", lambda p: (PIL.Image.fromarray(p).convert("CMYK"), {})),
    "LZW TIFF": ("x.tif", lambda p: (p, {"compression": "lzw"})),
    "white-is-zero TIFF": ("x.tif", lambda p: (255 - p, {"photometric": "miniswhite"})),
    "EXIF-rotated PNG": ("x.png", _rotated),
    "EXIF-rotated TIFF": ("x.tiff", _rotated),
    "PGM": ("x.pgm", lambda p: (p, {})),
    "lossless WebP": ("x.webp", lambda p: (p, {"lossless": True})),
    "BMP named .jpg": ("x.jpg", lambda p: (p, {"format": "BMP"})),
    "TIFF named .png": ("x.png", lambda p: (p, {"format": "TIFF"})),
    "upper case": ("x.PNG", lambda p: (p, {})),
    "Chinese path": ("红外 图像/融合 结果 x.png", lambda p: (p, {})),
}


def save_as(form, folder, pixels):
    name, convert = FORMS[form]
    content, options = convert(pixels)
    return save(folder / name, content, **options)
