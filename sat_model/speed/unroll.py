"""`Decoder.step` over whole captions, rearranged for training speed.

Padding is never computed, the word-only and output layers run once per batch, and the recurrence has a
written-out backward pass so that each weight's gradient is one matrix product instead of one per word.
A run uses it only after plain.py has found its values and gradients equal to those of `Decoder.step`.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..model import EMBEDDING_GAIN, Decoder, choose_cell
from ..training.batches import Batch


class Glimpses(NamedTuple):
    """Hard attention's random choices, one row per word."""

    sampled: Tensor  # (N,) booleans: false where α is used in place of a sample
    noise: Tensor  # (N, L)


class Unrolled(NamedTuple):
    """One row per word, in the batch's packed order."""

    logits: Tensor  # (N, K)
    alpha: Tensor  # (N, L)
    s: Tensor  # (N,), meaningful where a cell was sampled


def unroll(
    decoder: Decoder, features: Tensor, batch: Batch, glimpses: Glimpses | None = None, attends: bool = True
) -> Unrolled:
    a, keys = decoder.annotate(features)
    h, c = (part[batch.photo, 0] for part in decoder.initial_state(a))
    cells = a.shape[1]
    if not attends:  # An even α reads the mean, so one cell that holds the mean does for all.
        a, keys = a.mean(1, keepdim=True), keys[:, :1]
    Ey = decoder.embed(batch.previous)
    context_mask = decoder.drop(a.new_ones(len(Ey), a.shape[-1]), decoder.dropout.context)
    inputs = (decoder.T_y(EMBEDDING_GAIN * Ey), keys, h, c)
    weights = (decoder.W_h.weight, decoder.v, decoder.f_beta.weight, decoder.f_beta.bias)
    # Errors compound through a recurrence, so it stays in full precision under autocast.
    with torch.autocast(a.device.type, enabled=False):
        H, Z, alpha, s = _Recurrence.apply(
            batch,
            glimpses,
            a,
            context_mask,
            *(x.to(a.dtype) for x in inputs),
            *weights,
            decoder.T_h.weight,
            decoder.T_z.weight,
        )
    return Unrolled(decoder.deep_output(Ey, H, Z), alpha if attends else alpha.expand(-1, cells) / cells, s)


def _times_photo(rows: Tensor, matrices: Tensor, batch: Batch) -> Tensor:
    """Multiply each caption's row by its own photo's matrix, reading every matrix once."""
    slots, matrices = batch.slot[: len(rows)], matrices[: batch.photos_needed[len(rows) - 1]]
    grid = rows.new_zeros(len(matrices) * batch.slots_per_photo, rows.shape[1]).index_copy_(0, slots, rows)
    return torch.bmm(grid.view(len(matrices), batch.slots_per_photo, -1), matrices).flatten(0, 1)[slots]


def _exp2x(x: Tensor) -> Tensor:
    return (2 * x).clamp_(-40, 40).exp_()  # The product of two of these stays finite in float32.


class _Recurrence(torch.autograd.Function):
    """The attention layer's tanh(k + q) is written 1 − 2r, with r = 1 / (1 + e^2k · e^2q).

    That needs no transcendental function per caption, cell and unit. The softmax ignores the 1.
    """

    @staticmethod
    def forward(ctx: Any, batch: Batch, glimpses: Glimpses | None, *tensors: Tensor) -> tuple[Tensor, ...]:
        a, context_mask, from_words, keys, h, c, W_h, v, w_beta, b_beta, T_h, T_z = tensors
        n = h.shape[1]
        gates = from_words.clone()
        T_h_t, T_z_t = T_h.T.contiguous(), T_z.T.contiguous()
        exp_keys, one = _exp2x(keys), keys.new_ones(())
        record, layers = [], []
        for span, size in zip(batch.spans, batch.sizes, strict=True):
            h_before, c_before = h[:size], c[:size]
            r = exp_keys.index_select(0, batch.photo[:size])
            torch.addcmul(one, r, _exp2x(h_before @ W_h.T)[:, None], out=r).reciprocal_()
            alpha = (r @ (-2 * v)).softmax(-1)
            s = choose_cell(alpha, glimpses.noise[span] if glimpses else None)
            glimpse = _times_photo(alpha, a, batch)
            if glimpses:
                glimpse = torch.where(glimpses.sampled[span, None], a[batch.photo[:size], s], glimpse)
            beta = torch.addmm(b_beta, h_before, w_beta.T).sigmoid_()
            z = glimpse.mul_(context_mask[span]) * beta

            now = gates[span].addmm_(h_before, T_h_t).addmm_(z, T_z_t)
            now[:, : 3 * n].sigmoid_()
            now[:, 3 * n :].tanh_()
            i, f, o, g = now.chunk(4, 1)
            c = torch.addcmul(f * c_before, i, g)
            tanh_c = c.tanh()
            h = o * tanh_c
            record.append((h, z, alpha, s, h_before, c_before, tanh_c, beta, glimpse))
            layers.append(r)

        H, Z, alpha, s, *others = (torch.cat(column) for column in zip(*record, strict=True))
        ctx.batch, ctx.glimpses, ctx.keys_shape = batch, glimpses, keys.shape
        ctx.layers = layers
        ctx.save_for_backward(a, context_mask, W_h, v, w_beta, T_h, T_z, gates, Z, alpha, *others)
        ctx.mark_non_differentiable(s)
        return H, Z, alpha, s

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        d_H, d_Z, d_alphas, _ = gradients
        a, context_mask, W_h, v, w_beta, T_h, T_z, gates, Z, alphas, *others = ctx.saved_tensors
        H_before, C_before, tanh_C, betas, glimpse = others
        batch, n = ctx.batch, d_H.shape[1]
        tanh_backward, sigmoid_backward = torch.ops.aten.tanh_backward, torch.ops.aten.sigmoid_backward

        d_gates, d_beta = torch.empty_like(gates), torch.empty_like(betas)
        d_query = gates.new_empty(len(gates), len(v))
        d_keys, d_v = gates.new_zeros(ctx.keys_shape), torch.zeros_like(v)
        d_h, d_c = gates.new_zeros(2, batch.sizes[0], n)
        for span in reversed(batch.spans):
            r = ctx.layers.pop()
            size = len(r)
            i, f, o, g = gates[span].chunk(4, 1)
            dh = d_h[:size] + d_H[span]
            dc = d_c[:size] + tanh_backward(dh * o, tanh_C[span])
            before_sigmoid = torch.cat([dc * g, dc * C_before[span], dh * tanh_C[span]], 1)
            d_gates[span, : 3 * n] = sigmoid_backward(before_sigmoid, gates[span, : 3 * n])
            d_gates[span, 3 * n :] = tanh_backward(dc * i, g)
            d_c[:size] = dc * f

            dz = torch.addmm(d_Z[span], d_gates[span], T_z)
            d_beta[span] = sigmoid_backward((dz * glimpse[span]).sum(1, keepdim=True), betas[span])
            d_alpha = _times_photo(dz * context_mask[span] * betas[span], a.mT, batch)
            if ctx.glimpses:
                d_alpha *= ~ctx.glimpses.sampled[span, None]  # A sample passes no gradient to α.
            d_alpha += d_alphas[span]
            d_e = alphas[span] * (d_alpha - (d_alpha * alphas[span]).sum(1, keepdim=True))

            d_v -= 2 * (d_e.flatten() @ r.flatten(0, 1))
            d_hidden = sigmoid_backward(d_e[..., None].expand_as(r), r)  # still to be scaled by 4v
            d_keys.index_add_(0, batch.photo[:size], d_hidden)
            d_query[span] = d_hidden.sum(1) * (4 * v)
            d_h[:size] = (d_beta[span] * w_beta).addmm_(d_gates[span], T_h).addmm_(d_query[span], W_h)

        d_inputs = (d_gates, d_keys * (4 * v), d_h, d_c)
        d_attention = (d_query.T @ H_before, d_v, d_beta.T @ H_before, d_beta.sum(0))
        return (None, None, None, None, *d_inputs, *d_attention, d_gates.T @ H_before, d_gates.T @ Z)
