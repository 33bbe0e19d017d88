"""Whatever one visitor sends is refused or bounded, with a message. `make bench` measures the memory."""

import base64
import errno
import io
import json
from dataclasses import replace
from urllib.error import HTTPError

import pytest
from PIL import Image

from sat_model.trace import jpeg_from_url, jpeg_url
from tests.support.client import FORM_END, Visitor, form_part, post
from tests.support.helpers import DOG, file_bytes, hot_cell_trace
from tests.support.photos import blank_png
from tests.support.serving import launched_apart
from viz_app.scenes import Scene
from viz_app.server import guard, uploads

JOIN, UPLOAD, JSON = "/gradio_api/queue/join", "/gradio_api/upload", "application/json"
MB = 2**20


@pytest.fixture
def stored(service):
    """What has been added to the upload folder since the test began."""
    folder = service.uploads.folder
    before = set(folder.rglob("*"))
    return lambda: set(folder.rglob("*")) - before


@pytest.mark.parametrize(("route", "size", "limit"), [("/login", 2**15, "16 KB"), (JOIN, 9 * MB, "8 MB")])
def test_a_large_body_is_refused_whether_or_not_it_says_its_length(visitor, route, size, limit):
    for body in (bytes(size), iter([bytes(size)])):
        assert post(visitor.url + route, body) == (413, f'{{"detail":"The request is larger than {limit}."}}')


def test_a_large_upload_is_refused_before_its_end(visitor, stored, monkeypatch):
    with visitor.send_and_stall(
        f"POST {UPLOAD}", "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 600000000\r\n"
    ) as connection:
        assert b" 413 " in connection.recv(100)
    monkeypatch.setattr(guard, "MAX_BYTES", MB)
    assert post(visitor.url + UPLOAD, iter([form_part(), bytes(2 * MB)]))[0] == 413
    assert stored() == set()


@pytest.mark.parametrize("parts", [[True] * 400, [True, False], [False], []])
def test_an_upload_is_one_file_and_no_field(visitor, stored, parts):
    status, text = post(visitor.url + UPLOAD, b"".join(form_part(file) + b"x" for file in parts) + FORM_END)
    assert (status, "one file in each request" in text, stored()) == (400, True, set())


@pytest.mark.parametrize("route", ["/gradio_api/run/caption", "/gradio_api/component_server", "/x/gradio_api/upload"])
def test_a_route_that_the_app_does_not_use_is_refused(visitor, route):
    assert post(visitor.url + route, b"{}", JSON) == (403, '{"detail":"This server does not use that route."}')


def test_a_session_cannot_be_written_to_disk_as_a_link(visitor):
    with pytest.raises(HTTPError, match="403"):
        visitor.open("/gradio_api/deep_link?session_hash=x")


@pytest.mark.parametrize("data", [[0] * 2000, [json.dumps([[]] * 200_000)]], ids=["values", "lists"])
def test_json_that_would_swell_when_parsed_is_refused(visitor, data):
    assert post(visitor.url + JOIN, json.dumps({"data": data}).encode(), JSON)[0] == 413


def test_an_upload_that_stops_half_way_leaves_nothing(visitor, stored, monkeypatch):
    monkeypatch.setattr(guard, "STALL_SECONDS", 0.2)
    visitor.start_upload(2 * MB).close()
    with visitor.start_upload(2 * MB) as stalled:
        assert b" 408 " in stalled.recv(100)
    assert stored() == set()


@pytest.mark.parametrize("writer", ["shutil.copyfileobj", "tempfile.SpooledTemporaryFile.write"])
def test_a_full_disk_is_explained(visitor, stored, monkeypatch, writer):
    def write(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writer, write)
    status, text = post(visitor.url + UPLOAD, form_part() + b"x" + FORM_END)
    assert (status, "its disk is full" in text, stored()) == (507, True, set())


def test_a_students_photo_outlasts_newer_junk_from_a_program_at_the_same_address(service, visitor, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILES", 2)
    source = {"upload": Visitor(visitor.url, tab="student").upload(DOG.read_bytes())}
    junk = [visitor.upload(b"x") for _ in range(4)]
    service.uploads.sweep()
    assert visitor.ask("follow", source=source, sentence="a dog", model="hard")
    with pytest.raises(RuntimeError, match="expired"):
        visitor.ask("scene", source={"upload": junk[0]})


def test_a_photo_too_large_to_decode_is_refused_alone_and_inside_a_trace(visitor):
    huge, trace = blank_png(1, 60_000_000), hot_cell_trace(0, 0)
    scene = Scene([trace]).to_dict() | {"photo": jpeg_url(huge)}
    for ask in (
        lambda: visitor.scene(huge),
        lambda: visitor.ask("export", scene=scene, model="made-up", suffix="png", view={}),
    ):
        with pytest.raises(RuntimeError, match="MB of memory to open"):
            ask()


def test_a_traces_photo_is_kept_as_it_is_unless_larger_than_a_screen(visitor):
    def saved(photo):
        scene = Scene([replace(hot_cell_trace(0, 0), photo=photo)]).to_dict()
        file = base64.b64decode(visitor.ask("export", scene=scene, model="made-up", suffix="json", view={}))
        return jpeg_from_url(json.loads(file)["photo"])

    ours = file_bytes(Image.new("RGB", (1024, 512), "red"))
    assert saved(ours) == ours
    assert len(saved(ours + bytes(MB))) < MB / 10
    assert Image.open(io.BytesIO(saved(file_bytes(Image.new("RGB", (3000, 1500)))))).size == (1024, 512)


def test_one_endless_word_is_not_followed(visitor):
    with pytest.raises(RuntimeError, match="5,000 characters"):
        visitor.ask("follow", source={"example": "dog"}, sentence="a" * 5000)


def test_only_someone_signed_in_may_send_anything():
    with launched_apart(auth=("class", "secret")) as app:
        for route in (UPLOAD, JOIN):
            status, text = post(app.url + route, form_part() + b"x" + FORM_END)
            assert (status, "Sign in again" in text) == (401, True)
        assert (
            post(f"{app.url}/login", b"username=class&password=secret", "application/x-www-form-urlencoded")[0] == 200
        )
        assert list(app.service.uploads.folder.glob("*/*")) == []
