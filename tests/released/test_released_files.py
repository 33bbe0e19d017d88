"""Files that release 1.0 wrote, kept in released/, still open and resume."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import sat_model
from sat_model import CaptionTrace, CheckpointError
from sat_model.catalog import read_header
from sat_model.storage.checkpoint import write_tensors
from sat_model.training import loop
from sat_model.training.recipe import Recipe
from tests.support.helpers import DOG, ROOT, small_recipe, stop_at

FILES = ROOT / "tests" / "released"
SQUARES = FILES / "squares"
TINY = {"embedding_width": 4, "lstm_units": 3, "attention_width": 2, "lam": 1.0, "batch_photos": 2, "epochs": 3}


@pytest.fixture
def train(feature_cache):
    return lambda out, recipe, **more: loop.train([SQUARES], out, recipe, cache=feature_cache, device="cpu", **more)


def test_a_checkpoint_gives_the_maps_that_it_gave_from_the_same_encoder_pass(captioner, encoder_passes):
    stored = CaptionTrace.from_json((FILES / "finished-trace.json").read_bytes())
    models = [FILES / "finished.safetensors", captioner]
    now, _ = sat_model.compare(SQUARES / "images" / "0.jpg", stored.text, models=models, device="cpu")
    np.testing.assert_allclose(now.alpha, stored.alpha, rtol=5e-3)
    np.testing.assert_allclose(now.log_prob, stored.log_prob, atol=1e-3)
    assert encoder_passes == [1]


def test_a_trace_of_the_old_soft_0_is_followed_with_todays_weights(captioner):
    old = CaptionTrace.from_json((FILES / "soft-0-trace.json").read_bytes())
    assert old.model.weights != captioner.info.weights
    today = captioner.follow(DOG, old.text)
    with pytest.warns(UserWarning, match="today's weights") as warned:
        steered = captioner.steer(DOG, old, 3, np.eye(14, dtype=bool))
        np.testing.assert_allclose(captioner.open_step(DOG, old, 3).alpha, today.alpha[3], atol=1e-5)
        np.testing.assert_allclose(captioner.what_if(DOG, old, 3).alpha, today.alpha[3], atol=1e-5)
    assert (len(warned), steered.words[:3], steered.model) == (3, old.words[:3], captioner.info)


def test_an_interrupted_run_ends_where_it_would_have_even_if_interrupted_again(train, tmp_path, monkeypatch):
    run = shutil.copytree(FILES / "run", tmp_path / "run")
    with pytest.raises(CheckpointError, match="score was additive"):
        train(run, small_recipe(**TINY, score="dot"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(5, patch)
        train(run, small_recipe(**TINY))
    resumed, whole = train(run, small_recipe(**TINY)), FILES / "finished.safetensors"
    torch.testing.assert_close(load_file(resumed), load_file(whole), atol=1e-3, rtol=1e-3)
    assert read_header(resumed)["recipe"]["colour"] is False


def test_a_run_begun_from_the_old_soft_0_resumes_in_its_vocabulary(train, tmp_path):
    """It was stopped in its first epoch. Its 49 MB of tensors are not kept: their shapes and its header are."""
    stored = json.loads((FILES / "run-from-soft-0.json").read_bytes())
    tensors = {name: torch.full(shape, 0.01) for name, shape in stored["shapes"].items()}
    write_tensors(tmp_path / "run" / loop.STATE_FILE, tensors, stored["header"])
    messages = []
    header = read_header(
        train(tmp_path / "run", Recipe(batch_photos=2, epochs=1), start_from="soft-0", report=messages.append)
    )
    assert "Resuming at step 1 of 2." in messages
    assert (len(header["vocabulary"]), header["config"]["feature_width"]) == (3141, 384)
    assert header["training"]["started_from"] == stored["header"]["identity"]["starting checkpoint"]


def test_every_option_since_the_release_says_what_it_was_before():
    released = read_header(FILES / "finished.safetensors")["recipe"]
    assert vars(Recipe()).keys() - released.keys() == OPTIONS_BEFORE_THEY_EXISTED.keys()
