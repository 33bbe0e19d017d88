import pytest

from benchmarks.harness import chromium

from .viewer import Viewer


@pytest.fixture(scope="package")
def browser():
    with chromium("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream") as running:
        yield running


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
