import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageFile

from sat_model import PhotoError
from sat_model.photos import MAX_BYTES, display_copy, open_photo

from .helpers import DOG, file_bytes

PICTURE = Image.open(DOG).resize((240, 160))
T = Image.Transpose
# What a camera stores for each EXIF orientation.
STORED = [
    None,
    T.FLIP_LEFT_RIGHT,
    T.ROTATE_180,
    T.FLIP_TOP_BOTTOM,
    T.TRANSPOSE,
    T.ROTATE_90,
    T.TRANSVERSE,
    T.ROTATE_270,
]


def oriented(number, kind="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = number
    turn = STORED[number - 1]
    return file_bytes(PICTURE if turn is None else PICTURE.transpose(turn), kind, exif=exif.tobytes(), quality=95)


def with_swapped_profile():
    """Red and blue swapped in the pixels, and swapped back by the embedded profile."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    return file_bytes(Image.merge("RGB", PICTURE.split()[::-1]), icc_profile=profile, quality=95)


SAME_PICTURE = {
    **{f"orientation {number}": lambda number=number: oriented(number) for number in range(1, 9)},
    **{kind: lambda kind=kind: file_bytes(PICTURE, kind, quality=95) for kind in ("HEIF", "AVIF", "WEBP")},
    **{kind: lambda kind=kind: file_bytes(PICTURE, kind) for kind in ("PNG", "TIFF", "BMP")},
    "turned HEIC": lambda: oriented(6, "HEIF"),
    "CMYK": lambda: file_bytes(PICTURE.convert("CMYK"), quality=95),
    "progressive": lambda: file_bytes(PICTURE, progressive=True, quality=95),
    "colour profile": with_swapped_profile,
    "palette": lambda: file_bytes(PICTURE.quantize(), "PNG"),
    "opaque RGBA": lambda: file_bytes(PICTURE.convert("RGBA"), "PNG"),
    "animation": lambda: file_bytes(PICTURE, "GIF", save_all=True, append_images=[Image.new("RGB", PICTURE.size)]),
}


def difference(a, b):
    return np.abs(np.asarray(a, dtype=float) - np.asarray(b, dtype=float)).mean()


@pytest.mark.parametrize("variant", SAME_PICTURE)
def test_every_format_gives_the_same_picture(variant, tmp_path):
    path = tmp_path / "写真 фото.PNG"  # The extension is wrong for most of them.
    path.write_bytes(SAME_PICTURE[variant]())
    pixels = open_photo(path).decode()
    assert (pixels.mode, pixels.size) == ("RGB", PICTURE.size)
    assert difference(pixels, PICTURE) < 4


def test_grey_keeps_its_tones_at_8_and_16_bits():
    grey = PICTURE.convert("L")
    for image in (grey, Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)):
        assert difference(open_photo(file_bytes(image, "PNG")).decode(), grey.convert("RGB")) == 0


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_goes_over_white(mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert open_photo(file_bytes(Image.new(mode, (4, 4)), "PNG", **options)).decode().getpixel((1, 1)) == (255,) * 3


def test_images_and_arrays_are_photos_too():
    array = np.asarray(PICTURE)
    assert {open_photo(source).digest for source in (PICTURE, array, array / 255)} == {open_photo(PICTURE).digest}


@pytest.mark.parametrize("size", [(9000, 300), (300, 9000), (1, 1), (5000, 2)])
def test_odd_shapes_are_captioned_and_keep_their_aspect(captioner, size):
    shown = Image.open(io.BytesIO(captioner.caption(file_bytes(PICTURE.resize(size))).photo))
    assert max(shown.size) <= 1024
    assert abs(min(shown.size) - min(size) * max(shown.size) / max(size)) <= 1


def test_the_display_copy_carries_no_metadata():
    exif = Image.Exif()
    exif[0x010F] = "secret camera"
    assert b"secret" not in display_copy(open_photo(file_bytes(PICTURE, exif=exif, comment="secret")).decode())


def claiming(kind, width, height):
    data = bytearray(file_bytes(Image.new("RGB", (8, 8)), kind))
    if kind == "PNG":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    else:
        start = data.index(b"\xff\xc0") + 5
        data[start : start + 4] = struct.pack(">HH", height, width)
    return bytes(data)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(("kind", "side"), [("PNG", 10_100), ("JPEG", 16_000), ("JPEG", 60_000)])
def test_too_many_pixels_are_refused_before_decoding(kind, side, monkeypatch):
    data = claiming(kind, side, side)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    with pytest.raises(PhotoError, match="big.x has .* The limit is 250 megapixels"):
        open_photo(data, "big.x").decode()


def test_a_200_megapixel_jpeg_is_decoded_at_reduced_scale():
    assert open_photo(file_bytes(Image.new("L", (16_320, 12_240), 90))).decode().size == (2040, 1530)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"%PDF-1.7 and more", "is not a photo"), (DOG.read_bytes()[:3000], "is damaged")],
    ids=["empty", "pdf", "cut off"],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "holiday.jpg").write_bytes(content)
    with pytest.raises(PhotoError, match=f"holiday.jpg {cause}"):
        open_photo(tmp_path / "holiday.jpg").decode()


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 2**20)
    with pytest.raises(PhotoError, match="huge.jpg is 61 MB. The limit is 60 MB"):
        open_photo(tmp_path / "huge.jpg")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "TIFF", "WEBP", "BMP", "HEIF", "AVIF"])
@given(st.integers(0, 400), st.binary(min_size=1, max_size=2))
def test_a_corrupted_file_is_read_or_refused_but_never_crashes(kind, place, junk):
    data = bytearray(file_bytes(PICTURE.resize((24, 16)), kind))
    data[place : place + len(junk)] = junk
    try:
        assert open_photo(bytes(data), "x.bin").decode().mode == "RGB"
    except PhotoError as error:
        assert "x.bin" in str(error)
