"""The packed decoder equals the plain one, and no change to the model is lost on it."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

import sat_model
from sat_model import model, packing
from sat_model.catalog import locate
from sat_model.encoders import Encoder
from sat_model.encoders.cache import CachingEncoder
from sat_model.storage.checkpoint import load_checkpoint
from tests.support.helpers import DOG

CPU = torch.device("cpu")


def twins(captioner, name="soft-0", **config):
    """A private copy of a model on the fast path, and one with the same decoder on the plain path."""
    checkpoint = load_checkpoint(locate(name), CPU)
    checkpoint.decoder.config = replace(checkpoint.decoder.config, **config)
    return [sat_model.Captioner(checkpoint, captioner.photos, fast) for fast in (True, False)]


def assert_same(first, second):
    assert (first.words, first.model, first.decoding) == (second.words, second.model, second.decoding)
    assert np.array_equal(first.location, second.location)
    for name in ("alpha", "beta", "log_prob"):
        np.testing.assert_allclose(getattr(first, name), getattr(second, name), atol=1e-4)


@pytest.mark.parametrize(("name", "score"), [("soft-0", "additive"), ("hard", "additive"), ("soft-0", "dot")])
def test_the_fast_path_is_used_and_gives_what_step_gives(captioner, name, score):
    fast, plain = twins(captioner, name, score=score)
    assert (fast.packed, plain.packed) == (packing.can_pack(CPU), False)
    assert_same(fast.caption(DOG, seed=1), plain.caption(DOG, seed=1))


def test_a_device_that_cannot_pack_gives_the_same_maps(captioner, monkeypatch):
    """So the stored examples hold on a GPU and on Arm."""
    monkeypatch.setattr(packing, "can_pack", lambda _: False)
    photos = CachingEncoder(Encoder("dinov2-small", CPU, fast=True))
    kinds = set(map(type, photos.encoder.network.modules()))
    assert not kinds & {packing.PackedLinear, torch.nn.Conv2d}  # cuDNN would round a convolution to TF32.
    there = sat_model.Captioner(load_checkpoint(locate("soft-0"), CPU), photos, fast=False)
    assert_same(there.caption(DOG), captioner.caption(DOG))


def halve_scores(decoder, keys, h, f_att=model.Decoder.f_att):
    return f_att(decoder, keys, h) / 2


DECODER_EDITS = {
    "weights": lambda decoder: (decoder.T_z.weight.zero_(), decoder.E.mul_(1.001)),
    "weights, behind autograd's back": lambda decoder: decoder.L_z.weight.data.zero_(),
    "two words swapped": lambda decoder: decoder.E.index_copy_(0, torch.tensor([3, 900]), decoder.E[[900, 3]]),
    "instance": lambda decoder: setattr(decoder, "f_att", lambda keys, h: halve_scores(decoder, keys, h)),
    "hook": lambda decoder: decoder.W_h.register_forward_hook(lambda _, __, query: -query),
}
CODE_EDITS = {
    "a method": (model.Decoder, "f_att", halve_scores),
    "a constant": (model, "EMBEDDING_GAIN", 2.0),
    "the output layer": (model.Decoder, "L_o", lambda self, x: x @ self.E.T),
    "a layer's weight is read": (model.Decoder, "mix", lambda self, Ey, h, z: self.L_y(Ey) + h @ self.L_h.weight.T),
}


@pytest.mark.parametrize("edit", [*DECODER_EDITS, *CODE_EDITS])
def test_an_edit_after_loading_reaches_the_captions_and_marks_them(captioner, edit, monkeypatch):
    fast, plain = twins(captioner)
    before = fast.follow(DOG, "a dog runs")
    if edit in CODE_EDITS:
        monkeypatch.setattr(*CODE_EDITS[edit])
    else:
        DECODER_EDITS[edit](fast.decoder)
    after = fast.follow(DOG, "a dog runs")
    assert_same(after, replace(plain.follow(DOG, "a dog runs"), model=after.model))
    assert np.abs(after.log_prob - before.log_prob).max() > 1e-3
    assert (before.model.edited, after.model.edited, fast.info.edited) == (False, True, True)
    assert sat_model.CaptionTrace.from_json(sat_model.compare(DOG, models=fast)[0].to_json()).model.edited


@pytest.mark.parametrize("edit", CODE_EDITS)
def test_an_edit_before_loading_is_not_lost_by_packing(captioner, edit, monkeypatch):
    monkeypatch.setattr(*CODE_EDITS[edit])
    fast, plain = twins(captioner)
    assert_same(fast.follow(DOG, "a dog runs"), plain.follow(DOG, "a dog runs"))


def test_the_mark_goes_when_the_edit_is_undone_and_a_hook_sees_only_real_steps(captioner):
    fast, seen = twins(captioner)[0], []
    original, fast.decoder = fast.decoder, copy.deepcopy(fast.decoder)
    assert not fast.info.edited
    fast.decoder.v.neg_()
    assert fast.info.edited
    fast.decoder = original
    with original.W_h.register_forward_hook(lambda *_: seen.append(1)):
        assert len(fast.follow(DOG, "a dog").words) == len(seen)
    assert not fast.caption(DOG).model.edited
