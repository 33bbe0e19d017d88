"""Bounds on the memory that waiting questions and unread answers take.

Gradio limits only how many there are, and has no public view of them. This is the one file that looks inside its
queue. Everything here runs on the server's event loop.
"""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import anyio
from starlette.requests import Request
from starlette.types import Message, Send

SMALL_REQUEST_BYTES = 192 * 2**10  # Captions, camera frames and the Lab's questions are all smaller.
MAX_WAITING_BYTES = 40 * 2**20
MAX_UNREAD_BYTES = 24 * 2**20
MAX_SENDING_BYTES = 16 * 2**20  # Gradio holds about three copies of each answer until it is sent.
MAX_SESSIONS = 2000  # far more than can wait in the queue
CHECK_SECONDS = 0.25
_PIECE_BYTES = 64 * 2**10
_SIZE = "sat.request_bytes"  # kept in a request's scope, which Gradio holds for as long as the question waits


class LargeRequests:
    """Large requests share one allowance, from their first byte until they are answered. Small ones always pass."""

    def __init__(self) -> None:
        self._arriving: dict[int, Request] = {}

    @contextmanager
    def arriving(self, request: Request) -> Iterator[Callable[[int], bool]]:
        """Gives a function that says whether the request may grow to a size."""

        def make_room(size: int) -> bool:
            if size <= SMALL_REQUEST_BYTES:
                return True
            request.scope[_SIZE] = size
            queued = [event.request for event in _queue(request.app).event_ids_to_events.values()]
            return sum(other.scope.get(_SIZE, 0) for other in (*self._arriving.values(), *queued)) <= MAX_WAITING_BYTES

        self._arriving[id(request)] = request
        try:
            yield make_room
        finally:
            del self._arriving[id(request)]


class Deliveries:
    """Answers on their way out. When too many bytes wait for their readers, the slowest reader is cut off."""

    def __init__(self) -> None:
        self._sending: dict[anyio.CancelScope, int] = {}

    def watched(self, send: Send) -> Send:
        cut_off = False

        async def send_in_pieces(message: Message) -> None:
            nonlocal cut_off
            body = message.get("body", b"")
            if cut_off:
                return
            if len(body) <= _PIECE_BYTES:
                await send(message)
                return
            # Sent whole, it would sit in the connection's buffer, where it cannot be taken back.
            with self._delivery(len(body)) as delivery:
                for start in range(0, len(body), _PIECE_BYTES):
                    more = start + _PIECE_BYTES < len(body) or message.get("more_body", False)
                    await send({**message, "body": body[start : start + _PIECE_BYTES], "more_body": more})
            cut_off = delivery.cancelled_caught

        return send_in_pieces

    @contextmanager
    def _delivery(self, size: int) -> Iterator[anyio.CancelScope]:
        while self._sending and sum(self._sending.values()) + size > MAX_SENDING_BYTES:
            oldest = next(iter(self._sending))
            del self._sending[oldest]
            oldest.cancel()
        with anyio.CancelScope() as delivery:
            self._sending[delivery] = size
            try:
                yield delivery
            finally:
                self._sending.pop(delivery, None)


class _Sessions(OrderedDict[str, Any]):
    """Each question's messages. Gradio's own list forgets the oldest even while it waits, so that a class's camera
    frames could push out an upload."""

    def __init__(self, queue: Any) -> None:
        super().__init__()
        self._queue = queue

    def __setitem__(self, session: str, messages: Any) -> None:
        if len(self) >= MAX_SESSIONS:
            waiting = {event.session_hash for event in self._queue.event_ids_to_events.values()}
            if (oldest := next((other for other in self if other not in waiting), None)) is not None:
                del self[oldest]
                self._queue.pending_event_ids_session.pop(oldest, None)
        super().__setitem__(session, messages)


@asynccontextmanager
async def dropping_unread_answers(app: Any) -> AsyncIterator[None]:
    """A lifespan for Gradio's app."""

    async def keep_dropping() -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            _drop_unread_answers(_queue(app))

    _queue(app).pending_messages_per_session = _Sessions(_queue(app))
    task = asyncio.create_task(keep_dropping())
    try:
        yield
    finally:
        task.cancel()


def _drop_unread_answers(queue: Any) -> None:
    """Of the answers that nobody has come for, the largest go first, and then the oldest."""
    sessions = reversed(queue.pending_messages_per_session.values())
    answers = [message for messages in sessions for message in messages._queue if _answer_size(message)]
    total = 0
    for answer in sorted(answers, key=_answer_size):
        total += _answer_size(answer)
        if total > MAX_UNREAD_BYTES:
            answer.success, answer.output = False, {"error": "The answer was not collected in time. Try again."}


def _answer_size(message: Any) -> int:
    (answer,) = getattr(message, "output", {}).get("data") or [""]
    if isinstance(answer, dict):  # /caption's trace, whose maps are nearly all of it: Python floats in lists
        return 32 * sum(len(row) for grid in answer["alpha"] for row in grid)
    return len(answer)


def _queue(app: Any) -> Any:
    return app.get_blocks()._queue
