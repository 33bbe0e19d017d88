import pytest

from sat_model.training import loop


@pytest.fixture
def said():
    """What the runs of `train` reported."""
    return []


@pytest.fixture
def train(squares, feature_cache, tmp_path, said):
    def run(name, recipe, *data, **more):
        machine = {"cache": feature_cache, "device": "cpu", "report": said.append}
        return loop.train(data or [squares], tmp_path / name, recipe, **machine, **more)

    return run
