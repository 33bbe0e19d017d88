"""What a visitor sends, held to limits under which a replica stays within its 2 GB."""

from dataclasses import replace
from pathlib import Path

from sat_model import SatError
from sat_model.photos import DISPLAY_SIDE, SERVER_DECODED_BYTES, Photo, display_copy, open_photo
from sat_model.photos.headers import open_header
from sat_model.trace import jpeg_from_url

from ..questions import MAX_SENTENCE_CHARACTERS
from ..scenes import Scene

MAX_FRAME_BYTES = 128 * 2**10
_MAX_DECODED_FRAME_BYTES = 24 * 2**20  # enough for 1280×720
_SCREEN_SIZED_BYTES = 2**20  # Even pure noise makes a smaller display copy.
_JPEG_START = b"\xff\xd8"


def uploaded_photo(file: Path, name: object) -> Photo:
    return open_photo(file, str(name or "photo")[:255], max_decoded_bytes=SERVER_DECODED_BYTES)


def camera_frame(url: str) -> Photo:
    try:
        jpeg = jpeg_from_url(url)
    except (AttributeError, TypeError, ValueError):
        jpeg = b""
    if not jpeg.startswith(_JPEG_START):
        raise SatError("A camera frame is a JPEG in a data URL.")
    if len(jpeg) > MAX_FRAME_BYTES:
        raise SatError(f"The camera frame is over {MAX_FRAME_BYTES // 2**10} KB. Send a smaller one.")
    return open_photo(jpeg, "camera", max_decoded_bytes=_MAX_DECODED_FRAME_BYTES)


def short_sentence(sentence: str) -> str:
    if isinstance(sentence, str) and len(sentence) > MAX_SENTENCE_CHARACTERS:
        raise SatError(f"The sentence has {len(sentence):,} characters. The limit is {MAX_SENTENCE_CHARACTERS:,}.")
    return sentence


def with_screen_sized_photo(scene: Scene) -> Scene:
    """A photo inside a trace is limited as an upload is. Those that the app wrote itself pass unchanged."""
    if not (jpeg := scene.photo):
        return scene
    photo = open_photo(jpeg, "The trace's photo", max_decoded_bytes=SERVER_DECODED_BYTES)
    small = jpeg.startswith(_JPEG_START) and len(jpeg) <= _SCREEN_SIZED_BYTES
    if small and max(open_header(jpeg, photo.name).size) <= DISPLAY_SIDE:
        return scene
    jpeg = display_copy(photo.decode())
    own, shared = ([replace(trace, photo=jpeg) for trace in traces] for traces in (scene.own, scene.shared))
    return replace(scene, own=own, shared=shared)
