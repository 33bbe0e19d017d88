import pytest

from tests.support.serving import in_this_process


@pytest.fixture(scope="package")
def running():
    """One server in this process, for the tests that need no options of their own."""
    with in_this_process() as visitor_and_service:
        yield visitor_and_service


@pytest.fixture
def visitor(running):
    return running[0]


@pytest.fixture
def service(running):
    return running[1]
