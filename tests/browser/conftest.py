import json
import urllib.request

import pytest

from tests.support.harness import chromium
from viz_app.examples import shipped_examples
from viz_app.pages import course_data, scene_page, standalone_page
from viz_app.scenes import Scene

from .viewer import Viewer


@pytest.fixture(scope="package")
def browser():
    with chromium("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as running:
        yield running


@pytest.fixture(scope="package")
def site_data():
    examples = shipped_examples()
    return course_data([e.card() for e in examples], {e.id: e.stored_scene() for e in examples})


@pytest.fixture(scope="package")
def site(site_data, tmp_path_factory):
    """The address of the one-file site, which opens much faster than the app."""
    file = tmp_path_factory.mktemp("site") / "index.html"
    file.write_text(standalone_page(site_data), encoding="utf-8")
    return file.as_uri()


@pytest.fixture(scope="package")
def bare_page(app):
    """The app's viewer without Gradio's front end round it, which is slow to open."""
    with urllib.request.urlopen(f"{app.url}/config") as response:
        (component,) = (part for part in json.load(response)["components"] if part["type"] == "html")
    return standalone_page(json.loads(component["props"]["value"]))


@pytest.fixture
def visit(browser, request):
    """Opens a page. The test fails if the page logs an error, or runs text as script.

    The app opens as `bare_page`, unless the test asks for `gradio`, or names a viewport and so is about layout.
    """
    opened = []

    def open_page(url, gradio=False, **options):
        page = browser.new_page(**{"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce", **options})
        address = f"{str(url).split('#')[0].rstrip('/')}/"
        is_app = "app" in request.fixturenames and address == f"{request.getfixturevalue('app').url}/"
        if is_app and not gradio and "viewport" not in options:
            body = request.getfixturevalue("bare_page")
            page.route(address, lambda route: route.fulfill(body=body, content_type="text/html"))
        opened.append(Viewer(page, str(url)))
        return opened[-1]

    yield open_page
    for viewer in opened:
        hacked = viewer.page.evaluate("window.hacked")
        viewer.page.close()
        assert viewer.errors == []
        assert hacked is None


@pytest.fixture
def show(visit, tmp_path):
    """Opens a page of some traces, as a notebook or a saved file has it."""

    def open_traces(*traces, link="", **options):
        (tmp_path / "page.html").write_text(scene_page(Scene.of(traces)), encoding="utf-8")
        return visit(f"{(tmp_path / 'page.html').as_uri()}#{link}", **options)

    return open_traces


@pytest.fixture
def viewer(visit, app):
    return visit(f"{app.url}/#example=dog&view=explore&model=soft-0&word=1")
