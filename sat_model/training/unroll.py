"""The decoder over whole captions: through `Decoder.step` itself, or through a fused loop that is faster.

The fused loop never computes padding, runs the word-only and output layers once per batch, and has a written-out
backward pass, so that each weight's gradient is one matrix product instead of one per word. A run uses it only after
finding its values and gradients equal to those of `Decoder.step`.
"""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..model import EMBEDDING_GAIN, Annotations, Decoder, State, choose_cell, phi_hard, phi_soft
from .batches import Batch, pack


class Glimpses(NamedTuple):
    """Hard attention's random choices, one row per word."""

    sampled: Tensor  # (N,) booleans: false where α is used in place of a sample
    noise: Tensor  # (N, L)


class Unrolled(NamedTuple):
    """One row per word, in the batch's packed order."""

    logits: Tensor  # (N, K)
    alpha: Tensor  # (N, L)
    s: Tensor  # (N,), meaningful where a cell was sampled


Unroll = Callable[[Decoder, Tensor, Batch, Glimpses | None, bool], Unrolled]


def unroll_by_steps(
    decoder: Decoder, features: Tensor, batch: Batch, glimpses: Glimpses | None = None, attends: bool = True
) -> Unrolled:
    photos = decoder.annotate(features)
    annotations = Annotations(*(part[batch.photo] for part in photos))  # Each caption is given its own photo.
    state = State(*(part[batch.photo] for part in decoder.initial_state(photos.a)))
    record = []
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


def unroll(
    decoder: Decoder, features: Tensor, batch: Batch, glimpses: Glimpses | None = None, attends: bool = True
) -> Unrolled:
    """The large matrix products take the precision of `features`.

    Errors compound through a recurrence, so the state, the attention layer and all sums keep that of the weights.
    """
    low, full, device, words = features.dtype, decoder.E.dtype, features.device.type, len(batch.target)
    # The cache would keep the casts of hard attention's no_grad pass, and those weights would get no gradient.
    autocast = partial(torch.autocast, device, torch.bfloat16, enabled=low == torch.bfloat16, cache_enabled=False)
    with autocast():
        a, keys = decoder.annotate(features)
        h, c = (part[batch.photo, 0] for part in decoder.initial_state(a))
        Ey = decoder.embed(_padded(batch.previous, low))
        from_words = decoder.T_y(EMBEDDING_GAIN * Ey)[:words]
    cells = a.shape[1]
    if not attends:  # An even α reads the mean, so one cell that holds the mean does for all.
        a, keys = a.mean(1, keepdim=True), keys[:, :1]
    context_mask = decoder.drop(Ey.new_ones(words, a.shape[-1]), decoder.dropout.context)
    inputs = (x.to(full) for x in (from_words, keys, h, c))
    attention = (decoder.W_h.weight, decoder.v, decoder.f_beta.weight, decoder.f_beta.bias)
    T = torch.cat([decoder.T_h.weight.to(low), decoder.T_z.weight.to(low)], 1)
    H, Z, alpha, s = _Recurrence.apply(batch, glimpses, a.to(low), context_mask, *inputs, *attention, T)
    with autocast():
        logits = decoder.deep_output(Ey, _padded(H, low), _padded(Z, low))[:words]
    return Unrolled(logits, alpha if attends else alpha.expand(-1, cells) / cells, s)


def _padded(rows: Tensor, precision: torch.dtype) -> Tensor:
    """In bfloat16, zeros up to a multiple of 64 rows, since oneDNN compiles and keeps a kernel for each shape."""
    spare = -len(rows) % 64 if precision == torch.bfloat16 else 0
    return torch.cat([rows, rows.new_zeros(spare, *rows.shape[1:])])


def _times_photo(rows: Tensor, matrices: Tensor, batch: Batch) -> Tensor:
    """Multiply each caption's row by its own photo's matrix. The time goes on reading it, so it is read once."""
    slots, matrices = batch.slot[: len(rows)], matrices[: batch.photos_needed[len(rows) - 1]]
    grid = matrices.new_zeros(len(matrices) * batch.slots_per_photo, rows.shape[1])
    grid.index_copy_(0, slots, rows.to(grid.dtype))
    products = torch.bmm(grid.view(len(matrices), batch.slots_per_photo, -1), matrices)
    return products.flatten(0, 1).index_select(0, slots).to(rows.dtype)


def _exp2x(x: Tensor) -> Tensor:
    return (2 * x).clamp_(-40, 40).exp_()  # The product of two of these stays finite in float32.


def _attention_layer(exp_keys: Tensor, exp_query: Tensor, photo: Tensor, room: Tensor) -> Tensor:
    """r = 1 / (1 + e^2k · e^2q), so that tanh(k + q) is 1 − 2r. The softmax ignores the 1.

    That needs no transcendental function per caption, cell and unit. The backward pass works r out again, in `room`,
    which stays in the processor's cache. That is quicker than storing it for every word.
    """
    r = torch.index_select(exp_keys, 0, photo[: len(exp_query)], out=room[: len(exp_query)])
    return torch.addcmul(r.new_ones(()), r, exp_query[:, None], out=r).reciprocal_()


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, batch: Batch, glimpses: Glimpses | None, *tensors: Tensor) -> tuple[Tensor, ...]:
        a, context_mask, from_words, keys, h, c, W_h, v, w_beta, b_beta, T = tensors
        n, exp_keys, room = h.shape[1], _exp2x(keys), keys.new_empty(len(h), *keys.shape[1:])
        gates, record = from_words.clone(), []
        for span, size in zip(batch.spans, batch.sizes, strict=True):
            h_before, c_before = h[:size], c[:size]
            exp_query = _exp2x(h_before @ W_h.T)
            alpha = (_attention_layer(exp_keys, exp_query, batch.photo, room) @ (-2 * v)).softmax(-1)
            glimpse = _times_photo(alpha, a, batch)
            if glimpses:
                cell = a[batch.photo[:size], choose_cell(alpha, glimpses.noise[span])]
                glimpse = torch.where(glimpses.sampled[span, None], cell, glimpse)
            beta = torch.addmm(b_beta, h_before, w_beta.T).sigmoid_()
            z = glimpse.mul_(context_mask[span]) * beta

            now = gates[span].add_(torch.cat([h_before, z], 1).to(T.dtype) @ T.T)
            now[:, : 3 * n].sigmoid_()
            now[:, 3 * n :].tanh_()
            i, f, o, g = now.chunk(4, 1)
            c = torch.addcmul(f * c_before, i, g)
            tanh_c = c.tanh()
            h = o * tanh_c
            record.append((h, z, alpha, h_before, c_before, tanh_c, beta, glimpse, exp_query))

        H, Z, alpha, *others = (torch.cat(column) for column in zip(*record, strict=True))
        s = choose_cell(alpha, glimpses.noise if glimpses else None)
        ctx.batch, ctx.glimpses, ctx.room = batch, glimpses, room
        ctx.save_for_backward(a, context_mask, exp_keys, W_h, v, w_beta, T, gates, Z, alpha, *others)
        ctx.mark_non_differentiable(s)
        return H, Z, alpha, s

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        d_H, d_Z, d_alphas, _ = gradients
        a, context_mask, exp_keys, W_h, v, w_beta, T, gates, Z, alphas, *others = ctx.saved_tensors
        H_before, C_before, tanh_C, betas, glimpse, exp_queries = others
        batch, n = ctx.batch, d_H.shape[1]
        tanh_backward, sigmoid_backward = torch.ops.aten.tanh_backward, torch.ops.aten.sigmoid_backward

        d_gates, d_beta, d_query = map(torch.empty_like, (gates, betas, exp_queries))
        d_keys, d_v = torch.zeros_like(exp_keys), torch.zeros_like(v)
        d_h, d_c = gates.new_zeros(2, batch.sizes[0], n)
        for span, size in zip(reversed(batch.spans), reversed(batch.sizes), strict=True):
            i, f, o, g = gates[span].chunk(4, 1)
            dh = d_h[:size] + d_H[span]
            dc = d_c[:size] + tanh_backward(dh * o, tanh_C[span])
            before_sigmoid = torch.cat([dc * g, dc * C_before[span], dh * tanh_C[span]], 1)
            d_gates[span, : 3 * n] = sigmoid_backward(before_sigmoid, gates[span, : 3 * n])
            d_gates[span, 3 * n :] = tanh_backward(dc * i, g)
            d_c[:size] = dc * f

            d_h_and_z = (d_gates[span].to(T.dtype) @ T).to(dh.dtype)
            dz = d_Z[span] + d_h_and_z[:, n:]
            d_beta[span] = sigmoid_backward((dz * glimpse[span]).sum(1, keepdim=True), betas[span])
            d_alpha = _times_photo(dz * context_mask[span] * betas[span], a.mT, batch)
            if ctx.glimpses:
                d_alpha *= ~ctx.glimpses.sampled[span, None]  # A sample passes no gradient to α.
            d_alpha += d_alphas[span]
            d_e = alphas[span] * (d_alpha - (d_alpha * alphas[span]).sum(1, keepdim=True))

            r = _attention_layer(exp_keys, exp_queries[span], batch.photo, ctx.room)
            d_v -= 2 * (d_e.flatten() @ r.flatten(0, 1))
            d_hidden = sigmoid_backward.grad_input(d_e[..., None], r, grad_input=r)  # still to be scaled by 4v
            d_keys.index_add_(0, batch.photo[:size], d_hidden)
            d_query[span] = d_hidden.sum(1) * (4 * v)
            d_h[:size] = torch.addcmul(d_h_and_z[:, :n], d_beta[span], w_beta).addmm_(d_query[span], W_h)

        d_inputs = (d_gates, d_keys * (4 * v), d_h, d_c)
        d_attention = (d_query.T @ H_before, d_v, d_beta.T @ H_before, d_beta.sum(0))
        d_outputs, inputs = (_padded(x.to(T.dtype), T.dtype) for x in (d_gates, torch.cat([H_before, Z], 1)))
        return (None, None, None, None, *d_inputs, *d_attention, d_outputs.T @ inputs)
