"""The one photo reader, for the page, the command, the API and training."""

import hashlib
import io
import math
import os
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from .errors import PhotoError

MAX_BYTES = 60 * 2**20
MAX_JPEG_PIXELS = 250_000_000
MAX_PIXELS = 100_000_000
DISPLAY_SIDE = 1024
# Decoding a large JPEG stops at the first scale that still serves the display and the encoder.
_LONG_SIDE_WANTED, _SHORT_SIDE_WANTED = 800, 224

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF")
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif", ".heic", ".heif"}
)

pillow_heif.register_heif_opener()
# Pillow's own limit, which is lower than ours, would refuse a 200-megapixel phone photo.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_JPEG_PIXELS)

PhotoSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


@dataclass(frozen=True)
class Photo:
    """A photo that has been fetched but not yet decoded. Its digest identifies its content."""

    name: str
    digest: str
    content: bytes | Image.Image

    def decode(self) -> Image.Image:
        """Upright sRGB pixels, over white."""
        try:
            image = self._open(self.content) if isinstance(self.content, bytes) else self.content
            return _to_srgb(ImageOps.exif_transpose(image))
        except PhotoError:
            raise
        except Image.DecompressionBombError as error:
            raise PhotoError(f"{self.name} has too many pixels. {_PIXEL_LIMITS}") from error
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
            raise PhotoError(f"{self.name} is damaged or incomplete ({error}). Try another copy.") from error

    def _open(self, data: bytes) -> Image.Image:
        Image.init()
        try:
            image = Image.open(io.BytesIO(data), formats=[name for name in _FORMATS if name in Image.OPEN])
        except UnidentifiedImageError:
            raise PhotoError(
                f"{self.name} is not a photo, or its start is damaged. "
                "Use a JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF or BMP file."
            ) from None
        width, height = image.size
        if width * height > (MAX_JPEG_PIXELS if image.format in ("JPEG", "MPO") else MAX_PIXELS):
            raise PhotoError(f"{self.name} has {width * height / 1e6:.0f} megapixels. {_PIXEL_LIMITS}")
        scale = min(1, max(_LONG_SIDE_WANTED / max(image.size), _SHORT_SIDE_WANTED / min(image.size)))
        image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
        image.load()
        return image


_PIXEL_LIMITS = (
    f"The limit is {MAX_JPEG_PIXELS // 10**6} megapixels for JPEG and {MAX_PIXELS // 10**6} for "
    "other formats. Scale it down first."
)


def open_photo(source: PhotoSource | Photo, name: str | None = None) -> Photo:
    """Take a path, a file's bytes, a PIL image or an (H, W[, channels]) array."""
    if isinstance(source, Photo):
        return source
    if isinstance(source, str | os.PathLike):
        name = name or Path(source).name or str(source)
        source = _read_file(Path(source), name)
    name = name or "photo"
    if isinstance(source, bytes):
        _check_size(len(source), name)
        return Photo(name, hashlib.sha256(source).hexdigest(), source)
    if isinstance(source, np.ndarray):
        source = _from_array(source)
    if not isinstance(source, Image.Image):
        raise PhotoError(f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}.")
    if 0 in source.size:
        raise PhotoError(f"{name} is empty.")
    pixels = Photo(name, "", source).decode()
    pixels.info = {}
    return Photo(name, hashlib.sha256(repr(pixels.size).encode() + pixels.tobytes()).hexdigest(), pixels)


def display_copy(pixels: Image.Image, side: int = DISPLAY_SIDE) -> bytes:
    """A screen-sized JPEG that carries no metadata."""
    scale = min(1, side / max(pixels.size))
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    small = pixels.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    small.info = {}
    file = io.BytesIO()
    small.save(file, "JPEG", quality=86)
    return file.getvalue()


def photos_in(folder: Path) -> list[Path]:
    """The photos in a folder and below it, in name order, leaving out hidden files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _read_file(path: Path, name: str) -> bytes:
    try:
        _check_size(path.stat().st_size, name)
        return path.read_bytes()
    except FileNotFoundError:
        raise PhotoError(f"{path} does not exist.") from None
    except OSError as error:
        raise PhotoError(f"{name} cannot be read: {error.strerror}.") from error


def _check_size(size: int, name: str) -> None:
    if size == 0:
        raise PhotoError(f"{name} is empty (0 bytes). Try another copy.")
    if size > MAX_BYTES:
        raise PhotoError(f"{name} is {size / 2**20:.0f} MB. The limit is {MAX_BYTES // 2**20} MB.")


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.size == 0 or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise PhotoError(f"A photo array is (height, width) or (height, width, channels), not {array.shape}.")
    return Image.fromarray(_to_eight_bits(array))


def _to_eight_bits(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise PhotoError("A photo's pixels must all be finite numbers.")
    brightest = array.max()
    if (array.dtype.kind == "u" and array.dtype.itemsize == 2) or brightest > 256:
        white = 65535
    else:
        white = 1 if array.dtype.kind in "bf" and brightest < 2 else 255
    return (array.astype(np.float32) * (255 / white)).round().clip(0, 255).astype(np.uint8)


def _to_srgb(image: Image.Image) -> Image.Image:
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
    if profile:
        image = _apply_profile(image, profile)
    if image.mode != "RGB":
        image = image.convert("RGB")
    return image if opacity is None else Image.composite(image, Image.new("RGB", image.size, "white"), opacity)


def _apply_profile(image: Image.Image, profile: bytes) -> Image.Image:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    except (ImageCms.PyCMSError, OSError):
        return image  # Like a browser, show the photo even if its profile is broken.
