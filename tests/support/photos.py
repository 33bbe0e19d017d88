"""Test photos, made from the examples."""

import io
import struct
import zlib
from typing import Any

from PIL import Image

from viz_app.examples import shipped_examples

SMALL = (640, 480)
TWELVE_MEGAPIXELS = (4032, 3024)


def different_photos(count: int, size: tuple[int, int] = SMALL) -> list[bytes]:
    """JPEGs that all differ, so that no cache helps: each example in turn, cropped a little further each time."""
    originals = [Image.open(example.path) for example in shipped_examples()]
    photos = []
    for number in range(count):
        cut, which = divmod(number, len(originals))
        original, file = originals[which], io.BytesIO()
        original.resize(size, box=(cut, 0, *original.size)).save(file, "JPEG", quality=92)
        photos.append(file.getvalue())
    return photos


def blank_png(width: int, height: int) -> bytes:
    """A transparent RGBA picture of any size, written without ever holding its pixels."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    megabytes, rest = divmod(height * (1 + 4 * width), 2**20)
    pixels = b"".join(packer.compress(bytes(size)) for size in [2**20] * megabytes + [rest]) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def blank_photo(kind: str, mode: str, size: tuple[int, int], **options: Any) -> bytes:
    file = io.BytesIO()
    Image.new(mode, size).save(file, kind, **options)
    return file.getvalue()
