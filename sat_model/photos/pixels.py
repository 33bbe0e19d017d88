"""From decoded pixels of any size, depth and orientation to a picture in upright sRGB."""

import io
import itertools
import math
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image, ImageCms

from ..errors import PhotoError
from .hdr import to_standard_range
from .headers import UNREADABLE

ORDINARY_PIXELS = 2048 * 2048
_ORDINARY_SIDE = 65_535
_PIECE_SIDE = 1024
_OVERSHOOT = 0.4  # A bicubic or Lanczos resize passes black and white by less than this share of the range.
_NORMALISED_WHITE = 8  # Subtracting a mean and dividing by a deviation leaves white below this.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
QUARTER_TURNS = [_TURNS[orientation] for orientation in (5, 6, 7, 8)]  # These swap width and height.


def upright_turn(image: Image.Image) -> Image.Transpose | None:
    """What EXIF asks for. `ImageOps.exif_transpose` also writes the tags back, and fails on any mistyped one."""
    with suppress(*UNREADABLE):
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def shrink(image: Image.Image) -> Image.Image:
    """Reduce a large picture to an ordinary size, a piece at a time so that it is never copied whole."""
    factor = math.ceil(max(math.sqrt(image.width * image.height / ORDINARY_PIXELS), max(image.size) / _ORDINARY_SIDE))
    if factor <= 1:
        return image
    size = (math.ceil(image.width / factor), math.ceil(image.height / factor))
    if image.mode.startswith(("I", "F")):  # Pillow cannot average all of these.
        return image.resize(size, Image.Resampling.NEAREST)
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    mode += "A" if image.has_transparency_data else ""
    small = Image.new(mode, size)
    small.info["icc_profile"] = image.info.get("icc_profile")
    step = factor * math.ceil(_PIECE_SIDE / factor)
    for top, left in itertools.product(range(0, image.height, step), range(0, image.width, step)):
        piece = image.crop((left, top, min(left + step, image.width), min(top + step, image.height)))
        small.paste(piece.convert(mode).reduce(factor), (left // factor, top // factor))
    return small


def from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise PhotoError(f"A photo array is (height, width) or (height, width, channels), not {array.shape}.")
    if array.dtype.kind in "if" and _looks_normalised(array):
        raise PhotoError(
            f"The array's values run from {array.min():.3g} to {array.max():.3g}, so it looks normalised. "
            "Pass the photo itself, with values from 0 to 1 or from 0 to 255."
        )
    return Image.fromarray(_to_eight_bits(array))


def _looks_normalised(array: np.ndarray) -> bool:
    darkest, brightest = float(array.min()), float(array.max())
    if 1 + _OVERSHOOT < brightest < _NORMALISED_WHITE:  # too bright for 0 to 1, and all but black in 0 to 255
        return darkest < 0 or bool((array % 1).any())
    return darkest < -_OVERSHOOT * max(brightest, 0.5)


def _to_eight_bits(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise PhotoError("A photo's pixels must all be finite numbers.")
    brightest = array.max()
    if (array.dtype.kind == "u" and array.dtype.itemsize == 2) or brightest > 255 * (1 + _OVERSHOOT):
        # Scientific cameras store 10 or 12 bits in 16, which would otherwise come out black.
        white = 255 if brightest < 256 else 1023 if brightest < 1024 else 4095 if brightest < 4096 else 65535
    else:
        white = 1 if array.dtype.kind in "bf" and brightest < 2 else 255
    return (array.astype(np.float32) * (255 / white)).round().clip(0, 255).astype(np.uint8)


def to_srgb(image: Image.Image, code_points: tuple[int, int] | None) -> Image.Image:
    profile = image.info.get("icc_profile")
    opacity = None
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these to white.
        values, clear = np.asarray(image), image.info.get("transparency")
        opacity = None if clear is None else Image.fromarray(values != clear)
        image = Image.fromarray(_to_eight_bits(values))
    elif image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("L", "LA", "La") else "RGBA")
        opacity, image = image.getchannel("A"), image.convert(image.mode[:-1])
    if image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGB")
    if code_points:
        image = to_standard_range(image, *code_points)
    elif profile:
        image = _apply_profile(image, profile)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return image if opacity is None else Image.composite(image, Image.new("RGB", image.size, "white"), opacity)


def _apply_profile(image: Image.Image, profile: bytes) -> Image.Image:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    except (ImageCms.PyCMSError, OSError, TypeError):
        return image  # Like a browser, show the photo even if its profile is broken.
