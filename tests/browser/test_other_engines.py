"""A short pass in Firefox and in WebKit, which iPhones use. The page works itself, so neither needs a driver."""

import base64
import io
import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.harness import PATIENCE_SECONDS
from viz_app.pages import standalone_page

TOUR = Path(__file__).with_name("other_engines.js").read_text(encoding="utf-8")


def firefox(home):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    return [program, "--headless", "--no-remote", "--profile", home]


def webkit(home):
    programs = sorted(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
    if not programs or not shutil.which("xvfb-run"):
        pytest.skip("webkit2gtk-driver and xvfb are not installed")
    return ["xvfb-run", "--auto-servernum", programs[-1]]


def report_from(command, page, home):
    reports = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HOME": str(home), "TMPDIR": str(home), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        url = f"http://127.0.0.1:{server.server_port}/"
        with subprocess.Popen([*command, url], env=os.environ | settings, start_new_session=True) as browser:
            try:
                return reports.get(timeout=PATIENCE_SECONDS)
            finally:
                os.killpg(browser.pid, signal.SIGTERM)
                server.shutdown()


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_the_page_works_and_draws_what_chromium_draws(engine, site_data, visit, site, tmp_path):
    step = {"title": "A step", "view": "lambda", "question": "Where?", "answer": "There."}
    page = standalone_page({**site_data, "lesson": [step]}).replace("<body", f"<script>{TOUR}</script><body", 1)
    seen = report_from(engine(tmp_path), page, tmp_path)
    assert (seen.get("failure"), seen["errors"]) == (None, [])
    assert seen["views"] == [[name, True, True] for name in ("explore", "soft-hard", "lambda", "scores")]
    assert seen["slides"] == [[1920, 1080]] * 4
    assert (seen["underline"], seen["answer"]) == ("underline wavy", "There.")
    assert "let through" in seen["bubble"]
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(seen["picture"].split(",")[1]))).convert("RGB"))
    assert np.abs(picture - visit(f"{site}#word=2", screen=seen["screen"]).pixels()).mean() < 3
