"""The one photo reader, for the page, the command, the API and training."""

import hashlib
import io
import math
import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin

from ..errors import PhotoError
from ..machine.allocator import return_freed_memory
from ..machine.terminal import well_formed
from .headers import UNREADABLE, code_points, open_header
from .memory import decoded_bytes
from .pixels import QUARTER_TURNS, from_array, shrink, to_srgb, upright_turn

MAX_BYTES = 60 * 2**20
MAX_JPEG_PIXELS = 250_000_000
MAX_PIXELS = 100_000_000
# What one photo may take on a 2 GB server, beside 1.4 GB of libraries and models, and other visitors' requests.
SERVER_DECODED_BYTES = 480 * 2**20
DISPLAY_SIDE = 1024
# Decoding a large JPEG stops at the first scale that still serves the display and the encoder.
_LONG_SIDE_WANTED, _SHORT_SIDE_WANTED = 800, 224
_LARGE_DECODED_BYTES = 48 * 2**20
_ONE_LARGE_PHOTO = threading.Lock()
# Each scan of a progressive JPEG is a pass over the whole picture, and may take a few bytes. Real files have about ten.
_MAX_SCANS = 100
_SCAN = re.compile(rb"\xff\xda\0(?:\x08\x01|\x0a\x02|\x0c\x03|\x0e\x04)")
_REDUCED = "sat-reduced"  # in a decoded image's `info`: its size, and the size that it had
_URL = re.compile(r"(https?|ftp|file|s3|gs|hf):[/\\]|data:image/", re.IGNORECASE)  # A Path has only one of the slashes.

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".tif", ".tiff", ".bmp", ".avif", ".heic", ".heif"}
)

# Synology, QNAP, Windows and macOS keep thumbnails and deleted files in these, and hide them from their own users.
_SYSTEM_FOLDERS = "@eadir #recycle #snapshot @recycle @recently-snapshot @transcode $recycle.bin __macosx".split()

PhotoSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray


@dataclass(frozen=True)
class Photo:
    """A photo that has been fetched but not yet decoded. Its digest identifies its content."""

    name: str
    digest: str
    content: bytes | Image.Image

    def decode(self) -> Image.Image:
        """Upright sRGB pixels, over white. A large file comes out at a reduced size."""
        with _explain_failure(self.name):
            if not isinstance(self.content, bytes):
                return _finish(self.content, full_size(self.content), reduce=False)
            if _survey(self.content, self.name) <= _LARGE_DECODED_BYTES:
                return _decode(self.content, self.name)
            # The allocator keeps freed memory for the thread that used it. A thread that ends hands it to the next.
            with _ONE_LARGE_PHOTO, ThreadPoolExecutor(1) as thread:
                return_freed_memory()
                return thread.submit(_decode, self.content, self.name).result()


def open_photo(source: PhotoSource | Photo, name: str | None = None, *, max_decoded_bytes: int | None = None) -> Photo:
    """Take a path, a file's bytes, a PIL image or an (H, W[, channels]) array.

    With `max_decoded_bytes`, a file's header is read at once, and the file is refused if decoding it would take more
    memory than that.
    """
    photo = source if isinstance(source, Photo) else _fetch(source, name)
    if max_decoded_bytes is not None and isinstance(photo.content, bytes):
        _check_cost(photo.content, photo.name, max_decoded_bytes)
    return photo


def full_size(pixels: Image.Image) -> tuple[int, int]:
    """The width and height of decoded `pixels` before they were reduced."""
    size, full = pixels.info.get(_REDUCED, (None, None))
    return full if size == pixels.size else pixels.size  # A crop inherits the note, but not the size.


def display_copy(pixels: Image.Image, side: int = DISPLAY_SIDE) -> bytes:
    """A screen-sized JPEG that carries no metadata."""
    scale = min(1, side / max(pixels.size))
    size = (max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale)))
    small = pixels.resize(size, Image.Resampling.BILINEAR, reducing_gap=2)
    small.info = {}
    file = io.BytesIO()
    small.save(file, "JPEG", quality=86)
    return file.getvalue()


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def photos_in(folder: Path) -> list[Path]:
    """The photos in a folder and below it, in name order, leaving out hidden files. Links are followed."""
    photos: list[Path] = []
    seen: set[Path] = set()
    trees = [folder]
    for tree in trees:  # Links wait their turn, so a folder with two names is read once, and under its own.
        for parent, folders, files in os.walk(tree):
            if (real := Path(parent).resolve()) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not is_hidden(name))
            links = (path for name in folders if (path := Path(parent, name)).is_symlink())
            trees += (link for link in links if not folder.resolve().is_relative_to(link.resolve()))
            photos += (Path(parent, name) for name in files if not is_hidden(name))
    return sorted(path for path in photos if path.suffix.lower() in SUFFIXES and path.is_file())


def _read_file(path: Path, name: str) -> bytes:
    try:
        _check_size(path.stat().st_size, name)
        return path.read_bytes()
    except FileNotFoundError:
        raise PhotoError(f"{well_formed(path)} does not exist.") from None
    except OSError as error:
        raise PhotoError(f"{name} cannot be read: {error.strerror}.") from error
    except PhotoError:
        raise
    except ValueError as error:
        raise PhotoError(f"{name!r} is not the name of a file.") from error


def _check_size(size: int, name: str) -> None:
    if size == 0:
        raise PhotoError(f"{name} is empty (0 bytes). Try another copy.")
    if size > MAX_BYTES:
        raise PhotoError(f"{name} is {size / 2**20:.0f} MB. The limit is {MAX_BYTES // 2**20} MB.")


def _fetch(source: PhotoSource, name: str | None) -> Photo:
    if isinstance(source, str | os.PathLike):
        if _URL.match(str(source)):
            raise PhotoError(
                f"{well_formed(source)[:200]} is a URL, and URLs are not fetched. Download the photo first."
            )
        name = well_formed(name or Path(source).name or source)
        source = _read_file(Path(source), name)
    name = well_formed(name or "photo")
    if isinstance(source, bytes):
        _check_size(len(source), name)
        return Photo(name, hashlib.sha256(source).hexdigest(), source)
    if isinstance(source, np.ndarray):
        source = from_array(source)
    if not isinstance(source, Image.Image):
        raise PhotoError(f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}.")
    if 0 in source.size:
        raise PhotoError(f"{name} is empty.")
    with _explain_failure(name):
        _require_open(source)
    pixels = Photo(name, "", source).decode()
    return Photo(name, hashlib.sha256(repr(pixels.size).encode() + pixels.tobytes()).hexdigest(), pixels)


def _require_open(image: Image.Image) -> None:
    try:
        image.load()
    except (AssertionError, AttributeError, ValueError) as error:  # Pillow's word for it varies by format and release.
        raise PhotoError(
            "This PIL image is closed, so its pixels are gone. Pass it inside its `with` block, or pass its path."
        ) from error


def _check_cost(data: bytes, name: str, limit: int) -> None:
    with _explain_failure(name):
        cost = _survey(data, name)
    if cost > limit:
        raise PhotoError(
            f"{name} would take {math.ceil(cost / 2**20):,} MB of memory to open, and the limit here is "
            f"{limit // 2**20:,} MB. Scale it down, or save it as an ordinary JPEG."
        )
    if data.startswith(b"\xff\xd8") and len(_SCAN.findall(data)) > _MAX_SCANS:
        raise PhotoError(f"{name} has over {_MAX_SCANS} scans, which take too long. Save it as an ordinary JPEG.")


_PIXEL_LIMITS = (
    f"The limit is {MAX_JPEG_PIXELS // 10**6} megapixels for JPEG and {MAX_PIXELS // 10**6} for "
    "other formats. Scale it down first."
)


@contextmanager
def _explain_failure(name: str) -> Iterator[None]:
    try:
        yield
    except PhotoError:
        raise
    except Image.DecompressionBombError as error:
        raise PhotoError(f"{name} has too many pixels. {_PIXEL_LIMITS}") from error
    except MemoryError as error:
        raise PhotoError(f"There is not enough memory to open {name}. Scale it down first.") from error
    except (*UNREADABLE, OverflowError) as error:
        raise PhotoError(f"{name} is damaged or incomplete ({error}). Try another copy.") from error


def _survey(data: bytes, name: str) -> int:
    """The bytes of memory that decoding will take."""
    # Pillow fills a GIF's background, at a byte a pixel, while it reads the header.
    with _ONE_LARGE_PHOTO if data.startswith(b"GIF") else nullcontext():
        return decoded_bytes(*_open(data, name), data)


def _open(data: bytes, name: str) -> tuple[ImageFile.ImageFile, tuple[int, int]]:
    """The picture, ready to load at the smallest scale that serves, and its full size."""
    image = open_header(data, name)
    width, height = image.size
    if width * height > (MAX_JPEG_PIXELS if image.format == "JPEG" else MAX_PIXELS):
        raise PhotoError(f"{name} has {width * height / 1e6:.0f} megapixels. {_PIXEL_LIMITS}")
    scale = min(1, max(_LONG_SIDE_WANTED / max(image.size), _SHORT_SIDE_WANTED / min(image.size)))
    image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
    return image, (width, height)


def _decode(data: bytes, name: str) -> Image.Image:
    image, size = _open(data, name)
    try:
        image.load()
    except OSError:
        if not isinstance(image, JpegImagePlugin.JpegImageFile):
            raise
        image.close()
        ended = data + b"\xff\xd9"  # With an end marker, the decoder paints whatever is missing grey.
        image, _ = _open(ended, name)
        if not _is_nearly_whole(image, data):
            raise
    return _finish(image, size, reduce=image.format != "JPEG")  # A JPEG was reduced as it was decoded.


def _is_nearly_whole(jpeg: Image.Image, data: bytes) -> bool:
    """Whether a JPEG that was cut off lost under a twentieth of its picture, or only its finest detail."""
    if jpeg.info.get("progressive"):
        jpeg.load()
        last_scan_of_brightness = rb"\xff\xda\0\x08\x01[\x01R]..\x3f[\x00\x10]"
        return re.search(last_scan_of_brightness, data, re.DOTALL) is not None
    bottom = np.atleast_3d(np.asarray(jpeg.crop((0, jpeg.height * 9 // 10, jpeg.width, jpeg.height))))
    return bool(np.isin(bottom, (127, 128)).all(axis=2).mean() < 0.5)


def _finish(image: Image.Image, size: tuple[int, int], reduce: bool) -> Image.Image:
    image.load()
    turn, colours = upright_turn(image), code_points(image)
    if reduce and (small := shrink(image)) is not image:
        image.close()  # The caller still holds it, and converting needs the room.
        image = small
    pixels = to_srgb(image.copy() if turn is None else image.transpose(turn), colours)
    upright = size[::-1] if turn in QUARTER_TURNS else size
    # Nothing else is kept, or a reader of its orientation would turn it again.
    pixels.info = {_REDUCED: (pixels.size, upright)}
    return pixels
