"""The live site's main path in Firefox and in WebKit. The page works itself, so neither needs a driver."""

import json
import os
import queue
import signal
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from sat_model.trace import jpeg_url
from tests.support.harness import PATIENCE_SECONDS
from tests.support.helpers import CAT

from ..test_other_engines import firefox, webkit
from .conftest import stored_sideways

MAIN_PATH = Path(__file__).with_name("main_path.js").read_text(encoding="utf-8")


@pytest.mark.parametrize("engine", [firefox, webkit])
def test_a_photo_is_captioned_and_a_sentence_followed(engine, host, isolation, tmp_path):
    photo = stored_sideways(Image.open(CAT).resize((640, 480)))
    script = f"<script>window.photoUrl = {json.dumps(jpeg_url(photo))};{MAIN_PATH}</script><body".encode()
    host.alter = lambda path, content: content.replace(b"<body", script, 1) if path == "index.html" else content
    reports = queue.Queue()
    host.on_post, host.headers = reports.put, isolation
    settings = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen([*engine(tmp_path), host.url], env=os.environ | settings, start_new_session=True) as browser:
        try:
            seen = json.loads(reports.get(timeout=PATIENCE_SECONDS))
        finally:
            os.killpg(browser.pid, signal.SIGTERM)
    assert (seen.get("failure"), seen["errors"]) == (None, [])
    assert "cat" in seen["caption"]
    assert seen["isUpright"]
    assert seen["followed"][:3] == ["a", "purple", "teapot"]
