"""Hiding, the beam's other captions, sharpness, and a model without attention."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.catalog import locate
from sat_model.encoders import Encoder
from sat_model.storage.checkpoint import load_checkpoint
from tests.support.helpers import DOG

LEFT = np.tile(np.arange(14) < 7, (14, 1))
PHOTO = np.asarray(Image.open(DOG).resize((196, 196)))  # the encoder's size, so that nothing is resampled


def scribbled_on(photo):
    changed = photo.copy()
    changed[:, : len(photo) // 2] = np.random.default_rng(0).integers(256, size=(len(photo), len(photo) // 2, 3))
    return changed


def test_hiding_nothing_changes_nothing(captioner, trace):
    assert captioner.hide(DOG, LEFT & False).to_dict() == trace.to_dict()


def test_hidden_pixels_cannot_reach_the_caption_though_blocked_ones_do(captioner):
    first, second = (captioner.hide(photo, LEFT) for photo in (PHOTO, scribbled_on(PHOTO)))
    assert first.to_dict() == second.to_dict()
    assert first.alpha[:, LEFT].max() == 0
    steered = [captioner.steer(photo, captioner.caption(photo), 0, ~LEFT) for photo in (PHOTO, scribbled_on(PHOTO))]
    assert np.abs(steered[0].alpha[0] - steered[1].alpha[0]).max() > 1e-3


def test_a_trace_remembers_what_was_hidden(captioner):
    hidden = CaptionTrace.from_json(captioner.hide(PHOTO, LEFT).to_json())
    np.testing.assert_allclose(captioner.open_step(PHOTO, hidden, 2).alpha, hidden.alpha[2], atol=1e-5)
    visible = captioner.photos.encoder.cells_without(captioner.encode(PHOTO).pixels.float(), torch.tensor(LEFT.ravel()))
    decoder = copy.deepcopy(captioner).decoder
    state = decoder.initial_state(decoder.annotate(visible[:, ~LEFT.ravel()]).a)
    query = decoder.W_h(state.h).flatten()
    np.testing.assert_allclose(captioner.open_step(PHOTO, hidden, 0).query, query, atol=1e-4)
    with pytest.raises(SatError, match="not hidden"):
        captioner.steer(PHOTO, hidden, 0, LEFT)


def test_a_convolutional_encoder_has_its_hidden_pixels_filled():
    encoder, photo = Encoder("resnet50", torch.device("cpu")), np.asarray(Image.open(DOG).resize((224, 224)))
    pixels = [encoder.preprocess(Image.fromarray(each)) for each in (photo, scribbled_on(photo))]
    first, second = (encoder.cells_without(each, torch.tensor(LEFT.ravel())) for each in pixels)
    assert torch.equal(first, second)
    assert not torch.equal(first, encoder.cells(pixels[:1]))


@pytest.mark.parametrize("name", ["soft-0", "hard"])
def test_each_of_the_beams_captions_has_its_own_maps_and_its_path_in_the_tree(name):
    model = sat_model.load(name, device="cpu")
    result = model.beam_search(DOG, 4)
    assert result.captions[0].to_dict() == model.caption(DOG, 4).to_dict()
    assert len({trace.text for trace in result.captions}) == 4
    assert [trace.score for trace in result.captions] == sorted((t.score for t in result.captions), reverse=True)
    for number, trace in enumerate(result.captions):
        followed = model.follow(DOG, trace.text)
        np.testing.assert_allclose(trace.alpha, followed.alpha, atol=1e-5)
        np.testing.assert_allclose(trace.log_prob, followed.log_prob, atol=1e-4)
        path = [branch for branch in result.branches if number in branch.captions]
        assert tuple(branch.word for branch in path) == trace.words
        assert [result.branches[branch.parent] for branch in path[1:]] == path[:-1]
        assert path[-1].score == pytest.approx(trace.score, abs=1e-4)
    assert any(not branch.captions for branch in result.branches)


def test_sharpness_runs_from_the_mean_cell_to_a_single_one(captioner, trace):
    flat, doubled, sharpest = (captioner.follow(DOG, trace.text, sharpness=value) for value in (0, 2, 10_000))
    np.testing.assert_allclose(flat.alpha, 1 / 196, rtol=1e-5)
    np.testing.assert_allclose(doubled.alpha[0], trace.alpha[0] ** 2 / np.square(trace.alpha[0]).sum(), atol=1e-5)
    assert np.median(sharpest.alpha.max((1, 2))) > 0.999
    assert np.abs(flat.log_prob - trace.log_prob).max() > 0.01
    stored = CaptionTrace.from_json(captioner.caption(DOG, sharpness=np.float32(3)).to_json())
    np.testing.assert_allclose(captioner.open_step(DOG, stored, 2).alpha, stored.alpha[2], atol=1e-4)
    assert captioner.steer(DOG, stored, 1, LEFT).decoding.sharpness == 3


def test_a_model_without_attention_reads_the_mean_of_the_cells_that_it_is_left(captioner):
    none = sat_model.load("no-attention", device="cpu")
    even, beside = sat_model.compare(DOG, models=[none, captioner], sharpness=2)
    np.testing.assert_allclose(even.alpha, 1 / 196, rtol=1e-5)
    assert (even.decoding.sharpness, even.location, beside.decoding.sharpness) == (1, None, 2)
    for trace, cells in ((even, LEFT | True), (none.steer(DOG, even, 0, LEFT), LEFT), (none.hide(DOG, ~LEFT), LEFT)):
        opened = none.open_step(DOG, trace, 1)
        np.testing.assert_allclose(opened.glimpse, opened.values[cells].mean(0), atol=1e-4)
        np.testing.assert_allclose(none.what_if(DOG, trace, 1).alpha, cells / cells.sum(), rtol=1e-5)
        assert opened.sharpness == 0 and not opened.scores[cells].any()


def test_what_if_gives_the_two_terms_of_a_words_reward(hard):
    trace = hard.caption(DOG, seed=3)
    soft = load_checkpoint(locate("hard"), torch.device("cpu"))
    softly = sat_model.Captioner(replace(soft, info=replace(soft.info, attention="soft")), hard.photos)
    result = hard.what_if(DOG, trace, 2)
    assert result.said_by_cell[trace.location[2]] == pytest.approx(trace.log_prob[2], abs=1e-3)
    assert result.said_soft == pytest.approx(softly.follow(DOG, trace.text).log_prob[2], abs=1e-3)
