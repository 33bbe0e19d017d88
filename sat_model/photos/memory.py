"""How much memory decoding a photo will take, from its header alone."""

from PIL import ExifTags, ImageFile, JpegImagePlugin, TiffImagePlugin

from .pixels import ORDINARY_PIXELS

# Bytes for each pixel that a decoder holds beside Pillow's image. WebP has two canvases and a copy of one.
_DECODER_BYTES = {"WEBP": 12, "AVIF": 14, "GIF": 2, "BMP": 2}
_CONVERSION_BYTES = 16  # turning, the colour profile and transparency each make a copy
_ROW_BYTES = 8  # Pillow keeps a pointer to each row
_COLUMN_BYTES = 24  # a decoder keeps up to three rows of 16-bit RGBA


def decoded_bytes(image: ImageFile.ImageFile, full_size: tuple[int, int], data: bytes) -> int:
    """The most that decoding holds at once. `image` is drafted but not loaded; `full_size` is its size before that."""
    pixels = image.width * image.height
    stored = pixels * (1 if image.mode in ("1", "L", "P") else 2 if image.mode.startswith("I;16") else 4)
    stored += _ROW_BYTES * image.height + _COLUMN_BYTES * image.width
    converted = min(pixels, ORDINARY_PIXELS)
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        decoder, converted = _jpeg_coefficients(image, full_size, data), pixels
    elif isinstance(image, TiffImagePlugin.TiffImageFile):
        turned = image.tag_v2.get(ExifTags.Base.Orientation, 1) != 1
        decoder = _tiff_block(image) + (stored + _ROW_BYTES * max(image.size) if turned else 0)
    elif image.format == "HEIF":
        plain = image.mode == "RGB" and image.info.get("chroma") == 420
        decoder = pixels * ((3 if plain else 6) + (3 if image.info.get("bit_depth", 8) > 8 else 0))
        converted = max(0, converted - decoder // _CONVERSION_BYTES)  # This decoder is gone before conversion starts.
    else:
        decoder = pixels * _DECODER_BYTES.get(image.format or "", 0)
    return len(data) + stored + decoder + converted * _CONVERSION_BYTES


def _jpeg_coefficients(image: JpegImagePlugin.JpegImageFile, full_size: tuple[int, int], data: bytes) -> int:
    """A JPEG of several scans is held whole, at two bytes a sample, however small it is decoded."""
    assert image.fp is not None
    channels = len(image.layer)
    end = image.fp.tell()  # Pillow stops reading just after the first scan's header.
    first_scan = data[end - 8 - 2 * channels : end]
    if not image.info.get("progressive") and first_scan.startswith(bytes([0xFF, 0xDA, 0, 6 + 2 * channels])):
        return 0
    across, down = [layer[1] for layer in image.layer], [layer[2] for layer in image.layer]
    samples = sum(h * v for h, v in zip(across, down, strict=True)) / max(1, max(across) * max(down))
    return int(2 * samples * full_size[0] * full_size[1])


def _tiff_block(image: TiffImagePlugin.TiffImageFile) -> int:
    """A strip or tile is unpacked whole. A strip may be the entire picture, and a tile may be larger still."""
    tags, tag = image.tag_v2, ExifTags.Base
    width, height = int(tags[tag.ImageWidth]), int(tags[tag.ImageLength])
    strip = width * min(height, int(tags.get(tag.RowsPerStrip, height)))
    tile = int(tags.get(tag.TileWidth, 0)) * int(tags.get(tag.TileLength, 0))
    bits = int(max(tags.get(tag.BitsPerSample, (1,)))) * int(tags.get(tag.SamplesPerPixel, 1))
    return max(strip, tile) * max(4, bits // 8)
