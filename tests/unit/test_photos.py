import io
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageFile, PngImagePlugin

from sat_model import PhotoError, photos
from sat_model.photos import MAX_BYTES, SERVER_DECODED_BYTES, display_copy, open_photo, photos_in
from tests.support.helpers import DOG, file_bytes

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


@pytest.mark.parametrize(("white", "kind"), [(1, "f4"), (255, "f8"), (255, "i4")])
def test_what_a_resize_took_past_black_and_white_is_clipped(white, kind):
    array = np.asarray(PICTURE) * 1.3 - 35
    assert difference(open_photo((array * white / 255).astype(kind)).decode(), array.clip(0, 255)) < 1


@pytest.mark.parametrize(("darkest", "brightest"), [(-2.1, 2.6), (-1, 1), (-2.1, -0.5), (0.3, 2.6), (-124, 151)])
def test_an_array_that_was_normalised_for_a_network_is_refused(darkest, brightest):
    with pytest.raises(PhotoError, match="looks normalised"):
        open_photo(np.linspace(darkest, brightest, 48).reshape(4, 4, 3))


@pytest.mark.parametrize("end", [id, Image.Image.close])
def test_a_closed_image_is_said_to_be_closed(end):
    with Image.open(DOG) as image:
        end(image)
    with pytest.raises(PhotoError, match="is closed"):
        open_photo(image)


@pytest.mark.parametrize("kind", [str, Path])
def test_a_url_is_said_not_to_be_fetched(kind):
    with pytest.raises(PhotoError, match="URLs are not fetched"):
        open_photo(kind("https://example.invalid/dog.jpg"))


def test_linked_folders_are_followed_once_and_hidden_ones_not_at_all(tmp_path):
    hidden = [f"set/{folder}/c.jpg" for folder in (".git", "own/@eaDir/b.JPG", "#recycle", "$RECYCLE.BIN", "@Recycle")]
    for name in ("store/a.jpg", "set/own/b.JPG", "set/d.txt", "outside.jpg", *hidden):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for link, target in {"set/images": "store", "set/again": "set/own", "store/back": "set", "set/up": "."}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert photos_in(tmp_path / "set") == [tmp_path / "set/images/a.jpg", tmp_path / "set/own/b.JPG"]


def marked(kind, signal, primaries, curve):
    """A flat picture whose colour space is given only by code points."""
    image = Image.new("RGB", (64, 64), tuple(round(255 * value) for value in signal))
    if kind == "HEIF":
        return file_bytes(image, kind, quality=95, color_primaries=primaries, transfer_characteristics=curve)
    if kind == "AVIF":
        data = file_bytes(image, kind, quality=95)
        start = data.index(b"colrnclx") + 8
        return data[:start] + struct.pack(">HH", primaries, curve) + data[start + 4 :]
    notes = PngImagePlugin.PngInfo()
    notes.add(b"cICP", bytes([primaries, curve, 0, 1]))
    return file_bytes(image, kind, pnginfo=notes)


# ITU-R BT.2408 gives 38% for an 18% grey card in both PQ and HLG (at 26 cd/m²), and 58% and 75% for paper white.
@pytest.mark.parametrize("kind", ["PNG", "AVIF", "HEIF"])
@pytest.mark.parametrize(
    ("signal", "primaries", "curve", "srgb"),
    [
        ((0.38,) * 3, 9, 16, (100,) * 3),
        ((0.38,) * 3, 9, 18, (100,) * 3),
        ((0.58,) * 3, 9, 16, (250,) * 3),
        ((0.75,) * 3, 9, 18, (250,) * 3),
        ((0.735, 0.306, 0.255), 12, 13, (202, 68, 59)),
        ((0.4, 0.5, 0.6), 1, 13, (102, 128, 153)),
    ],
)
def test_hdr_and_wide_colour_come_out_as_srgb(kind, signal, primaries, curve, srgb):
    assert open_photo(marked(kind, signal, primaries, curve)).decode().getpixel((9, 9)) == pytest.approx(srgb, abs=4)


def test_a_colour_space_that_cannot_be_converted_is_refused():
    with pytest.raises(PhotoError, match="colour space that cannot be read.*sRGB"):
        open_photo(marked("PNG", (0.5,) * 3, 10, 17)).decode()


@pytest.mark.parametrize("size", [(9000, 300), (300, 9000), (1, 1), (5000, 2)])
def test_odd_shapes_keep_their_aspect(size):
    shown = Image.open(io.BytesIO(display_copy(open_photo(file_bytes(PICTURE.resize(size))).decode())))
    assert max(shown.size) <= 1024
    assert abs(min(shown.size) - min(size) * max(shown.size) / max(size)) <= 1


def test_the_display_copy_carries_no_metadata():
    exif = Image.Exif()
    exif[0x010F] = "secret camera"
    assert b"secret" not in display_copy(open_photo(file_bytes(PICTURE, exif=exif, comment="secret")).decode())


def claiming(kind, width, height, **options):
    """A small file whose header gives another size."""
    data = bytearray(file_bytes(Image.new("RGB", (64, 64)), kind, **options))
    if kind == "PNG":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    elif kind == "HEIF":
        struct.pack_into(">II", data, data.index(b"ispe") + 8, width, height)
    elif kind == "WEBP":
        data[21:25] = struct.pack("<I", width - 1 | height - 1 << 14)
    else:
        start = data.index(b"\xff\xc2" if options.get("progressive") else b"\xff\xc0") + 5
        data[start : start + 4] = struct.pack(">HH", height, width)
    return bytes(data)


@pytest.mark.parametrize(("kind", "side"), [("PNG", 10_100), ("JPEG", 16_000), ("JPEG", 60_000)])
def test_too_many_pixels_are_refused_before_decoding(kind, side, monkeypatch):
    data = claiming(kind, side, side)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    with pytest.raises(PhotoError, match="big.x has .* The limit is 250 megapixels"):
        open_photo(data, "big.x").decode()


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_jpeg_opens_on_a_server_without_raising_pillows_limit():
    data = file_bytes(Image.new("L", (16_320, 12_240), 90))
    assert open_photo(data, max_decoded_bytes=SERVER_DECODED_BYTES).decode().size == (2040, 1530)
    with pytest.raises(Image.DecompressionBombError):
        Image.open(io.BytesIO(data))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [{}, {"progressive": True}, {"comment": file_bytes(PICTURE.resize((8, 8)))}],
    ids=["baseline", "progressive", "after a thumbnail"],
)
def test_a_jpeg_past_pillows_limit_has_the_same_pixels(options, monkeypatch):
    data = file_bytes(PICTURE, "JPEG", **options)
    expected = open_photo(data).decode()
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert open_photo(data).decode() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"a shopping list", "is not a photo"), (DOG.read_bytes()[:3000], "is damaged")],
    ids=["empty", "text", "cut off"],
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


def one_channel_a_scan(data):
    start = data.index(b"\xff\xda")
    return data[:start] + b"\xff\xda\0\x08\x01\x01\0\0\x3f\0" + data[start + 14 :]


COSTLY = {
    "WebP": lambda: claiming("WEBP", 9950, 9950, lossless=True),
    "progressive JPEG": lambda: claiming("JPEG", 15_780, 15_780, progressive=True),
    "JPEG of several scans": lambda: one_channel_a_scan(claiming("JPEG", 15_780, 15_780)),
    "tall PNG": lambda: claiming("PNG", 1, 60_000_000),
    "wide PNG": lambda: claiming("PNG", 60_000_000, 1),
    "TIFF in one strip": lambda: file_bytes(PICTURE, "TIFF", compression="tiff_lzw").replace(
        struct.pack("<HHII", 256, 3, 1, 240), struct.pack("<HHII", 256, 4, 1, 600_000)
    ),
}


@pytest.mark.parametrize("variant", COSTLY)
def test_a_server_refuses_a_costly_photo_from_its_header(variant, monkeypatch):
    data = COSTLY[variant]()
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    with pytest.raises(PhotoError, match="big.x would take .* MB of memory to open, and the limit here is 480 MB"):
        open_photo(data, "big.x", max_decoded_bytes=SERVER_DECODED_BYTES)


def test_a_server_takes_the_largest_photos_of_phones():
    for data in (
        claiming("JPEG", 16_320, 12_240),
        claiming("JPEG", 12_000, 9000, progressive=True),
        claiming("JPEG", 16_382, 3628),
        claiming("HEIF", 9248, 6936),
    ):
        assert open_photo(data, max_decoded_bytes=SERVER_DECODED_BYTES).content == data


def test_a_server_refuses_a_jpeg_of_endless_scans():
    data = file_bytes(PICTURE, progressive=True)
    with pytest.raises(PhotoError, match="over 100 scans"):
        open_photo(data[:-2] + data[data.rindex(b"\xff\xda") : -2] * 100, max_decoded_bytes=SERVER_DECODED_BYTES)


@pytest.mark.parametrize("mode", ["RGBA", "P", "LA", "I;16"])
def test_a_large_picture_is_shrunk_and_still_upright_and_over_white(mode):
    large = Image.new("L", (2400, 1800), 100)
    large.paste(0, (0, 0, 1200, 1800))
    options = {"transparency": 0} if mode in ("P", "I;16") else {}
    image = Image.fromarray(np.asarray(large).astype(np.uint16) * 257) if mode == "I;16" else large.convert(mode)
    if not options:
        image.putalpha(large.point(lambda value: 255 * bool(value)))
    exif = Image.Exif()
    exif[0x0112] = 6
    pixels = np.asarray(open_photo(file_bytes(image, "PNG", exif=exif, compress_level=1, **options)).decode())
    assert pixels.shape == (1200, 900, 3)
    assert (pixels[:600] == 255).all() and (pixels[600:] == 100).all()


def test_an_ordinary_picture_keeps_every_pixel():
    image = PICTURE.resize((2048, 2048), Image.Resampling.NEAREST)
    assert open_photo(file_bytes(image, "BMP")).decode().tobytes() == image.tobytes()


def test_large_photos_take_turns_and_small_ones_do_not_wait(monkeypatch):
    started, finish = threading.Semaphore(0), threading.Event()

    def decode(_, name):
        if name == "large":
            started.release()
            finish.wait()
        return name

    monkeypatch.setattr(photos, "_decode", decode)
    large = open_photo(claiming("PNG", 5000, 5000), "large")
    with ThreadPoolExecutor(3) as pool:
        try:
            both = [pool.submit(large.decode) for _ in range(2)]
            assert started.acquire(timeout=60)
            assert pool.submit(open_photo(DOG, "small").decode).result(60) == "small"
            assert not started.acquire(timeout=0.2)
        finally:
            finish.set()
    assert [job.result() for job in both] == ["large", "large"]


def mistyped_exif(resolution):
    """Orientation 6, with XResolution stored as text."""
    tags = struct.pack("<HHIHH", 0x112, 3, 1, 6, 0) + struct.pack("<HHI4s", 0x11A, 2, len(resolution), resolution)
    exif = b"Exif\0\0II*\0\x08\0\0\0\x03\0" + tags + struct.pack("<HHIHH", 0x128, 3, 1, 2, 0) + bytes(4)
    return file_bytes(PICTURE.transpose(T.ROTATE_90), exif=exif, quality=95)


def with_note(key, text):
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt(key, text, zip=True)
    return file_bytes(PICTURE, "PNG", pnginfo=notes)


BLEMISHED = {
    "resolution as text": lambda: mistyped_exif(b"72\0"),
    "resolution as one letter": lambda: mistyped_exif(b"1\0"),
    "EXIF as text": lambda: with_note("exif", "none"),
    "EXIF that is not hexadecimal": lambda: with_note("Raw profile type exif", "\nexif\n4\nnone"),
    "long XMP": lambda: with_note("XML:com.adobe.xmp", "x" * 2**21),
    "long note": lambda: with_note("workflow", "x" * 2**21),
    "note with a wrong checksum": lambda: with_note("Title", "dog").replace(b"Title", b"Tithe"),
    "no end marker": lambda: file_bytes(PICTURE, quality=95)[:-2],
    "last bytes lost": lambda: file_bytes(PICTURE, quality=95)[:-20],
    "last bytes of a progressive JPEG lost": lambda: file_bytes(PICTURE, quality=95, progressive=True)[:-20],
}


@pytest.mark.parametrize("variant", BLEMISHED)
def test_a_blemish_does_not_cost_the_picture(variant):
    assert difference(open_photo(BLEMISHED[variant]()).decode(), PICTURE) < 4


@pytest.mark.parametrize(("progressive", "kept"), [(False, 0.8), (False, 0.3), (True, 0.3)])
def test_a_jpeg_that_lost_much_is_refused(progressive, kept):
    data = file_bytes(PICTURE, quality=95, progressive=progressive)
    with pytest.raises(PhotoError, match="damaged or incomplete"):
        open_photo(data[: int(len(data) * kept)]).decode()


@pytest.mark.parametrize("bits", [8, 10, 12])
def test_fewer_bits_stored_in_sixteen_are_not_black(bits):
    grey = PICTURE.convert("L")
    stored = Image.fromarray(np.asarray(grey).astype(np.uint16) << (bits - 8))
    assert difference(open_photo(file_bytes(stored, "TIFF")).decode(), grey.convert("RGB")) < 1


def float_tiff():
    eight_bits, floats = struct.pack("<3H", 8, 8, 8), struct.pack("<3H", 32, 32, 32)
    data = file_bytes(PICTURE, "TIFF").replace(eight_bits, floats, 1)
    return data.replace(struct.pack("<HHII", 284, 3, 1, 1), struct.pack("<HHII", 339, 3, 1, 3), 1)


OTHER_FORMATS = {
    "DNG": (lambda: file_bytes(PICTURE, "TIFF", tiffinfo={50706: b"\1\4\0\0"}), "a camera RAW file"),
    "CR3": (lambda: b"\0\0\0\x18ftypcrx " + bytes(20), "a camera RAW file"),
    "floating-point TIFF": (float_tiff, "not a photo"),
    "PDF": (lambda: file_bytes(PICTURE, "PDF"), "not a photo"),
    "video": (lambda: b"\0\0\0\x14ftypqt  " + bytes(20), "not a photo"),
}


@pytest.mark.parametrize(("content", "cause"), OTHER_FORMATS.values(), ids=OTHER_FORMATS)
def test_another_format_is_refused_with_advice(content, cause):
    with pytest.raises(PhotoError, match=f"x.jpg is {cause}.* as a JPEG"):
        open_photo(content(), "x.jpg").decode()
