"""Training's fused path must equal `Decoder.step`, in values and in gradients."""

from functools import partial

import pytest
import torch

from sat_model.model import State, phi_hard, phi_soft
from sat_model.speed.unroll import Glimpses, unroll
from sat_model.training.batches import epoch_order, pack
from tests.support.helpers import tiny_decoder

CAPTIONS = [[[3, 4, 1], [5, 6, 3, 3, 1]], [[6, 1]], [[4, 4, 5, 1], [3, 1], [5, 5, 5, 5, 5, 6]]]


def by_steps(decoder, features, batch, glimpses):
    states, logits, alphas = {}, [], []
    for word, caption in enumerate(batch.where[0].tolist()):
        annotations = decoder.annotate(features[batch.photo[caption]][None])
        state = states.get(caption) or State(*decoder.initial_state(annotations.a))
        phi = partial(phi_hard, noise=glimpses.noise[word]) if glimpses and glimpses.sampled[word] else phi_soft
        step = decoder.step(annotations, batch.previous[word].view(1, 1), state, phi)
        states[caption] = step.state
        logits.append(step.logits[0, 0])
        alphas.append(step.alpha[0, 0])
    return torch.stack(logits), torch.stack(alphas)


@pytest.mark.parametrize("hard", [False, True])
def test_unroll_equals_step(hard):
    decoder, batch = tiny_decoder(), pack(CAPTIONS, torch.device("cpu"))
    features, words = torch.randn(3, 9, 5, dtype=torch.float64), len(batch.target)
    glimpses = Glimpses(torch.rand(words) < 0.5, torch.empty(words, 9).double().exponential_()) if hard else None
    fused, plain = unroll(decoder, features, batch, glimpses)[:2], by_steps(decoder, features, batch, glimpses)
    torch.testing.assert_close(fused, plain)
    directions, weights = [torch.randn_like(value) for value in plain], list(decoder.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(values, weights, directions) for values in (fused, plain)))


def test_packing_keeps_every_caption_with_its_photo():
    batch = pack(CAPTIONS, torch.device("cpu"))
    rows = zip(batch.photo.tolist(), batch.pad(batch.target), batch.mask, strict=True)
    expected = [(photo, caption) for photo, captions in enumerate(CAPTIONS) for caption in captions]
    assert sorted((photo, words[mask].tolist()) for photo, words, mask in rows) == sorted(expected)


def test_a_photo_with_one_caption_comes_up_twice_beside_richer_ones():
    assert sorted(epoch_order([5, 1, 2], 0, 0)) == [0, 1, 1, 2]
    assert sorted(epoch_order([1, 1], 0, 0)) == [0, 1]
