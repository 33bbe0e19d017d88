"""Answers on their way out, in Gradio's streams of events."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

import anyio
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Send

from .backlog import TICKET_PREFIX, Backlog

MAX_SENDING_BYTES = 32 * 2**20
_PIECE_BYTES = 64 * 2**10
_TICKET = re.compile(rf'"({TICKET_PREFIX}[0-9a-f]+)"'.encode())


class Deliveries:
    """When too many bytes wait for their readers, the slowest reader is cut off."""

    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._sending: dict[anyio.CancelScope, int] = {}

    async def stream(self, app: ASGIApp, request: Request, send: Send) -> None:
        """Runs one stream. A reader who leaves before its end gives up the session's questions."""
        session = request.query_params.get("session_hash", "")
        ended = cut_off = False

        async def receive() -> Message:
            message = await request.receive()
            if message["type"] == "http.disconnect" and session and not ended:
                self._backlog.abandon(session)
            return message

        async def send_in_pieces(message: Message) -> None:
            nonlocal ended, cut_off
            body = self._with_its_answer(message.get("body", b""))
            if cut_off:
                return
            if len(body) <= _PIECE_BYTES:
                ended = "body" in message and not message.get("more_body")
                await send({**message, "body": body} if body else message)
                return
            # Sent whole, it would sit in the connection's buffer, where it cannot be taken back.
            with self._delivery(len(body)) as delivery:
                for start in range(0, len(body), _PIECE_BYTES):
                    more = start + _PIECE_BYTES < len(body) or message.get("more_body", False)
                    await send({**message, "body": body[start : start + _PIECE_BYTES], "more_body": more})
            cut_off = delivery.cancelled_caught

        self._backlog.readers.append(session)
        try:
            await app(request.scope, receive, send_in_pieces)
        finally:
            self._backlog.readers.remove(session)

    def _with_its_answer(self, event: bytes) -> bytes:
        if not (ticket := _TICKET.search(event)):
            return event
        answer, error = self._backlog.collect(ticket[1].decode())
        if answer:
            return event.replace(ticket[0], answer, 1)
        if event.startswith(b"event:"):  # as /call/ writes them
            return f"event: error\ndata: {json.dumps({'error': error})}\n\n".encode()
        failure = json.loads(event.removeprefix(b"data:")) | {"success": False, "output": {"error": error}}
        return f"data: {json.dumps(failure)}\n\n".encode()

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
