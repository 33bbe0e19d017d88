"""The page behind a real nginx, and across a restart of its server."""

import errno
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.harness import free_port
from tests.support.helpers import CAT
from tests.support.serving import launched_apart, wait_until

from .viewer import Viewer

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path a; uwsgi_temp_path b; scgi_temp_path c;
    ssl_certificate site.crt; ssl_certificate_key site.key;
    server {{
        listen 127.0.0.1:{port} {ssl};
        location {prefix}/ {{
            proxy_pass {target};
            proxy_set_header Host {host};
            proxy_buffering off;
            client_max_body_size 1m;
        }}
    }}
}}
"""
SELF_SIGNED = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout site.key -out site.crt"


@contextmanager
def nginx(folder, target, prefix="", tls=False, host="$http_host"):
    if not (shutil.which("nginx") and shutil.which("openssl")):
        pytest.skip("needs nginx and openssl")
    subprocess.run(SELF_SIGNED.split(), cwd=folder, check=True, capture_output=True)
    port = free_port()
    settings = NGINX.format(port=port, ssl="ssl" * tls, prefix=prefix, target=target, host=host)
    (folder / "nginx.conf").write_text(settings)

    def listening():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(listening)
            yield f"http{'s' * tls}://127.0.0.1:{port}{prefix}/"
        finally:
            process.terminate()


@pytest.fixture
def page(browser):
    """Unlike `visit`, it allows failed requests, which these tests cause."""
    page = browser.new_page(ignore_https_errors=True, reduced_motion="reduce")
    yield page
    page.close()


def stay_within(page, url):
    """A page that is mistaken about its server must not reach whatever else listens on this machine."""
    origin = "/".join(url.split("/")[:3])
    page.route(lambda requested: not requested.startswith(f"{origin}/"), lambda route: route.abort())


@pytest.mark.parametrize(
    ("proxy", "slash"),
    [
        pytest.param({"host": "$host"}, "", id="drops the port"),
        pytest.param({"tls": True}, "", id="ends TLS"),
        pytest.param({"prefix": "/demo"}, "", id="keeps a prefix"),
        pytest.param({"prefix": "/demo", "tls": True, "host": "$host"}, "/", id="removes a prefix, and all the rest"),
    ],
)
def test_a_photo_is_captioned_through_a_proxy(page, tmp_path, monkeypatch, captioner, proxy, slash):
    monkeypatch.setenv("GRADIO_ROOT_PATH", proxy.get("prefix", ""))
    with launched_apart() as app, nginx(tmp_path, app.url + slash, **proxy) as url:
        stay_within(page, url)
        viewer = Viewer(page, f"{url}#example=dog&model=soft-0")
        viewer.upload("cat.jpg", CAT.read_bytes())
        assert viewer.words == captioner.caption(CAT).words
        viewer.upload("large.jpg", bytes(2**21))
        assert "too large for a proxy" in viewer.error


def test_after_a_restart_the_page_asks_for_the_photo_again(page):
    port = free_port()
    with launched_apart(port) as app:
        viewer = Viewer(page, app.url)
        viewer.upload("cat.jpg", CAT.read_bytes())
        viewer.press("Lab")
    viewer.follow("a cat")
    assert "cannot be reached" in viewer.error
    with launched_apart(port):
        viewer.follow("a cat")
        assert "upload it again" in viewer.error


def test_after_a_restart_the_page_asks_to_sign_in_again(page):
    port, auth = free_port(), ("class", "secret")
    with launched_apart(port, auth=auth) as app:
        assert page.request.post(f"{app.url}/login", form={"username": "class", "password": "secret"}).ok
        viewer = Viewer(page, f"{app.url}/#example=dog")
        viewer.press("Lab")
    with launched_apart(port, auth=auth):
        viewer.follow("a cat")
        assert "Sign in again" in viewer.error
        viewer.upload("cat.jpg", CAT.read_bytes())
        assert "Sign in again" in viewer.error


def test_a_full_disk_and_an_answer_that_breaks_off_are_explained(page, monkeypatch):
    def store(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with launched_apart() as app:
        viewer = Viewer(page, app.url)
        with monkeypatch.context() as patch:
            patch.setattr(app.service.uploads, "store", store)
            viewer.upload("cat.jpg", CAT.read_bytes())
        expect(page.get_by_role("alert")).to_contain_text("The server could not store the photo: its disk is full.")
        page.route("**/queue/data*", lambda route: route.fulfill(body='data: {"msg":"process_starts"}\n\ndata: {"ms'))
        viewer.upload("cat.jpg", CAT.read_bytes())
        assert "connection to the server was lost" in viewer.error
