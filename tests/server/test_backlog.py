"""What waits, through Gradio's real queue, with answers of any size and workers that can be held still."""

import json
import threading
from contextlib import suppress
from types import SimpleNamespace
from urllib.error import HTTPError

import pytest

from sat_model import SatError
from tests.support.client import Visitor
from tests.support.harness import PATIENCE_SECONDS
from tests.support.serving import launched_apart, wait_until
from viz_app.server import backlog, launch
from viz_app.server.service import Service

MB = 2**20
WORK = SimpleNamespace(release=threading.Event(), begun=[])


def export(self, name="", size=1, hold=False, padding="", error=None):
    WORK.begun.append(name)
    assert not hold or WORK.release.wait(PATIENCE_SECONDS)
    if error:
        raise (SatError if error == "theirs" else OSError)("/srv/secret")
    return "x" * size


@pytest.fixture(scope="module")
def server():
    waiting = backlog.Backlog()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Service, "export", export)
        patch.setattr(launch, "Backlog", lambda: waiting)
        with launched_apart() as app:
            yield SimpleNamespace(url=app.url, tickets=waiting._tickets)


@pytest.fixture
def visitor(server):
    WORK.release.clear()
    WORK.begun.clear()
    yield Visitor(server.url)
    WORK.release.set()
    assert not server.tickets  # Whatever was collected, refused or abandoned has left nothing behind.


def join(visitor, **question):
    return visitor.join("export", json.dumps(question))


def hold_the_worker(visitor, **question):
    session = join(visitor, hold=True, **question)
    wait_until(lambda: WORK.begun)
    return session


def test_a_full_queue_shows_places_and_makes_room_for_another_visitor(visitor, server, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_QUESTIONS", 5)
    flood = [hold_the_worker(visitor, name=0), *(join(visitor, name=number) for number in range(1, 5))]
    with pytest.raises(HTTPError, match="503"):
        join(visitor)
    student = Visitor(server.url, tab="student")
    assert student.ask("stored", example="dog")["own"]  # in another lane
    events = student.events(join(student, name="student"))
    assert next(event["progress_data"][0]["index"] for event in events if event["msg"] == "progress") == 1
    WORK.release.set()
    assert [event["success"] for event in events if event["msg"] == "process_completed"] == [True]
    with pytest.raises(RuntimeError, match="busy"):
        visitor.result(flood.pop())
    assert [visitor.result(session) for session in flood] == ['"x"'] * 4
    assert WORK.begun == [0, 1, "student", 2, 3]


def test_a_closed_tab_gives_up_its_place(visitor, server):
    held = hold_the_worker(visitor, name="held")
    events = visitor.events(join(visitor, name="abandoned"))
    next(event for event in events if event["msg"] == "process_starts")
    events.close()
    wait_until(lambda: len(server.tickets) == 1)
    WORK.release.set()
    visitor.result(held)
    visitor.ask("export", name="last")
    assert WORK.begun == ["held", "last"]


def test_large_requests_share_an_allowance_fairly_and_small_ones_pass(visitor, server, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_WAITING_BYTES", 3 * MB)
    large, other = {"padding": "x" * (MB - 1000)}, Visitor(server.url, address="192.0.2.1")
    waiting = [hold_the_worker(visitor, **large), join(visitor, **large), join(visitor, **large)]
    with pytest.raises(HTTPError, match="503"):
        join(visitor, **large)
    waiting[:0] = join(visitor), join(other, **large)
    WORK.release.set()
    with pytest.raises(RuntimeError, match="busy"):
        visitor.result(waiting.pop())
    assert [visitor.result(session) for session in waiting] == ['"x"'] * 4


def test_large_answers_that_nobody_collects_are_dropped_and_small_ones_kept(visitor, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_UNREAD_BYTES", 2.5 * MB)
    small, *large = [join(visitor, size=size) for size in (10, MB, MB, MB, MB)]
    visitor.ask("export")  # There is one worker, so the others are done.
    for session in large[:2]:
        with pytest.raises(RuntimeError, match="Try again"):
            visitor.result(session)
    assert [len(json.loads(visitor.result(session))) for session in (small, *large[2:])] == [10, MB, MB]


def test_a_reader_who_stops_reading_is_cut_off_when_others_need_the_room(visitor):
    size, received = 20 * MB, bytearray()  # more than the system's own buffers take
    request = f"GET /gradio_api/queue/data?session_hash={join(visitor, size=size)}"
    with visitor.send_and_stall(request, "Connection: close\r\n") as stalled:
        while b"xxxx" not in received:
            received += stalled.recv(1000)
        assert len(visitor.ask("export", size=size)) == size
        with suppress(ConnectionError):
            while piece := stalled.recv(MB):
                received += piece
    assert len(received) < size / 2


def test_only_an_error_that_was_written_for_the_visitor_reaches_them(visitor, capsys):
    with pytest.raises(RuntimeError, match="secret"):
        visitor.ask("export", error="theirs")
    with pytest.raises(RuntimeError, match="^None$"):
        visitor.ask("export", error="ours")
    assert "OSError: /srv/secret" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("question", "reply"),
    [({}, 'event: complete\ndata: ["\\"x\\""]'), ({"error": "theirs"}, 'event: error\ndata: {"error": "/srv/secret"}')],
)
def test_curl_gets_answers_and_errors(visitor, question, reply):
    body = json.dumps({"data": [json.dumps(question)]}).encode()
    event = json.load(visitor.open("/gradio_api/call/export", body))["event_id"]
    assert visitor.open(f"/gradio_api/call/export/{event}").read().decode().strip() == reply
