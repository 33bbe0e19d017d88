"""What we assume of Gradio, Hugging Face, GitHub and Windows, against their own code or a stand-in on loopback."""

import asyncio
import json
import mimetypes
import os
import re
import shlex
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from subprocess import run
from urllib.request import urlopen

import gradio as gr
import pytest
import uvicorn
import yaml

from tests.support.harness import chromium, free_port
from tests.support.helpers import DOG, ROOT
from viz_app.commands import export, preview
from viz_app.server.network import trust_a_spaces_proxy


def test_the_documented_app_starts_with_cached_examples_and_explains_a_refusal(tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/own-maps.md").read_text(encoding="utf-8"), re.DOTALL)
    apps, interface = [], gr.Interface

    def with_examples(*given):
        apps.append(interface(*given, examples=[[DOG, "a brown dog " * 90]], cache_examples=True))
        return apps[0]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    monkeypatch.setattr(gr, "Interface", with_examples)
    documented = next(block for block in blocks if "AttentionViewer" in block)
    options = f"server_port={free_port()}, allowed_paths=[{str(DOG)!r}], prevent_thread_lock=True, "
    exec(documented.replace(".launch(", f".launch({options}"), {})
    try:
        (cached,) = apps[0].examples_handler.load_from_cache(0)
        assert len(cached) > 131_072 and len(json.loads(cached)["scene"]["own"][0]["words"]) == 270
        with chromium() as browser:
            page, url = browser.new_page(), apps[0].local_url
            page.route(lambda other: not other.startswith(url), lambda route: route.abort())  # the theme's fonts
            page.goto(url)
            page.locator("button[data-step]").first.wait_for()  # Gradio opens on the cached example.
            page.get_by_role("textbox", name="sentence").fill("")
            page.get_by_role("button", name="Submit").click()
            page.get_by_text("There are 0 words, and a trace holds 1 to 1,000.").wait_for()
    finally:
        apps[0].close(verbose=False)


@pytest.mark.parametrize(("space", "seen"), [({"SPACE_ID": "user/space"}, "192.0.2.7"), ({}, "10.16.3.4")])
def test_only_on_a_space_is_a_visitors_address_the_one_that_its_proxy_adds(monkeypatch, space, seen):
    async def app(scope, *_):
        pass

    monkeypatch.setattr(os, "environ", space.copy())
    trust_a_spaces_proxy()
    config = uvicorn.Config(app, log_config=None)
    config.load()
    scope = {"type": "http", "client": ("10.16.3.4", 1), "headers": [(b"x-forwarded-for", b"192.0.2.99, 192.0.2.7")]}
    asyncio.run(config.loaded_app(scope, None, None))
    assert scope["client"][0] == seen  # 192.0.2.99 is what the visitor claimed.


class FreeAccount(BaseHTTPRequestHandler):
    """The Hub, as far as the start of an upload. It refuses a Gradio Space on CPU hardware, even one that exists."""

    def do_GET(self):
        self.answer(200 if self.server.created else 404, {"id": "USER/space"})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.endswith("/repos/create"):
            wish = json.loads(body)
            free = wish["sdk"] == "static" or wish.get("hardware") == "zero-a10g"
            self.server.created |= free
            self.answer(200 if free else 402, {"url": f"{self.server.url}/spaces/USER/space"})
        else:
            self.server.uploading |= "/preupload/" in self.path
            self.answer(400, {})

    def answer(self, status, document):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())


@pytest.mark.parametrize(("kind", "account"), [("site", "Any free"), ("space", "verified email and is over 30 days")])
def test_the_printed_commands_reach_the_upload_on_a_free_account(tmp_path, capsys, kind, account):
    (folder := tmp_path / "my folder").mkdir()
    (folder / "index.html").write_text("page")
    export.print_how_to_publish(kind, folder)
    advice, _login, *commands = capsys.readouterr().out.splitlines()
    assert account in advice
    with ThreadingHTTPServer(("127.0.0.1", 0), FreeAccount) as hub:
        hub.created, hub.uploading, hub.url = False, False, f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path), "HF_TOKEN": "made-up"}
        settings |= {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}
        for program, *arguments in map(shlex.split, commands):
            result = run([Path(sys.executable).with_name(program), *arguments], env=settings, capture_output=True)
        hub.shutdown()
    assert hub.uploading, result.stderr


def test_a_preview_serves_scripts_as_scripts_whatever_the_system_calls_them(tmp_path, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # as some Windows registries do
    assert mimetypes.guess_type("worker.js")[0] == "text/plain"
    (tmp_path / "worker.js").touch()
    with preview.site_server(tmp_path) as server:
        threading.Thread(target=server.handle_request).start()
        with urlopen(f"http://127.0.0.1:{server.server_port}/worker.js") as reply:
            assert reply.headers["Content-Type"] == "text/javascript"


def test_the_workflows_use_no_node_20_action_and_the_tests_run_as_root_on_debian():
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-pages-artifact": 5, "deploy-pages": 5}
    workflows = {file.stem: file.read_text() for file in (ROOT / ".github/workflows").iterdir()}
    actions = re.findall(r"uses: (?:actions/)?(\S+)@v(\d+)", "".join(workflows.values()))
    assert actions and all(int(major) >= first_on_node_24[name] for name, major in actions)
    job = yaml.safe_load(workflows["tests"])["jobs"]["test"]  # Only there does .ci/run install the browsers.
    assert job["container"]["image"].endswith("-bookworm") and job["steps"][-1]["run"] == ".ci/run"
