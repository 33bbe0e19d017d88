import warnings

import numpy as np
import pytest
import torch

import sat_model
from sat_model.catalog import read_header
from sat_model.training.loop import train
from tests.support.helpers import DOG, MODELS, small_recipe

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("name", MODELS)
def test_cuda_agrees_with_the_cpu(name):
    cpu, cuda = (sat_model.load(name, device=device).caption(DOG) for device in ("cpu", "cuda"))
    assert cpu.words == cuda.words
    np.testing.assert_allclose(cpu.alpha, cuda.alpha, atol=2e-3)


def test_following_a_longer_sentence_synchronises_no_more_often():
    model, counts = sat_model.load(device="cuda"), []
    photo = model.encode(DOG)
    for words in (3, 3, 30):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            model.follow(photo, "dog " * words)
            torch.cuda.set_sync_debug_mode("default")
        counts.append(len(caught))
    assert 0 < counts[2] == counts[1]


@pytest.mark.parametrize("attention", ["soft", "hard"])
def test_mixed_precision_training_lowers_the_loss(squares, tmp_path, attention):
    recipe = small_recipe(attention=attention, epochs=10, learning_rate=0.01)
    curve = read_header(train([squares], tmp_path / "run", recipe, cache=tmp_path, device="cuda"))["training"]["curve"]
    assert curve[-1]["train_loss"] < curve[0]["train_loss"] / 2
