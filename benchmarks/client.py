"""A light client for the app. Sixty copies of gradio_client would take the cores that are being measured."""

import json
import uuid
from collections.abc import Iterator
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from .harness import PATIENCE_SECONDS

_OPENER = build_opener(ProxyHandler({}))


class Visitor:
    def __init__(self, url: str) -> None:
        self.url = url
        self.routes = {entry["api_name"]: entry["id"] for entry in json.load(self.open("/config"))["dependencies"]}

    def open(self, path: str, body: bytes | None = None, kind: str = "application/json") -> Any:
        return _OPENER.open(Request(self.url + path, body, {"Content-Type": kind}), timeout=PATIENCE_SECONDS)

    def upload(self, photo: bytes) -> str:
        boundary = uuid.uuid4().hex
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="files"; filename="photo"\r\n\r\n'
        body = head.encode() + photo + f"\r\n--{boundary}--\r\n".encode()
        return json.load(self.open("/gradio_api/upload", body, f"multipart/form-data; boundary={boundary}"))[0]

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
        return json.loads(self.result(self.join(route, json.dumps(question))))

    def caption(self, photo: bytes) -> dict[str, Any]:
        file = {"path": self.upload(photo), "meta": {"_type": "gradio.FileData"}}
        return self.result(self.join("caption", file, None, 3, None, None))

    def scene(self, photo: bytes) -> dict[str, Any]:
        """What the page asks for when a photo is dropped on it."""
        return self.ask("scene", source={"upload": self.upload(photo)})
