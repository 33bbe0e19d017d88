"""Keeps callers from making the server read its own files or fetch a URL.

Gradio downloads any URL that is named as a file before a handler runs, and relays files and URLs on its
file routes. No setting turns that off, so requests are checked before they reach it.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sat_model import SatError

from .uploads import Uploads

MAX_JSON_BYTES = 8 * 2**20
_FILE_ROUTES = re.compile(r"/(file[=/]|proxy=)")
_FORM_ROUTES = re.compile(r"(/gradio_api/upload|/login/?)")
_JSON_ROUTES = re.compile(r"/gradio_api/(queue/join|cancel|reset/?|call/.+)")


class Guard:
    def __init__(self, app: ASGIApp, uploads: Uploads) -> None:
        self.app, self.uploads = app, uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                receive = await self._checked(Request(scope, receive))
            except ClientDisconnect:
                return
            except SatError as error:
                await JSONResponse({"detail": str(error)}, 403)(scope, receive, send)
                return
        await self.app(scope, receive, send)

    async def _checked(self, request: Request) -> Receive:
        """Raises if the request is refused; otherwise returns a channel that still delivers its body."""
        path = request.scope["path"]
        if _FILE_ROUTES.search(path):
            raise SatError("This server does not serve files or URLs.")
        if request.method != "POST" or _FORM_ROUTES.fullmatch(path):
            return request.receive
        if not _JSON_ROUTES.fullmatch(path):
            raise SatError("This server does not use that route.")

        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_JSON_BYTES:
                raise SatError(f"The request is larger than {MAX_JSON_BYTES // 2**20} MB.")
        try:
            files = list(_named_files(json.loads(body)))
        except (ValueError, RecursionError):
            raise SatError("The request is not valid JSON.") from None
        for file in files:
            self.uploads.find(file)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        return replay


def _named_files(value: Any) -> Iterator[object]:
    if isinstance(value, dict):
        if "path" in value:
            yield value["path"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _named_files(item)
