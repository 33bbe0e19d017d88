"""The app in this process, so that downloads can be mocked and workers held still."""

import json
import shutil
import threading
from contextlib import contextmanager, suppress
from urllib.error import HTTPError

import pytest
from starlette.middleware import Middleware

import sat_model
from benchmarks.client import Visitor
from benchmarks.harness import free_port
from viz_app.examples import shipped_examples
from viz_app.server import ui
from viz_app.server.guard import Guard
from viz_app.server.service import Service
from viz_app.server.uploads import Uploads

from .helpers import DOG

URL = "https://photos.invalid/dog.jpg"  # never resolved: every download is mocked


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "uploads"))

    @contextmanager
    def running(guarded=True):
        uploads = Uploads(tmp_path / "uploads")
        service = Service(
            sat_model.find_checkpoints(), shipped_examples(), uploads, lambda path: sat_model.load(path, device="cpu")
        )
        app, middleware = ui.build_app(service), [Middleware(Guard, uploads=uploads)] * guarded
        options = {"quiet": True, "prevent_thread_lock": True, "ssr_mode": False}
        _, url, _ = app.launch(server_port=free_port(), app_kwargs={"middleware": middleware}, **options)
        try:
            yield Visitor(url.rstrip("/"))
        finally:
            app.close()

    return running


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
def test_only_the_guard_stops_a_url_from_being_fetched(start, downloads, guarded):
    with start(guarded) as visitor:
        with suppress(HTTPError, RuntimeError):
            visitor.result(visitor.join("caption", as_file(URL), None, 3, None, None))
        with suppress(HTTPError):
            visitor.open(f"/gradio_api/file={URL}")
    assert bool(downloads) != guarded


def test_the_real_app_has_the_guard(app):
    visitor = Visitor(app.url)
    mine = visitor.upload(DOG.read_bytes())
    with pytest.raises(HTTPError) as refusal:
        visitor.open(f"/gradio_api/file={mine}")
    assert "does not serve files" in refusal.value.read().decode()


def test_a_file_outside_the_uploads_is_not_read(start, tmp_path, monkeypatch):
    private = shutil.copy(DOG, tmp_path / "private.jpg")
    with start() as visitor:
        visitor.upload(DOG.read_bytes())
        (tmp_path / "uploads" / "link").symlink_to(private)
        for path in (private, tmp_path / "uploads" / ".." / "private.jpg", tmp_path / "uploads" / "link"):
            with pytest.raises(RuntimeError, match="Only uploaded photos"):
                visitor.ask("scene", source={"upload": str(path)})
            with pytest.raises(HTTPError, match="403"):
                visitor.join("caption", as_file(path), None, 3, None, None)
        with pytest.raises(RuntimeError, match="no example named"):
            visitor.ask("scene", source={"example": str(private)})
        monkeypatch.setattr(Uploads, "find", lambda _, path: path)
        assert "dog" in visitor.ask("scene", source={"upload": str(private)})["own"][0]["words"]


def test_a_full_photo_lane_shows_places_lets_cheap_questions_by_and_then_says_busy(start, monkeypatch):
    release, held = threading.Event(), threading.Semaphore(0)

    def scene(self, source):
        held.release()
        return release.wait(60)

    monkeypatch.setattr(Service, "scene", scene)
    monkeypatch.setattr(ui, "MAX_QUEUE", 4)
    with start() as visitor:

        def join():
            return visitor.join("scene", json.dumps({"source": {}}))

        for _ in range(ui.PHOTO_WORKERS):
            join()
            assert held.acquire(timeout=60)
        waiting = [join() for _ in range(3)]
        third = visitor.events(waiting[-1])
        assert next(event["rank"] for event in third if event["msg"] == "estimation") == 2
        assert visitor.ask("follow", source={"example": "dog"}, sentence="a dog")[0]["text"] == "a dog"
        join()
        with pytest.raises(HTTPError, match="503"):
            join()
        release.set()
        assert visitor.result(waiting[0]) == "true"
