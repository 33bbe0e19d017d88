"""The app in this process, so that downloads can be mocked and workers held still."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError

import pytest

from sat_model.trace import jpeg_url
from tests.support.helpers import DOG, DOG_WORDS
from tests.support.photos import different_photos
from tests.support.serving import in_this_process
from viz_app.server import launch
from viz_app.server.uploads import Uploads

URL = "https://photos.invalid/dog.jpg"  # never resolved: every download is mocked


@pytest.fixture
def downloads(monkeypatch):
    asked = []

    async def download(url, *_, **__):
        asked.append(url)
        raise ValueError("mocked download")

    monkeypatch.setattr("gradio.processing_utils.async_ssrf_protected_download", download)
    monkeypatch.setattr("gradio.routes.secure_url_stream_response", download)
    return asked


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


@pytest.mark.parametrize("guarded", [True, False])
def test_only_the_guard_stops_a_url_from_being_fetched_on_either_route(downloads, monkeypatch, guarded):
    if not guarded:
        monkeypatch.setattr(launch, "Guard", lambda app, **_: app)
    with in_this_process() as (visitor, _):
        with suppress(HTTPError, RuntimeError):
            visitor.result(visitor.join("caption", as_file(f"{URL}?named"), None, 3, None, None))
        with suppress(HTTPError):
            visitor.open(f"/gradio_api/file={URL}")
        with pytest.raises(HTTPError, match="403") if guarded else suppress(HTTPError):
            visitor.open(f"/gradio_api/file={visitor.upload(DOG.read_bytes())}")
    assert set(downloads) == (set() if guarded else {f"{URL}?named", URL})


def test_a_file_outside_the_uploads_is_not_read(visitor, service, tmp_path, monkeypatch):
    private = shutil.copy(DOG, tmp_path / "private.jpg")
    folder = service.uploads.folder
    (folder / "link").symlink_to(private)
    for path in (private, f"{folder}{'/..' * len(folder.parts)}{private}", folder / "link"):
        with pytest.raises(RuntimeError, match="Only uploaded photos"):
            visitor.ask("scene", source={"upload": str(path)})
        with pytest.raises(HTTPError, match="403"):
            visitor.join("caption", as_file(path), None, 3, None, None)
    with pytest.raises(RuntimeError, match="no example named"):
        visitor.ask("scene", source={"example": str(private)})
    monkeypatch.setattr(Uploads, "find", lambda _, path: Path(path))
    assert DOG_WORDS & set(visitor.ask("scene", source={"upload": str(private)})["own"][0]["words"])


def test_a_camera_frame_is_captioned_and_leaves_nothing(visitor, service):
    frame = different_photos(1, (320, 240))[0]
    captioner = service.models()["hard"]
    captioner.photos.recent.clear()
    uploads = set(service.uploads.folder.rglob("*"))
    answer = visitor.ask("frame", jpeg=jpeg_url(frame), model="hard")
    assert (len(captioner.photos.recent), set(service.uploads.folder.rglob("*"))) == (0, uploads)
    assert (tuple(answer["words"]), answer["model"]["name"]) == (captioner.caption(frame, 1).words, "hard")
    for wrong, message in (
        (jpeg_url(frame + bytes(2**17)), "over 128 KB"),
        (7, "is a JPEG"),
        ("R0lG", "is a JPEG"),
    ):
        with pytest.raises(RuntimeError, match=message):
            visitor.ask("frame", jpeg=wrong)


@pytest.mark.parametrize("device", ["mps", "cpu"])
def test_on_mps_and_only_there_a_model_runs_while_holding_the_one_lock(captioner, trace, monkeypatch, device):
    alone = []

    def another_thread_can_run():
        with ThreadPoolExecutor(1) as pool:
            return device == "cpu" or pool.submit(service.device_lock.acquire, blocking=False).result()

    def watched(method):
        return lambda *given, **named: alone.append(not another_thread_can_run()) or method(*given, **named)

    monkeypatch.setattr("sat_model.load", watched(lambda *_, **__: captioner))
    monkeypatch.setattr(captioner.photos, "encode", watched(captioner.photos.encode))
    source, step = {"example": "dog"}, {"trace": trace.to_dict(), "step": 1}
    with in_this_process(device=device) as (visitor, service):
        assert hasattr(service.device_lock, "acquire") == (device == "mps")
        for ask in (
            service.models,
            lambda: visitor.caption(DOG.read_bytes()),
            lambda: visitor.ask("scene", source=source),
            lambda: visitor.ask("what_if", source=source, **step),
            lambda: visitor.ask("frame", jpeg=jpeg_url(different_photos(1, (320, 240))[0])),
        ):
            alone.clear()
            ask()
            assert set(alone) == {device == "mps"}
