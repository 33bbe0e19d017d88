"""Hiding, the beam's other captions, and the encoder's own attention."""

import copy

import numpy as np
import pytest
import torch
from PIL import Image

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.encoders import Encoder
from tests.support.helpers import DOG

LEFT = np.tile(np.arange(14) < 7, (14, 1))
PHOTO = np.asarray(Image.open(DOG).resize((196, 196)))  # the encoder's size, so that nothing is resampled


def scribbled_on(photo):
    changed = photo.copy()
    changed[:, : len(photo) // 2] = np.random.default_rng(0).integers(256, size=(len(photo), len(photo) // 2, 3))
    return changed


def test_hiding_nothing_changes_nothing_and_hiding_everything_is_an_error(captioner, trace):
    assert captioner.hide(DOG, LEFT & False).to_dict() == trace.to_dict()
    for hidden, message in ((LEFT | True, "whole photo is hidden"), (LEFT[:7], "14×14")):
        with pytest.raises(SatError, match=message):
            captioner.hide(DOG, hidden)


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
    state = captioner.decoder.initial_state(captioner.decoder.annotate(visible[:, ~LEFT.ravel()]).a)
    query = captioner.decoder.W_h(state.h).flatten()
    np.testing.assert_allclose(captioner.open_step(PHOTO, hidden, 0).query, query, atol=1e-4)
    with pytest.raises(SatError, match="not hidden"):
        captioner.steer(PHOTO, hidden, 0, LEFT)


def test_a_convolutional_encoder_has_its_hidden_pixels_filled():
    encoder, photo = Encoder("resnet50", torch.device("cpu")), np.asarray(Image.open(DOG).resize((224, 224)))
    pixels = [encoder.preprocess(Image.fromarray(each)) for each in (photo, scribbled_on(photo))]
    first, second = (encoder.cells_without(each, torch.tensor(LEFT.ravel())) for each in pixels)
    assert torch.equal(first, second)
    assert not torch.equal(first, encoder.cells(pixels[:1]))


def test_self_attention_is_the_librarys_own(captioner):
    transformer = copy.deepcopy(captioner.photos.encoder.module.transformer)
    transformer.set_attn_implementation("eager")
    layers = transformer(captioner.encode(DOG).pixels.float()[None].clone(), output_attentions=True).attentions
    expected, found = torch.cat(layers)[:, :, 1 + 33].numpy(), captioner.self_attention(DOG, 33)
    np.testing.assert_allclose(found.weights.reshape(12, 6, 196), expected[..., 1:], atol=1e-4)
    np.testing.assert_allclose(found.class_token, expected[..., 0], atol=1e-4)
    with pytest.raises(SatError, match="The cell"):
        captioner.self_attention(DOG, 196)


@pytest.mark.parametrize("name", ["soft-0", "hard"])
def test_each_of_the_beams_captions_has_its_own_maps_and_its_path_in_the_tree(name):
    model = sat_model.load(name, device="cpu")
    result = model.beam_search(DOG, 4)
    assert result.captions[0].to_dict() == model.caption(DOG, 4).to_dict()
    assert len({trace.text for trace in result.captions}) == 4
    assert [trace.score for trace in result.captions] == sorted((t.score for t in result.captions), reverse=True)
    for number, trace in enumerate(result.captions):
        np.testing.assert_allclose(trace.alpha, model.follow(DOG, trace.text).alpha, atol=1e-4)
        path = [branch for branch in result.branches if number in branch.captions]
        assert tuple(branch.word for branch in path) == trace.words
        assert [result.branches[branch.parent] for branch in path[1:]] == path[:-1]
        assert path[-1].score == pytest.approx(trace.score, abs=1e-4)
    assert any(not branch.captions for branch in result.branches)
