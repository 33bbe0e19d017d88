"""A stand-in for a static host, and a way to question a live site's worker."""

import base64
import gzip
import json
import mimetypes
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from .harness import ROOT

RUNTIME = ROOT / "node_modules" / "onnxruntime-web"
SUB_PATH = "/courses/attention/"
_CONNECT = """([models, threads]) => {
  const site = JSON.parse(document.getElementById("sat-data").text).live;
  site.models = site.models.filter(({ info }) => models?.includes(info.name) ?? true);
  const worker = new Worker(site.worker, { type: "module" });
  worker.postMessage({ site, threads, root: new URL(".", location.href).href });
  window.ask = (question, values) => new Promise((resolve) => {
    const start = performance.now();
    worker.onmessage = ({ data }) => "status" in data || resolve({ ...data, took: performance.now() - start });
    worker.postMessage({ id: 1, question, values });
  });
}"""
# As text, because Playwright passes large values slowly.
_ASK = """async (text) => {
  const [question, values] = JSON.parse(text);
  if (question === "upload") values.file = new File([await (await fetch(values.url)).blob()], values.name);
  return JSON.stringify(await ask(question, values));
}"""


@dataclass
class Host:
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    compress: bool = False  # pages and scripts, as GitHub Pages does
    alter: Callable[[str, bytes], bytes | None] = lambda path, content: content  # None answers 503
    sent: list[tuple[str, int]] = field(default_factory=list)  # each request's path, and the bytes of its answer
    on_post: Callable[[bytes], object] = print


@contextmanager
def static_host(folder: Path) -> Iterator[Host]:
    """Serves `folder` under a sub-path, and nothing outside it."""
    host = Host()
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            path = self.path.removeprefix(SUB_PATH) or "index.html"
            content = host.alter(path, files[path].read_bytes()) if path in files else None
            headers = {**host.headers, "Content-Type": mimetypes.guess_type(path)[0] or "application/octet-stream"}
            if content and host.compress and path.endswith((".html", ".js")):
                content, headers["Content-Encoding"] = gzip.compress(content, 6), "gzip"
            host.sent.append((path, len(content or b"")))
            self.answer(404 if path not in files else 503 if content is None else 200, headers, content or b"")

        def do_POST(self) -> None:
            host.on_post(self.rfile.read(int(self.headers["Content-Length"])))
            self.answer(200, {}, b"")

        def answer(self, status: int, headers: Mapping[str, str], content: bytes) -> None:
            self.send_response(status)
            for name, value in {**headers, "Content-Length": str(len(content))}.items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):  # The page was closed.
                self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        host.url = f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        try:
            yield host
        finally:
            server.shutdown()


class WorkerRefusal(Exception):
    pass


class SiteWorker:
    """A worker of its own in `page`, which has a live site open. `seconds` is the time that its answers have taken."""

    def __init__(self, page: Page, models: list[str] | None = None, threads: int = 1) -> None:
        self.page, self.seconds = page, 0.0
        page.evaluate(_CONNECT, [models, threads])

    def ask(self, question: str, **values: object) -> Any:
        reply = json.loads(self.page.evaluate(_ASK, json.dumps([question, values])))
        self.seconds += reply["took"] / 1000
        if "error" in reply:
            raise (WorkerRefusal if reply.get("kind") == "refusal" else RuntimeError)(reply["error"])
        return reply["answer"]

    def upload(self, name: str, content: bytes) -> dict[str, Any]:
        return self.ask("upload", name=name, url=f"data:;base64,{base64.b64encode(content).decode()}")
