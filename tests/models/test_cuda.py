"""A real GPU. The encoder's weights are random, so these need no network, and neither Gradio nor Playwright."""

import warnings

import numpy as np
import pytest
import torch

import sat_model
from sat_model.catalog import read_header
from sat_model.training.loop import train
from tests.support.helpers import CAT, DOG, MODELS, small_recipe
from tests.support.random_encoder import write_random_encoder
from viz_app.course import _agree
from viz_app.scenes import compute_scene

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(scope="module")
def encoder_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("encoder")


@pytest.fixture(scope="module")
def load(encoder_dir):
    paths = write_random_encoder(encoder_dir)
    return lambda name, device: sat_model.load(paths[name], device=device, encoder_dir=encoder_dir)


@pytest.mark.parametrize("name", MODELS)
def test_cuda_agrees_with_the_cpu(load, name):
    cpu, cuda = (load(name, device).caption(DOG) for device in ("cpu", "cuda"))
    assert (cpu.words, cpu.model) == (cuda.words, cuda.model)
    np.testing.assert_allclose(cpu.alpha, cuda.alpha, atol=2e-3)


@pytest.mark.parametrize("photo", [DOG, CAT], ids=["dog", "cat"])
def test_tf32_does_not_upset_the_check_of_stored_examples(load, photo):
    assert torch.backends.cudnn.allow_tf32  # torch's default
    cpu, cuda = ([load(name, device) for name in MODELS] for device in ("cpu", "cuda"))
    expected, found = (models[0].encode(photo).features.cpu()[..., :384] for models in (cpu, cuda))
    assert (found - expected).norm() / expected.norm() < 2e-5  # TF32 keeps ten bits, and would give about 3e-4.
    assert _agree(compute_scene(photo, cpu).to_dict(), compute_scene(photo, cuda).to_dict())


def test_following_a_longer_sentence_synchronises_no_more_often(load):
    model, counts = load("soft-0", "cuda"), []
    photo = model.encode(DOG)
    for words in (3, 3, 30):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            torch.cuda.set_sync_debug_mode("warn")
            model.follow(photo, "dog " * words)
            torch.cuda.set_sync_debug_mode("default")
        counts.append(len(caught))
    assert 0 < counts[2] == counts[1]


@pytest.mark.usefixtures("load")
@pytest.mark.parametrize("attention", ["soft", "hard"])
def test_mixed_precision_training_lowers_the_loss(squares, encoder_dir, tmp_path, attention):
    recipe = small_recipe(attention=attention, epochs=30, learning_rate=0.01)
    path = train([squares], tmp_path / "run", recipe, cache=tmp_path, device="cuda", encoder_dir=encoder_dir)
    curve = read_header(path)["training"]["curve"]
    assert curve[-1]["train_loss"] < curve[0]["train_loss"] / 2
