"""Training's fused path must equal `Decoder.step`, in values and in gradients."""

from types import SimpleNamespace

import pytest
import torch

from sat_model.model import Decoder
from sat_model.speed.unroll import Glimpses, unroll
from sat_model.training.batches import epoch_order, pack
from sat_model.training.plain import choose_unroll, unroll_by_steps
from sat_model.training.team import Team
from sat_model.training.trainer import Trainer, new_decoder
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


def updated_under_autocast(path, **options):
    recipe = small_recipe(**options)
    trainer = Trainer(new_decoder(recipe, 7, 5), recipe, 1, Team(CPU), path)
    trainer.mixed_precision = True
    trainer.update(SimpleNamespace(load=lambda photos: torch.randn(len(photos), 9, 5)), list(enumerate(CAPTIONS)))
    return trainer.decoder


@pytest.mark.parametrize("path", [unroll, unroll_by_steps])
def test_under_autocast_hard_training_gives_every_weight_a_gradient(path):
    caching = []

    def watched(*inputs):
        caching.append(torch.is_autocast_cache_enabled())
        return path(*inputs)

    decoder = updated_under_autocast(watched, attention="hard")
    assert [name for name, weight in decoder.named_parameters() if weight.grad is None or not weight.grad.any()] == []
    assert caching == [False, False]  # Only some versions of torch lose the gradients with it on.


def test_under_autocast_the_plain_recurrence_stays_in_full_precision(monkeypatch):
    steps, step = [], Decoder.step
    monkeypatch.setattr(Decoder, "step", lambda *given, **more: steps.append(step(*given, **more)) or steps[-1])
    updated_under_autocast(unroll_by_steps, score="dot")
    assert {value.dtype for step in steps for value in (step.e, step.z, *step.gates, *step.state)} == {torch.float32}


def test_an_edit_that_cannot_run_in_float64_trains_through_the_plain_code(monkeypatch):
    monkeypatch.setattr(Decoder, "f_att", lambda self, keys, h: torch.zeros(*h.shape[:2], keys.shape[1]))
    assert choose_unroll(new_decoder(small_recipe(), 7, 5), True, print) is unroll_by_steps


def test_packing_keeps_every_caption_with_its_photo():
    batch = pack(CAPTIONS, CPU)
    rows = zip(batch.photo.tolist(), batch.pad(batch.target), batch.mask, strict=True)
    expected = [(photo, caption) for photo, captions in enumerate(CAPTIONS) for caption in captions]
    assert sorted((photo, words[mask].tolist()) for photo, words, mask in rows) == sorted(expected)


def test_a_photo_with_one_caption_comes_up_twice_beside_richer_ones():
    assert sorted(epoch_order([5, 1, 2], 0, 0)) == [0, 1, 1, 2]
    assert sorted(epoch_order([1, 1], 0, 0)) == [0, 1]
