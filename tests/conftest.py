import pytest
from hypothesis import settings

import sat_model
from tests.support.helpers import DOG, write_table_dataset

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def captioner():
    return sat_model.load("soft-0", device="cpu")


@pytest.fixture(scope="session")
def hard():
    return sat_model.load("hard", device="cpu")


@pytest.fixture(scope="session")
def trace(captioner):
    return captioner.caption(DOG)


@pytest.fixture
def encoder_passes(captioner):
    """The size of each batch that reaches the encoder, starting from an empty cache."""
    sizes, network = [], captioner.photos.encoder.network
    captioner.photos.recent.clear()
    with network.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0]))):
        yield sizes


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    return write_table_dataset(tmp_path_factory.mktemp("data") / "squares")


@pytest.fixture(scope="session")
def feature_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("features")


@pytest.fixture(scope="session")
def app():
    """The real app, started as a user starts it."""
    from tests.support.harness import running_app  # It needs Playwright, and the CUDA tests run without.

    with running_app("--device", "cpu") as server:
        yield server


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests run in one process. So do all those of the live site, which takes a minute to export."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("live" if item.path.parent.name == "live" else item.path.stem))
