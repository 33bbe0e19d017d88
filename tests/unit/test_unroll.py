"""Training's fused path must equal `Decoder.step`, in values and in gradients."""

from types import SimpleNamespace

import pytest
import torch
from torch.nn.functional import cross_entropy

from sat_model.model import Decoder
from sat_model.training.batches import epoch_order, pack
from sat_model.training.trainer import Trainer, new_decoder
from sat_model.training.unroll import Glimpses, fused_path_agrees, unroll, unroll_by_steps
from tests.support.helpers import small_recipe, tiny_decoder

CPU = torch.device("cpu")
CAPTIONS = [[[3, 4, 1], [5, 6, 3, 3, 1]], [[6, 1]], [[4, 4, 5, 1], [3, 1], [5, 5, 5, 5, 5, 6]]]


@pytest.mark.parametrize("attention", ["soft", "hard", "none"])
def test_unroll_equals_step(attention):
    decoder, batch = tiny_decoder(), pack(CAPTIONS, CPU)
    features, words = torch.randn(3, 9, 5, dtype=torch.float64), len(batch.target)
    glimpses = Glimpses(torch.rand(words) < 0.5, torch.empty(words, 9).double().exponential_())
    reading = glimpses if attention == "hard" else None, attention != "none"
    fused, plain = (path(decoder, features, batch, *reading)[:2] for path in (unroll, unroll_by_steps))
    torch.testing.assert_close(fused, plain)
    assert bool((fused[1] == 1 / 9).all()) == (attention == "none")
    directions, weights = [torch.randn_like(value) for value in plain], list(decoder.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(values, weights, directions) for values in (fused, plain)))


@pytest.mark.parametrize("attention", ["soft", "hard", "none"])
def test_in_bfloat16_every_weights_gradient_is_near_the_plain_codes(attention):
    recipe, features = small_recipe(attention=attention), torch.randn(3, 9, 5, generator=torch.manual_seed(0))
    photos = SimpleNamespace(load=lambda numbers, dtype: features.to(dtype))
    gradients = []
    for path in ((unroll, torch.bfloat16), (unroll_by_steps, torch.float32)):
        trainer = Trainer(new_decoder(recipe, 7, 5), recipe, 1, *path)
        trainer.decoder.eval()  # The paths draw their dropout in different orders.
        trainer.update(photos, list(enumerate(CAPTIONS)))
        gradients.append([weight.grad for weight in trainer.weights])
    assert not all(map(torch.equal, *gradients))
    for low, full in zip(*gradients, strict=True):
        assert (low - full).norm() <= 0.1 * full.norm()


def test_the_loss_and_its_gradient_are_torchs_cross_entropy_with_label_smoothing():
    recipe, batch, features = small_recipe(label_smoothing=0.2), pack(CAPTIONS, CPU), torch.randn(3, 9, 5)
    trainer = Trainer(tiny_decoder().float(), recipe, 1)
    ours, log_p = trainer.loss(features, batch)
    logits = unroll_by_steps(trainer.decoder, features, batch).logits
    theirs = cross_entropy(logits, batch.target, reduction="sum", label_smoothing=0.2)
    torch.testing.assert_close(-log_p.sum(), cross_entropy(logits, batch.target, reduction="sum"))
    torch.testing.assert_close(ours.sum(), theirs)
    gradients = (torch.autograd.grad(loss, trainer.weights) for loss in (ours.sum(), theirs))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_an_edit_that_cannot_run_in_float64_trains_through_the_plain_code(monkeypatch):
    monkeypatch.setattr(Decoder, "f_att", lambda self, keys, h: torch.zeros(*h.shape[:2], keys.shape[1]))
    assert not fused_path_agrees(new_decoder(small_recipe(), 7, 5))


def test_packing_keeps_every_caption_with_its_photo():
    batch = pack(CAPTIONS, CPU)
    rows = zip(batch.photo.tolist(), batch.pad(batch.target), batch.mask, strict=True)
    expected = [(photo, caption) for photo, captions in enumerate(CAPTIONS) for caption in captions]
    assert sorted((photo, words[mask].tolist()) for photo, words, mask in rows) == sorted(expected)


def test_a_photo_with_one_caption_comes_up_twice_beside_richer_ones():
    assert sorted(epoch_order([5, 1, 2], 0, 0)) == [0, 1, 1, 2]
    assert sorted(epoch_order([1, 1], 0, 0)) == [0, 1]
