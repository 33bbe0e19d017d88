"""Telling what a file is, and opening it without decoding its pixels."""

import io
import math
import re
import struct
import zlib
from contextlib import suppress

import pillow_heif
from PIL import ExifTags, Image, ImageFile, JpegImagePlugin, PngImagePlugin

from ..errors import PhotoError
from . import hdr

# What Pillow raises for bytes that it cannot make sense of.
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, LookupError, struct.error)

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF")
# Cameras' RAW files that begin like a TIFF or a HEIC, of which Pillow would read only the thumbnail.
_CANON_RAW = re.compile(rb"II\*\0....CR|....ftypcrx ", re.DOTALL)
_PNG_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_PNG_COLOUR_OR_ORIENTATION = re.compile(rb"iCCP|eXIf|(tEX|zTX|iTX)t(exif|Raw profile type exif|XML:com.adobe.xmp)\0")
_MAX_PNG_METADATA_CHUNKS = 8
# Pillow reads neither of these marks. Each is followed by the code points of the primaries and of the curve.
_CODE_POINTS = {
    "PNG": re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL),
    "AVIF": re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL),
}
# A marker, its segment's length, and one byte more. In a frame header, the height and the width follow.
_JPEG_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..).", re.DOTALL)
_JPEG_FRAME_HEADERS = b"\xc0\xc1\xc2"
_JFIF_72_DPI = b"\xff\xe0\0\x10JFIF\0\x01\x01\x01\0\x48\0\x48\0\0"

pillow_heif.register_heif_opener()


def open_header(data: bytes, name: str) -> ImageFile.ImageFile:
    """Like `Image.open`, but without Pillow's pixel limit.

    That limit would refuse a 200-megapixel phone photo, and it belongs to the host program. The caller applies ours.
    """
    Image.init()
    kind = next((kind for kind in _FORMATS if _looks_like(kind, data)), None)
    if _CANON_RAW.match(data) or (kind == "TIFF" and _is_raw_tiff(data)):
        raise PhotoError(f"{name} is a camera RAW file, which cannot be read. Export it as a JPEG first.")
    if kind:
        with suppress(SyntaxError):
            return _with_code_points(_read(kind, data), data, name)
    raise PhotoError(
        f"{name} is not a photo that can be read, or its start is damaged. Save the picture as a JPEG or PNG first. "
        "HEIC, AVIF, WebP, GIF, BMP and ordinary TIFF files open too."
    )


def _read(kind: str, data: bytes) -> ImageFile.ImageFile:
    if kind != "JPEG":
        return Image.OPEN[kind][0](io.BytesIO(_plain_png(data) if kind == "PNG" else data), "")
    try:
        return _read_jpeg(data)
    except SyntaxError:
        # Pillow refuses a photo over a mistyped resolution in its EXIF, but does not look there if it is given another.
        return _read_jpeg(data[:2] + _JFIF_72_DPI + data[2:])


def _read_jpeg(data: bytes) -> ImageFile.ImageFile:
    start = 0
    while (segment := _JPEG_SEGMENT.search(data, start)) and segment[1] not in _JPEG_FRAME_HEADERS:
        start = segment.start(2) + int.from_bytes(segment[2], "big")
    if segment and math.prod(struct.unpack_from(">HH", data, segment.end())) > (Image.MAX_IMAGE_PIXELS or math.inf):
        return _LargeJpeg(data, height_offset=segment.end())
    return JpegImagePlugin.jpeg_factory(io.BytesIO(data), "")


class _LargeJpeg(JpegImagePlugin.JpegImageFile):
    """Pillow applies its pixel limit while it parses the header, so this plugin parses it with a height of 1.

    `_open` and `_size` are Pillow's documented interface for plugins.
    """

    def __init__(self, data: bytes, height_offset: int) -> None:
        self.file, self.height_offset = io.BytesIO(data), height_offset
        super().__init__(self.file, "")

    def _open(self) -> None:
        with self.file.getbuffer() as content:
            height, width = struct.unpack_from(">HH", content, self.height_offset)
            struct.pack_into(">H", content, self.height_offset, 1)
            super()._open()
            struct.pack_into(">H", content, self.height_offset, height)
        self._size = width, height
        # A tile without extents covers the whole picture.
        self.tile = [tile._replace(extents=tile.extents and (0, 0, width, height)) for tile in self.tile]


def _with_code_points(image: ImageFile.ImageFile, data: bytes, name: str) -> ImageFile.ImageFile:
    """Notes them as pillow-heif does for HEIC, so that all three formats are converted alike."""
    if (mark := _CODE_POINTS.get(image.format or "")) and (found := mark.search(data)):
        image.info["nclx_profile"] = {"color_primaries": ord(found[1]), "transfer_characteristics": ord(found[2])}
    if (points := code_points(image)) and not hdr.is_known(*points):
        raise PhotoError(f"{name} is in a colour space that cannot be read (CICP {points}). Export it as sRGB first.")
    return image


def code_points(image: Image.Image) -> tuple[int, int] | None:
    """The primaries and the curve, if they are not sRGB's and no profile overrules them. In a PNG none does."""
    if not (noted := image.info.get("nclx_profile")) or (image.info.get("icc_profile") and image.format != "PNG"):
        return None
    points = noted["color_primaries"], noted["transfer_characteristics"]
    return None if hdr.is_ordinary(*points) else points


def _looks_like(kind: str, data: bytes) -> bool:
    accept = Image.OPEN[kind][1] if kind in Image.OPEN else None
    return accept is not None and accept(data[:16]) is True


def _is_raw_tiff(data: bytes) -> bool:
    """DNG says so. NEF and ARW start with a thumbnail, and keep the sensor's data in a sub-directory."""
    with suppress(*UNREADABLE):
        tags, tag = Image.Exif(), ExifTags.Base
        tags.load_from_fp(io.BytesIO(data))
        return tag.DNGVersion in tags or (tags.get(tag.NewSubfileType) == 1 and tag.SubIFDs in tags)
    return False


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
