import pytest

from tests.support.client import Visitor
from tests.support.serving import launched_apart


@pytest.fixture(scope="package")
def running():
    """One server in this process, for the tests that need no options of their own."""
    with launched_apart() as app:
        yield app


@pytest.fixture
def visitor(running):
    return Visitor(running.url)


@pytest.fixture
def service(running):
    return running.service
