"""Starting the real app and a real browser."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 240


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    port: int
    folder: Path  # its temporary folder, which holds its uploads and its log

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(encoding="utf-8", errors="replace")

    def uploads(self) -> list[Path]:
        return list(self.folder.glob("sat-uploads-*/*/*"))

    def wait_for(self, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in self.log:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server never printed {text!r}:\n{self.log}")
            time.sleep(0.02)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_app(
    *options: str | Path,
    command: Sequence[str | Path] = (sys.executable, "app.py"),
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("wb") as log:
        port = free_port()
        settings = {"GRADIO_SERVER_PORT": str(port), "TMPDIR": folder, "PYTHONUNBUFFERED": "1", **(env or {})}
        process = subprocess.Popen([*command, *options], cwd=cwd, env=os.environ | settings, stdout=log, stderr=log)
        try:
            server = Server(process, port, Path(folder))
            server.wait_for("Running on local URL")
            yield server
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own. The headless shell opens a page four times as fast."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-gpu", "--disable-quic", *flags])
