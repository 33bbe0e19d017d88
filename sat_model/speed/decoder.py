"""A faster way to run `Decoder.step` on the CPU. `chooser.py` decides whether it may be used.

Search multiplies a few rows by large matrices, so its time goes into reading weights and calling torch.
The fast path merges products, reads the weights as float16, looks up what a common word adds, and can step several
models at once.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from .. import model
from ..model import Annotations, Decoder, Phi, State, Step, phi_soft
from .packing import packed_linear

COMMON_WORDS = 512  # A vocabulary begins with its commonest words.


class PackedWeights:
    """One decoder's weights, merged by what they multiply."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = d = decoder
        gain, A = model.EMBEDDING_GAIN, d.config.attention_width
        self.widths_from_h = [A, 1, d.T_h.out_features]
        self.widths_from_inputs = [d.T_y.out_features, d.L_y.out_features]
        self.from_h = _exact_linear(
            torch.cat([d.W_h.weight, d.f_beta.weight, d.T_h.weight]),
            F.pad(d.f_beta.bias, (A, d.T_h.out_features)),
        )
        self.from_z = _exact_linear(torch.cat([d.T_z.weight, d.L_z.weight]), None)
        self.from_Ey = _exact_linear(
            torch.cat([gain * d.T_y.weight, d.L_y.weight]), torch.cat([d.T_y.bias, d.L_y.bias])
        )
        self.from_common_words = self.from_Ey(d.E[:COMMON_WORDS])
        self.L_h, self.L_o = _exact_linear(d.L_h.weight, None), _exact_linear(d.E, d.b_o)

    def from_y(self, y: Tensor) -> Tensor:
        if max(y.flatten().tolist()) < COMMON_WORDS:
            return F.embedding(y, self.from_common_words)
        return self.from_Ey(F.embedding(y, self.decoder.E))


def _exact_linear(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    fits = torch.equal(weight, weight.half().float())  # A checkpoint's weights do; edited ones may not.
    return (fits and packed_linear(weight, bias)) or partial(F.linear, weight=weight, bias=bias)


class FastDecoders:
    """Stands in for `Decoder` in search. Its axis P holds one model's photos, or a photo for each of several models."""

    def __init__(self, models: Sequence[PackedWeights]) -> None:
        self.models, self.config = models, models[0].decoder.config
        self.twice_v = torch.stack([2 * packed.decoder.v for packed in models])  # (P, A)

    def initial_state(self, a: Tensor) -> State:
        rows = zip(self.models, a.chunk(len(self.models)), strict=True)
        states = [packed.decoder.initial_state(row) for packed, row in rows]
        return State(*map(torch.cat, zip(*states, strict=True)))

    def step(
        self,
        annotations: Annotations,
        y: Tensor,
        state: State,
        phi: Phi = phi_soft,
        allowed: Tensor | None = None,
        sharpness: float | Tensor = 1.0,
    ) -> Step:
        first = self.models[0]
        query, gate, from_h = self._each("from_h", state.h).split(first.widths_from_h, -1)
        e = sharpness * self._scores(annotations.keys, query)
        if allowed is not None:
            e = e.masked_fill(~allowed, -torch.inf)
        alpha, beta = e.softmax(-1), gate.sigmoid()
        glimpse, s = phi(annotations.a, alpha)
        z = beta * glimpse

        gates, mixed = (self._each("from_y", y) + self._each("from_z", z)).split(first.widths_from_inputs, -1)
        gates = gates + from_h
        (i, f, o, _), g = gates.sigmoid().chunk(4, -1), gates[..., -state.c.shape[-1] :].tanh()
        c = torch.addcmul(f * state.c, i, g)
        h = o * c.tanh()
        logits = self._each("L_o", mixed + self._each("L_h", h))
        return Step(e, alpha, s, beta[..., 0], z, (i, f, o, g), State(h, c), logits)

    def _each(self, product: str, x: Tensor) -> Tensor:
        if len(self.models) == 1:
            return getattr(self.models[0], product)(x)
        return torch.stack([getattr(packed, product)(rows) for packed, rows in zip(self.models, x, strict=True)])

    def _scores(self, keys: Tensor, query: Tensor) -> Tensor:
        if self.config.score == "dot":
            return query @ keys.mT / self.config.attention_width**0.5
        # tanh x = 2σ(2x) − 1, and torch's σ is three times as fast as its tanh. One model's layer fits the CPU's cache.
        rows = zip(2 * query[:, :, None], keys, self.twice_v.expand(len(keys), -1), strict=True)
        e = torch.stack([torch.add(q, k, alpha=2).sigmoid_() @ v for q, k, v in rows])
        return e - self.twice_v.sum(1)[:, None, None] / 2
