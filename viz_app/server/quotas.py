"""The cap on each visitor: a request counts from its first byte until its answer has been read.

Gradio's `max_size` is one limit for everybody, and counts neither bytes nor unread answers. Everything here runs on
the server's event loop.
"""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlencode

import anyio
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sat_model import SatError


class Cap(NamedTuple):
    requests: int
    megabytes: int


# A visitor is a browser tab, or all the programs at one address. gradio_client sends up to 40 requests at once.
PER_VISITOR = Cap(64, 24)
PER_ADDRESS = Cap(200, 48)  # room for a class, and a bound on a program that poses as many tabs
PER_SERVER = Cap(300, 72)
UNREAD_SECONDS = 60
TAB_HEADER = "X-Sat-Tab"
STREAM_ROUTE = "/gradio_api/queue/data"
_DISCARD_SECONDS = 1


class Busy(SatError):
    def __init__(self) -> None:
        super().__init__("The server is busy. Try again in a minute.")


@dataclass(eq=False)
class OpenRequest:
    address: str
    tab: str
    scope: Scope
    size: int = 0  # of its body, and later of its answer
    session: str = ""
    event_id: str = ""  # once Gradio has queued it
    cancelled: bool = False
    arrived: float = field(default_factory=time.monotonic)


class Quotas:
    def __init__(self) -> None:
        self.open: set[OpenRequest] = set()
        self._streaming: list[str] = []  # the sessions that have a reader

    @contextmanager
    def arrival(self, address: str, request: Request) -> Iterator[OpenRequest]:
        """Counts a request. It stays counted after the block only if it has been given its `event_id`."""
        arriving = OpenRequest(address, request.headers.get(TAB_HEADER, ""), dict(request.scope))
        self.open.add(arriving)
        try:
            self.resize(arriving, 0)
            yield arriving
        finally:
            if not arriving.event_id:
                self.open.discard(arriving)

    def resize(self, request: OpenRequest, size: int) -> None:
        """Raises unless the request may hold `size` bytes."""
        if size > PER_VISITOR.megabytes * 2**20:
            raise SatError(f"The answer is larger than {PER_VISITOR.megabytes} MB, the most that the server sends.")
        if request.cancelled or request not in self.open:
            raise SatError("The request was cancelled.")
        everybody = self.open - {request}
        address = [other for other in everybody if other.address == request.address]
        visitor = [other for other in address if other.tab == request.tab]
        for others, cap in ((visitor, PER_VISITOR), (address, PER_ADDRESS), (everybody, PER_SERVER)):
            if len(others) >= cap.requests or size + sum(other.size for other in others) > cap.megabytes * 2**20:
                raise Busy
        request.size = size

    def with_event_id(self, event_id: object) -> set[OpenRequest]:
        return {request for request in self.open if request.event_id and request.event_id == event_id}

    async def stream(self, app: ASGIApp, session: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Passes a session's events on unchanged, and stops counting each request whose answer has been read."""
        closed_by_gradio = False

        async def send_and_count(message: Message) -> None:
            nonlocal closed_by_gradio
            await send(message)
            if (body := message.get("body", b"")).startswith(b"data:"):
                # The first send only buffers the event. This one waits until a slow reader has taken it.
                await send({"type": "http.response.body", "body": b"", "more_body": True})
                event = json.loads(body.removeprefix(b"data:"))
                closed_by_gradio = event["msg"] == "close_stream"
                if event["msg"] == "process_completed":
                    self.open -= self.with_event_id(event["event_id"])

        self._streaming.append(session)
        try:
            await app(scope, receive, send_and_count)
        finally:
            self._streaming.remove(session)
            if not closed_by_gradio:
                await self._discard(app, session)

    async def discard_unread(self, app: ASGIApp) -> None:
        deadline = time.monotonic() - UNREAD_SECONDS
        sessions = {request.session for request in self.open if request.event_id and request.arrived < deadline}
        await asyncio.gather(*(self._discard(app, session) for session in sessions - set(self._streaming)))

    async def _discard(self, app: ASGIApp, session: str) -> None:
        """Gradio frees a session's requests and answers when its reader hangs up, so this reads and hangs up."""
        if not (requests := {request for request in self.open if request.event_id and request.session == session}):
            return
        self.open -= requests
        query = urlencode({"session_hash": session}).encode()
        reader = {**requests.pop().scope, "method": "GET", "path": STREAM_ROUTE, "query_string": query}
        # Gradio raises if it has freed the session already.
        with anyio.move_on_after(_DISCARD_SECONDS), suppress(RuntimeError):
            await app(reader, asyncio.Queue[Message]().get, asyncio.Queue[Message]().put)
