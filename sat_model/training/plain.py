"""Training through `Decoder.step` itself, and the check that decides whether the fused path may stand in for it."""

import copy
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from ..model import Annotations, Decoder, State, phi_hard, phi_soft
from ..speed.unroll import Glimpses, Unrolled, unroll
from .batches import Batch, pack

Unroll = Callable[[Decoder, Tensor, Batch, Glimpses | None, bool], Unrolled]


def choose_unroll(decoder: Decoder, fast: bool, report: Callable[[str], None]) -> Unroll:
    """The one place where training chooses its path."""
    if not fast:
        return unroll_by_steps
    if fused_path_agrees(decoder):
        return unroll
    report("The fast training path does not compute this model's Decoder.step, so training runs the plain code.")
    return unroll_by_steps


def unroll_by_steps(
    decoder: Decoder, features: Tensor, batch: Batch, glimpses: Glimpses | None = None, attends: bool = True
) -> Unrolled:
    record = []
    # Errors compound through a recurrence, and here the whole step is inside it, so all stays in full precision.
    with torch.autocast(features.device.type, enabled=False):
        photos = decoder.annotate(features)
        annotations = Annotations(*(part[batch.photo] for part in photos))  # Each caption is given its own photo.
        state = State(*(part[batch.photo] for part in decoder.initial_state(photos.a)))
        for span, size in zip(batch.spans, batch.sizes, strict=True):
            phi = partial(_phi_of_glimpses, glimpses.sampled[span], glimpses.noise[span]) if glimpses else phi_soft
            annotations, state = Annotations(*(x[:size] for x in annotations)), State(*(x[:size] for x in state))
            step = decoder.step(annotations, batch.previous[span, None], state, phi, sharpness=float(attends))
            record.append((step.logits, step.alpha, step.alpha.argmax(-1) if step.s is None else step.s))
            state = step.state
    return Unrolled(*(torch.cat(column)[:, 0] for column in zip(*record, strict=True)))


def _phi_of_glimpses(sampled: Tensor, noise: Tensor, a: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
    cell, s = phi_hard(a, alpha, noise[:, None])
    return torch.where(sampled[:, None, None], cell, phi_soft(a, alpha)[0]), s


def fused_path_agrees(decoder: Decoder) -> bool:
    """Whether both paths give the same values and gradients on a few made-up captions, for each kind of attention."""
    probe = copy.deepcopy(decoder).cpu().double().train().requires_grad_()
    probe.drop = lambda x, rate: x * (1 + rate)  # type: ignore[method-assign]  # shows where dropout acts, without chance
    last = decoder.config.vocabulary_size - 1
    batch = pack([[[last, 2, last - 1, 1], [2, 1]], [[last, last, 1]]], torch.device("cpu"))
    words, weights = len(batch.target), list(probe.parameters())
    with torch.random.fork_rng(devices=[]):
        for weight in weights:
            weight.data.add_(torch.randn_like(weight), alpha=0.05)  # A term whose weights are zero could hide an edit.
        features = torch.randn(2, 9, decoder.config.feature_width, dtype=torch.float64)
        glimpses = Glimpses(torch.arange(words) % 2 == 0, features.new_empty(words, 9).exponential_())
        for reading in ((None, True), (glimpses, True), (None, False)):
            try:
                plain, fused = (path(probe, features, batch, *reading)[:2] for path in (unroll_by_steps, unroll))
                directions = [torch.randn_like(value) for value in plain]
                expected, found = (
                    (values, torch.autograd.grad(values, weights, directions, materialize_grads=True))
                    for values in (plain, fused)
                )
                torch.testing.assert_close(found, expected)
            except Exception:  # An edited model may lack a part that the fused path needs, or fail in float64.
                return False
    return True
