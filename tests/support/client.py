"""A light client for the app. Sixty copies of gradio_client would take the cores that are being measured."""

import json
import socket
import uuid
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import httpx

from .harness import PATIENCE_SECONDS

_OPENER = build_opener(ProxyHandler({}))
FORM = "multipart/form-data; boundary=3f1c9a7e5b2d"
FORM_END = b"\r\n--3f1c9a7e5b2d--\r\n"


def form_part(file: bool = True) -> bytes:
    """What comes before a file's or a field's bytes in a form."""
    name = 'name="files"; filename="photo"' if file else 'name="notes"'
    return f"\r\n--3f1c9a7e5b2d\r\nContent-Disposition: form-data; {name}\r\n\r\n".encode()


def post(url: str, pieces: bytes | Iterable[bytes], kind: str = FORM) -> tuple[int, str]:
    """The status and the text of the reply. Pieces are streamed with no length given, as a browser may send them."""
    reply = httpx.post(url, content=pieces, headers={"Content-Type": kind}, timeout=PATIENCE_SECONDS, trust_env=False)
    return reply.status_code, reply.text


class Visitor:
    """A program, or with `tab` a page. `address` is what a proxy in front of the server would report."""

    def __init__(self, url: str, tab: str = "", address: str = "") -> None:
        self.url = url
        self.headers = {name: value for name, value in (("X-Sat-Tab", tab), ("X-Forwarded-For", address)) if value}
        self.routes = {entry["api_name"]: entry["id"] for entry in json.load(self.open("/config"))["dependencies"]}

    def open(self, path: str, body: bytes | None = None, kind: str = "application/json") -> Any:
        request = Request(self.url + path, body, {"Content-Type": kind, **self.headers})
        return _OPENER.open(request, timeout=PATIENCE_SECONDS)

    def upload(self, photo: bytes) -> str:
        return json.load(self.open("/gradio_api/upload", form_part() + photo + FORM_END, FORM))[0]

    def send_and_stall(self, request_line: str, headers: str = "", body: bytes = b"") -> socket.socket:
        """A connection that sends this much, and then neither sends nor reads."""
        address, connection = urlsplit(self.url), socket.socket()
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.settimeout(PATIENCE_SECONDS)
        connection.connect((address.hostname, address.port))
        connection.sendall(f"{request_line} HTTP/1.1\r\nHost: {address.netloc}\r\n{headers}\r\n".encode() + body)
        return connection

    def start_upload(self, sent: int) -> socket.socket:
        """Half of an upload."""
        headers = f"Content-Type: {FORM}\r\nContent-Length: {2 * sent}\r\n"
        return self.send_and_stall("POST /gradio_api/upload", headers, form_part() + bytes(sent))

    def join(self, route: str, *data: Any) -> str:
        session = uuid.uuid4().hex
        body = {"data": data, "fn_index": self.routes[route], "session_hash": session}
        self.open("/gradio_api/queue/join", json.dumps(body).encode()).close()
        return session

    def events(self, session: str) -> Iterator[dict[str, Any]]:
        with self.open(f"/gradio_api/queue/data?session_hash={session}") as stream:
            yield from (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))

    def result(self, session: str) -> Any:
        (outcome,) = [event for event in self.events(session) if event["msg"] == "process_completed"]
        if not outcome["success"]:
            raise RuntimeError(outcome["output"]["error"])
        return outcome["output"]["data"][0]

    def ask(self, route: str, **question: Any) -> Any:
        """One of the page's questions."""
        return json.loads(self.result(self.join(route, json.dumps(question, separators=(",", ":")))))

    def caption(self, photo: bytes) -> dict[str, Any]:
        file = {"path": self.upload(photo), "meta": {"_type": "gradio.FileData"}}
        return self.result(self.join("caption", file, None, 3, None, None))

    def scene(self, photo: bytes) -> dict[str, Any]:
        """Every model's traces of an upload."""
        return self.ask("scene", source={"upload": self.upload(photo)})
