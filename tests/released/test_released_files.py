"""Files that the releases wrote still open, steer and resume, although the shipped models have been replaced.

Those beside this file are from commit 72f6a44, those in second/ from c133684, and those in third/ from 451b730.
"""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import sat_model
from sat_model import CaptionTrace, CheckpointError
from sat_model.catalog import locate, read_header
from sat_model.data.datasets import load_datasets
from sat_model.data.trained_on import BITS, found_in
from sat_model.photos import open_photo
from sat_model.storage.checkpoint import write_tensors
from sat_model.storage.migrations import OPTIONS_BEFORE_THEY_EXISTED, datasets_as_first_read
from sat_model.training import loop
from sat_model.training.recipe import Recipe
from tests.support.helpers import DOG, stop_at

FIRST = Path(__file__).parent
SIZES = {"embedding_width": 4, "lstm_units": 3, "attention_width": 2}
TINY = {**SIZES, "lam": 1.0, "batch_photos": 2, "epochs": 3, "min_count": 1}


@dataclass
class Release:
    files: Path
    captions: Path
    soft_0: tuple[int, int]  # the words of a run begun from it, and the width of its features
    learning_rate: float = 2e-3  # of that run


RELEASES = {
    "72f6a44": Release(FIRST, FIRST / "squares" / "captions.csv", (3141, 384)),
    "c133684": Release(FIRST / "second", FIRST / "second" / "captions.csv", (3941, 448)),
    "451b730": Release(FIRST / "third", FIRST / "second" / "captions.csv", (4179, 448), 5e-4),
}


@pytest.fixture(params=RELEASES)
def release(request):
    return RELEASES[request.param]


@pytest.fixture
def data(release, tmp_path):
    """Names decide the split. Under these, the released rule gives the split that the runs had, and today's another."""
    (table := tmp_path / "data" / "captions.csv").parent.mkdir()
    table.write_bytes(release.captions.read_bytes().replace(b".jpg", b"-47132.jpg"))
    for photo in (FIRST / "squares" / "images").iterdir():
        shutil.copy(photo, table.with_name(f"{photo.stem}-47132.jpg"))
    assert load_datasets([table])[0].splits != datasets_as_first_read([table])[0].splits
    return table


@pytest.fixture
def train(data, feature_cache, tmp_path):
    def run(options, **more):
        return loop.train([data], tmp_path / "run", options, cache=feature_cache, device="cpu", **more)

    return run


def stored_trace(path):
    return CaptionTrace.from_json(path.read_bytes())


def test_a_checkpoint_gives_the_maps_that_it_gave_and_steers(release):
    stored, photo = stored_trace(release.files / "finished-trace.json"), FIRST / "squares" / "images" / "0.jpg"
    model = sat_model.load(release.files / "finished.safetensors", device="cpu")
    now = model.follow(photo, stored.text)
    np.testing.assert_allclose(now.alpha, stored.alpha, rtol=5e-3)
    np.testing.assert_allclose(now.log_prob, stored.log_prob, atol=1e-3)
    assert not model.info.edited
    assert model.steer(photo, stored, 1, np.eye(14, dtype=bool)).alpha[1].trace() == pytest.approx(1)


def test_a_trace_of_an_old_soft_0_is_followed_with_todays_weights(release, tmp_path):
    model = sat_model.load(shutil.copy(locate("soft-1"), tmp_path / "soft-0.safetensors"), device="cpu")
    old = stored_trace(release.files / "soft-0-trace.json")
    today = model.follow(DOG, old.text)
    with pytest.warns(UserWarning, match="today's weights") as warned:
        steered = model.steer(DOG, old, 3, np.eye(14, dtype=bool))
        np.testing.assert_allclose(model.open_step(DOG, old, 3).alpha, today.alpha[3], atol=1e-5)
        np.testing.assert_allclose(model.what_if(DOG, old, 3).alpha, today.alpha[3], atol=1e-5)
    assert (len(warned), steered.words[:3], steered.model) == (3, old.words[:3], model.info)


def test_an_interrupted_run_ends_where_it_would_have_even_if_interrupted_again(release, train, tmp_path, monkeypatch):
    shutil.copytree(release.files / "run", tmp_path / "run")
    with pytest.raises(CheckpointError, match="score was additive"):
        train(TINY | {"score": "dot"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_at(5, patch)
        train(TINY)
    resumed, whole = train(TINY), release.files / "finished.safetensors"
    torch.testing.assert_close(load_file(resumed), load_file(whole), atol=1e-3, rtol=1e-3)
    for key in ("recipe", "vocabulary"):
        assert read_header(resumed)[key] == read_header(whole)[key]


@pytest.mark.parametrize("release", [RELEASES["c133684"]])
def test_a_run_whose_captions_are_now_read_otherwise_resumes_when_told_to(release, train, data, tmp_path):
    shutil.copytree(release.files / "run", tmp_path / "run")
    data.write_text(data.read_text(encoding="utf-8").replace("on a boy's", "on a"), encoding="utf-8")
    with pytest.raises(CheckpointError, match="other photos or captions.*--force"):
        train(TINY)
    assert len(read_header(train(TINY, force=True))["training"]["curve"]) == 3


def test_a_run_begun_from_an_old_soft_0_resumes_in_its_own_words_and_sizes(release, train, tmp_path):
    """It was stopped in its first epoch. Its 50 MB of tensors are not kept: their shapes and its header are."""
    stored = json.loads((release.files / "run-from-soft-0.json").read_bytes())
    tensors = {name: torch.full(shape, 0.01) for name, shape in stored["shapes"].items()}
    write_tensors(tmp_path / "run" / loop.STATE_FILE, tensors, stored["header"])
    messages = []
    header = read_header(
        train({"batch_photos": 2, "epochs": 1, "rehearse": 0}, start_from="soft-0", report=messages.append)
    )
    assert "Resuming at step 1 of 2." in messages
    assert (len(header["vocabulary"]), header["config"]["feature_width"]) == release.soft_0
    assert header["training"]["started_from"]["weights"] in json.dumps(stored["header"])
    assert (header["recipe"]["learning_rate"], header["recipe"]["rehearse"]) == (release.learning_rate, 0)


def test_a_record_of_digests_still_knows_its_photos():
    record, photos = read_header(FIRST / "third" / "finished.safetensors")["trained_on"], FIRST / "squares" / "images"
    digests = [open_photo(photo).digest for photo in photos.iterdir()]
    assert len(found_in(record, digests, [np.ones(BITS)] * len(digests))) == 3


def test_every_option_since_the_first_release_says_what_it_was_before():
    first = json.loads((FIRST / "run-from-soft-0.json").read_bytes())["header"]["identity"]
    assert vars(Recipe()).keys() - first.keys() == OPTIONS_BEFORE_THEY_EXISTED.keys()
