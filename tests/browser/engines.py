"""Firefox, and WebKit, which iPhones use. A script works the page from inside it, so neither needs a driver."""

import json
import os
import queue
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from tests.support.harness import PATIENCE_SECONDS

TOURS = Path(__file__).with_name("tours.js").read_text(encoding="utf-8")


def firefox(home):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    return [program, "--headless", "--no-remote", "--profile", home]


def webkit(home):
    programs = sorted(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
    if not programs or not shutil.which("xvfb-run"):
        pytest.skip("webkit2gtk-driver and xvfb are not installed")
    return ["xvfb-run", "--auto-servernum", programs[-1]]


def seen_in(engine, host, home, tour):
    """What `tour`, a call of a function in tours.js, saw on the site that `host` serves."""
    script, reports = f"<script>{TOURS}\nreport({tour});</script><body".encode(), queue.Queue()
    host.alter = lambda path, content: content.replace(b"<body", script, 1) if path == "index.html" else content
    host.on_post = reports.put
    settings = {"HOME": str(home), "TMPDIR": str(home), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen([*engine(home), host.url], env=os.environ | settings, start_new_session=True) as browser:
        try:
            seen = json.loads(reports.get(timeout=PATIENCE_SECONDS))
        finally:
            os.killpg(browser.pid, signal.SIGTERM)
    assert (seen.get("failure"), seen["errors"]) == (None, [])
    return seen
