"""Checks every request before Gradio sees it.

Gradio downloads any URL that is named as a file, relays files and URLs on its file routes, reads forms of any size,
and leaves half an upload on disk. No setting changes that, so the guard refuses those requests, and takes the
uploads itself.
"""

import asyncio
import errno
import json
import re
import sys
from collections.abc import AsyncGenerator, Iterator
from itertools import islice
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sat_model import SatError
from sat_model.photos import MAX_BYTES

from .quotas import STREAM_ROUTE, TAB_HEADER, Busy, Quotas
from .uploads import Uploads

MAX_JSON_BYTES = 8 * 2**20
MAX_FORM_BYTES = 16 * 2**10  # to sign in, or to cancel a question
STALL_SECONDS = 60  # A phone that leaves the network never says that its upload is over.
_FORM_WRAPPING_BYTES = 16 * 2**10
# Parsed, an empty list takes twenty times its text. The largest scene has fewer than half as many as this.
_MAX_BRACKETS = 150_000
_MAX_VALUES = 1000  # outside the question's own text; Gradio visits each while everybody waits

_FILE_ROUTES = re.compile(r"/(file[=/]|proxy=|deep_link)")
_FORM_ROUTES = re.compile(r"/login/?|/gradio_api/reset/?")
_UPLOAD_ROUTE = "/gradio_api/upload"
_CANCEL_ROUTE = "/gradio_api/cancel"
_JOIN_ROUTES = re.compile(r"/gradio_api/(queue/join|call/.+)")


class Refusal(SatError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Guard:
    def __init__(self, app: ASGIApp, uploads: Uploads, quotas: Quotas) -> None:
        self.app, self.uploads, self.quotas = app, uploads, quotas

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, route = Request(scope, receive), _route(scope)
        try:
            if _FILE_ROUTES.search(route):
                raise SatError("This server does not serve files or URLs.")
            await (self._post if request.method == "POST" else self._get)(request, route, send)
        except ClientDisconnect:
            pass
        except SatError as error:
            status = error.status if isinstance(error, Refusal) else 503 if isinstance(error, Busy) else 403
            await JSONResponse({"detail": str(error)}, status)(scope, receive, send)

    async def _get(self, request: Request, route: str, send: Send) -> None:
        if route == STREAM_ROUTE:
            session = request.query_params.get("session_hash", "")
        elif called := self.quotas.with_event_id(route.rpartition("/")[2]):  # curl reads /call/NAME/EVENT_ID
            session = called.pop().session
        else:
            await self.app(request.scope, request.receive, send)
            return
        await _require_login(request)
        await self.quotas.stream(self.app, session, request.scope, request.receive, send)

    async def _post(self, request: Request, route: str, send: Send) -> None:
        if _FORM_ROUTES.fullmatch(route):
            await self._pass_on(request, await _form(request), send)
            return
        await _require_login(request)
        if route == _UPLOAD_ROUTE:
            await JSONResponse([await self._store_upload(request)])(request.scope, request.receive, send)
        elif route == _CANCEL_ROUTE:
            await self._cancel(request, send)
        elif _JOIN_ROUTES.fullmatch(route):
            await self._join(request, send)
        else:
            raise SatError("This server does not use that route.")

    async def _pass_on(self, request: Request, body: bytes, send: Send) -> None:
        """Hands Gradio a request whose body has been read."""
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        await self.app(request.scope, receive, send)

    async def _join(self, request: Request, send: Send) -> None:
        async def note_event_id(message: Message) -> None:
            if (reply := message.get("body", b"")).startswith(b'{"event_id"'):
                counted.event_id = json.loads(reply)["event_id"]
                counted.session = counted.session or counted.event_id
            await send(message)

        await self.quotas.discard_unread(self.app)
        with self.quotas.arrival(_address(request), request) as counted:
            body = bytearray()
            async for chunk in _chunks(request, MAX_JSON_BYTES):
                body += chunk
                self.quotas.resize(counted, len(body))
            values = _parsed(body)
            for value in values:
                if isinstance(value, dict) and "path" in value:
                    self.uploads.find(value["path"])
            counted.session = values[0].get("session_hash")
            request.state.counted = counted
            await self._pass_on(request, bytes(body), note_event_id)

    async def _cancel(self, request: Request, send: Send) -> None:
        cancellation = _parsed(await _form(request))[0]
        for counted in self.quotas.with_event_id(cancellation.get("event_id")):
            counted.cancelled = True
        # Given a real `fn_index`, Gradio also stops the session's other running requests, and never answers them.
        await self._pass_on(request, json.dumps(cancellation | {"fn_index": -1}).encode(), send)

    async def _store_upload(self, request: Request) -> str:
        """Until it is complete, the file has no name on disk, so an upload that is cut off leaves nothing."""
        one_file = Refusal(400, "Upload one file in each request, as a form whose only field is `files`.")
        if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            raise one_file
        chunks = _chunks(request, MAX_BYTES + _FORM_WRAPPING_BYTES)
        sender = _address(request), TAB_HEADER in request.headers  # A program is told apart from a class beside it.
        try:
            form = await MultiPartParser(request.headers, chunks, max_files=1, max_fields=0).parse()
            try:
                if not isinstance(upload := form.get("files"), UploadFile):
                    raise one_file
                return str(await run_in_threadpool(self.uploads.store, upload.file, sender))
            finally:
                await form.close()
        except SatError:
            raise
        except (MultiPartException, ValueError):
            raise one_file from None
        except OSError as error:
            print(f"sat: an upload could not be stored in {self.uploads.folder}: {error.strerror}.", file=sys.stderr)
            cause = "its disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror
            message = f"The server could not store the photo: {cause}. Tell whoever runs it. The examples still work."
            raise Refusal(507, message) from None


async def _require_login(request: Request) -> None:
    if (request.app.auth or request.app.auth_dependency) and await request.app.get_current_user(request) is None:
        raise Refusal(401, "You are not signed in, perhaps because the server restarted. Sign in again.")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _route(scope: Scope) -> str:
    """The path as the router reads it. Under GRADIO_ROOT_PATH, a proxy may or may not have removed the prefix."""
    path, root = scope["path"], scope.get("root_path", "")
    return path.removeprefix(root) if path.startswith(f"{root}/") else path


async def _chunks(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    """The body as it arrives, refused as soon as it is known to pass `limit`."""
    amount = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit // 2**10} KB"
    too_large = Refusal(413, f"The request is larger than {amount}.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    stream, size = request.stream(), 0
    try:
        while chunk := await asyncio.wait_for(anext(stream), STALL_SECONDS):
            size += len(chunk)
            if size > limit:
                raise too_large
            yield chunk
    except asyncio.TimeoutError:
        raise Refusal(408, "The request stopped half way. Check the connection and try again.") from None


async def _form(request: Request) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, MAX_FORM_BYTES)])


def _parsed(body: bytes | bytearray) -> list[Any]:
    """The request's object, and then every value inside it."""
    too_intricate = Refusal(413, "The request holds more lists and values than any question needs.")
    if body.count(b"[") + body.count(b"{") > _MAX_BRACKETS:
        raise too_intricate
    try:
        values = list(islice(_values(json.loads(body)), _MAX_VALUES + 1))
    except (ValueError, RecursionError):
        raise SatError("The request is not valid JSON.") from None
    if len(values) > _MAX_VALUES:
        raise too_intricate
    if not isinstance(values[0], dict):
        raise SatError("The request is not a JSON object.")
    return values


def _values(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
