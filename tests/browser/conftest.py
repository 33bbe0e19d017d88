import pytest

from tests.support.harness import chromium
from viz_app.examples import shipped_examples
from viz_app.pages import course_data, standalone_page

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


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if the page logs an error, or runs text as script."""
    opened = []

    def open_page(url, **options):
        options = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce", **options}
        opened.append(Viewer(browser.new_page(**options), str(url)))
        return opened[-1]

    yield open_page
    for viewer in opened:
        hacked = viewer.page.evaluate("window.hacked")
        viewer.page.close()
        assert viewer.errors == []
        assert hacked is None


@pytest.fixture
def viewer(visit, app):
    return visit(f"{app.url}/#example=dog&view=explore&model=soft-0&word=1")
