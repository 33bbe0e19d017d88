"""Gradio's real queue and the cap on each visitor, with workers that can be held still."""

import json
import threading
from types import SimpleNamespace
from urllib.error import HTTPError

import pytest
from gradio_client import Client, handle_file

from sat_model import EncoderError, SatError
from sat_model.trace import jpeg_url
from tests.support.client import Visitor
from tests.support.harness import PATIENCE_SECONDS
from tests.support.helpers import DOG
from tests.support.photos import different_photos
from tests.support.serving import wait_until
from viz_app.server import quotas
from viz_app.server.quotas import Cap

MB = 2**20
ERRORS = {error.__name__: error for error in (SatError, EncoderError, OSError)}


@pytest.fixture(autouse=True)
def work(running, monkeypatch):
    """A scene's `source` is its name, and its `beam` is the size of its answer. None ends before `release`."""
    work = SimpleNamespace(release=threading.Event(), begun=[])

    def scene(name, _, size):
        work.begun.append(name)
        assert work.release.wait(PATIENCE_SECONDS)
        if name in ERRORS:
            raise ERRORS[name]("/srv/secret")
        return SimpleNamespace(to_dict=lambda: name + "x" * size)

    real_photo = running.service._photo
    monkeypatch.setattr(running.service, "_photo", lambda source: source.get("fake") or real_photo(source))
    monkeypatch.setattr("viz_app.server.service.compute_scene", scene)
    yield work
    work.release.set()
    wait_until(lambda: not running.quotas.open)  # Whatever was read, refused or abandoned counts no longer.


def question(name="a", size=0, padding=0):
    return json.dumps({"source": {"fake": name, "padding": "x" * padding}, "beam": size})


def join(visitor, *given, **named):
    return visitor.join("scene", question(*given, **named))


def join_until_busy(visitors, **named):
    sessions = []
    with pytest.raises(HTTPError, match="503"):
        for visitor in visitors:
            sessions.append(join(visitor, "flood", **named))
    return sessions


def test_sixty_behind_one_address_pass_a_programs_flood_and_an_experiment_waits_for_none(running, visitor, work):
    flood = join_until_busy([visitor] * 100)
    tabs = [Visitor(running.url, tab=f"tab{number}") for number in range(60)]
    sessions = [join(tab, f"photo{number}") for number, tab in enumerate(tabs)]
    assert tabs[0].ask("follow", source={"example": "dog"}, sentence="a dog", model="soft-0")
    assert tabs[0].ask("frame", jpeg=jpeg_url(different_photos(1, (320, 240))[0]))["words"]
    assert work.begun == ["flood"] * 2
    last = tabs[-1].events(sessions.pop())
    assert next(last)["rank"] == len(flood) + 59 - 2
    work.release.set()
    assert [json.loads(visitor.result(session)) for session in sessions] == [f"photo{n}" for n in range(59)]
    assert [event["success"] for event in last if event["msg"] == "process_completed"] == [True]
    assert [visitor.result(session) for session in flood] == ['"flood"'] * quotas.PER_VISITOR.requests


@pytest.mark.parametrize(("cap", "padding"), [(Cap(3, 48), 0), (Cap(200, 1), MB // 4)], ids=["requests", "bytes"])
def test_a_program_that_poses_as_many_tabs_fills_only_its_own_address(running, work, monkeypatch, cap, padding):
    monkeypatch.setattr(quotas, "PER_ADDRESS", cap)
    posing = (Visitor(running.url, tab=f"tab{number}", address="192.0.2.1") for number in range(9))
    flood = join_until_busy(posing, padding=padding)
    student = Visitor(running.url, tab="tab0", address="192.0.2.2")
    sessions = [*flood, join(student, "student", padding=padding)]
    work.release.set()
    assert [student.result(session) for session in sessions] == ['"flood"'] * 3 + ['"student"']


def test_a_closed_tab_gives_up_its_place(running, visitor, work):
    held = [join(visitor, "held") for _ in range(2)]
    events = visitor.events(join(visitor, "abandoned"))
    next(events)
    events.close()
    wait_until(lambda: len(running.quotas.open) == 2)
    work.release.set()
    for session in (*held, join(visitor, "last")):
        visitor.result(session)
    assert work.begun == ["held", "held", "last"]


def test_cancelling_one_of_twenty_jobs_leaves_the_other_nineteen(running, work, monkeypatch):
    def caption(source, model, *_):
        work.begun.append(model)
        assert work.release.wait(PATIENCE_SECONDS)
        return {"model": model}

    monkeypatch.setattr(running.service, "caption", caption)
    client = Client(running.url, verbose=False)
    jobs = {str(n): client.submit(handle_file(DOG), model=str(n), api_name="/caption") for n in range(20)}
    wait_until(lambda: len(work.begun) == 2 and all(job.communicator.event_id for job in jobs.values()))
    waiting = next(name for name in jobs if name not in work.begun)
    assert jobs.pop(waiting).cancel()
    work.release.set()
    assert [job.result(PATIENCE_SECONDS)["model"] for job in jobs.values()] == list(jobs)
    assert waiting not in work.begun


def test_unread_answers_count_until_they_are_discarded(running, visitor, work, monkeypatch):
    monkeypatch.setattr(quotas, "PER_VISITOR", Cap(64, 1))
    work.release.set()
    unread = join(visitor, size=MB * 3 // 4)
    wait_until(lambda: any(request.size > MB / 2 for request in set(running.quotas.open)))
    for size, message in ((MB // 2, "busy"), (MB, "larger than 1 MB")):
        with pytest.raises(RuntimeError, match=message):
            visitor.result(join(visitor, size=size))
    monkeypatch.setattr(quotas, "UNREAD_SECONDS", 0)
    assert len(visitor.result(join(visitor, size=MB // 2))) > MB / 2
    monkeypatch.setenv("GRADIO_HEARTBEAT_INTERVAL", "0.05")
    assert next(visitor.events(unread))["msg"] == "heartbeat"  # Gradio holds nothing more for it.


def test_an_answer_counts_for_as_long_as_its_reader_stalls(running, visitor, work):
    size, received = 20 * MB, bytearray()  # more than the system's own buffers take
    work.release.set()
    with visitor.send_and_stall(f"GET /gradio_api/queue/data?session_hash={join(visitor, size=size)}") as stalled:
        while b"xxxx" not in received:
            received += stalled.recv(1000)
        with pytest.raises(RuntimeError, match="busy"):
            visitor.result(join(visitor, size=size))
        student = Visitor(running.url, tab="student")
        assert len(student.result(join(student, size=size))) > size


@pytest.mark.parametrize(
    ("error", "told"),
    [("SatError", ("/srv/secret", "Refused")), ("EncoderError", ("/srv/secret", "Unavailable")), ("OSError", None)],
)
def test_only_an_error_that_was_written_for_the_visitor_reaches_them(visitor, work, capsys, error, told):
    work.release.set()
    (output,) = [event["output"] for event in visitor.events(join(visitor, error)) if "output" in event]
    assert (output["error"], output.get("title")) == (told or (None, None))
    assert ("/srv/secret" in capsys.readouterr().err) == (not told)


def test_curl_gets_its_answers(visitor, work):
    def call(name):
        reply = visitor.open("/gradio_api/call/scene", json.dumps({"data": [question(name)]}).encode())
        return visitor.open(f"/gradio_api/call/scene/{json.load(reply)['event_id']}").read().decode()

    work.release.set()
    assert call("a").strip() == 'event: complete\ndata: ["\\"a\\""]'
    assert call("SatError").startswith('event: error\ndata: {"error": "/srv/secret"')
