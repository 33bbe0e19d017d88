"""Telling what a file is, and opening it without decoding its pixels."""

import io
import re
import struct
import zlib
from contextlib import suppress

import pillow_heif
from PIL import ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from ..errors import PhotoError

# What Pillow raises for bytes that it cannot make sense of.
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError, struct.error)

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF")
_RAW = "a camera RAW file"
_OTHER_FORMATS = {
    "a PDF document": rb"%PDF",
    "an SVG drawing": rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg",
    "a web page": rb"(?i:\s*<(!doctype html|html))",
    "a JPEG XL picture": rb"\xff\x0a|....JXL ",
    "a JPEG 2000 picture": rb"\xff\x4f\xff\x51|....jP  ",
    "a Photoshop document": rb"8BPS",
    _RAW: rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0",
    "a video": rb"....ftyp(qt  |mp4|isom|M4V|3gp)|\x1a\x45\xdf\xa3",
}
_PNG_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_PNG_COLOUR_OR_ORIENTATION = re.compile(rb"iCCP|eXIf|(tEX|zTX|iTX)t(exif|Raw profile type exif|XML:com.adobe.xmp)\0")
_MAX_PNG_METADATA_CHUNKS = 8

pillow_heif.register_heif_opener()


class _Jpeg(JpegImagePlugin.JpegImageFile):
    def _read_dpi_from_exif(self) -> None:
        """The resolution is never used, and a mistyped one would make Pillow refuse the photo."""


def open_header(data: bytes, name: str) -> ImageFile.ImageFile:
    """Like `Image.open`, but without Pillow's pixel limit.

    That limit would refuse a 200-megapixel phone photo, and it belongs to the host program. The caller applies ours.
    """
    Image.init()
    kind = next((kind for kind in _FORMATS if _looks_like(kind, data)), None)
    tags = _tiff_tags(data) if kind == "TIFF" else {}
    other = next((other for other, start in _OTHER_FORMATS.items() if re.match(start, data[:2048], re.DOTALL)), None)
    if other == _RAW or _is_raw(tags):  # Pillow would read its thumbnail.
        raise PhotoError(f"{name} is {_RAW}, which cannot be read. Export it as a JPEG first.")
    if kind:
        reader = _Jpeg if kind == "JPEG" else Image.OPEN[kind][0]
        with suppress(SyntaxError):
            return reader(io.BytesIO(_plain_png(data) if kind == "PNG" else data), "")
    if bits := tags.get(ExifTags.Base.BitsPerSample):
        floating = "floating-point " if 3 in _as_tuple(tags.get(ExifTags.Base.SampleFormat)) else ""
        other = f"a {_as_tuple(bits)[0]}-bit {floating}TIFF with {len(_as_tuple(bits))} channel(s)"
    if other:
        raise PhotoError(f"{name} is {other}, which cannot be read. Save the picture as a JPEG or PNG first.")
    raise PhotoError(
        f"{name} is not a photo, or its start is damaged. Use a JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF or BMP file."
    )


def _looks_like(kind: str, data: bytes) -> bool:
    accept = Image.OPEN[kind][1] if kind in Image.OPEN else None
    return accept is not None and accept(data[:16]) is True


def _as_tuple(value: object) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else (value,)


def _tiff_tags(data: bytes) -> dict[int, object]:
    with suppress(*UNREADABLE):
        tags = Image.Exif()
        tags.load_from_fp(io.BytesIO(data))
        return dict(tags)
    return {}


def _is_raw(tags: dict[int, object]) -> bool:
    """DNG says so. NEF and ARW start with a thumbnail, and keep the sensor's data in a sub-directory."""
    tag = ExifTags.Base
    return tag.DNGVersion in tags or (tags.get(tag.NewSubfileType) == 1 and tag.SubIFDs in tags)


def _plain_png(data: bytes) -> bytes:
    """The first frame, with only the metadata that is both needed and readable.

    Pillow refuses a whole file over one bad note, and fills an animation's canvas before its size can be checked.
    """
    view, kept, start, metadata = memoryview(data), io.BytesIO(), 8, 0
    kept.write(view[:start])
    while start + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start)
        chunk = view[start : start + length + 12]
        start += len(chunk)
        if kind in _PNG_PICTURE:
            kept.write(chunk)
        elif _PNG_COLOUR_OR_ORIENTATION.match(chunk[4:40]) and metadata < _MAX_PNG_METADATA_CHUNKS:
            metadata += 1
            if _is_readable(chunk):
                kept.write(chunk)
        if kind == b"IEND":
            break
    return kept.getvalue()


def _is_readable(chunk: memoryview) -> bool:
    with suppress(*UNREADABLE):
        stream = PngImagePlugin.PngStream(io.BytesIO(chunk))
        stream.call(*stream.read())
        return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:], "big")
    return False
