"""A faster decoder for the CPU, with the same results. It lives here so that model.py stays plain.

Search multiplies a few rows by large matrices, so its time goes into reading the weights. A checkpoint's
weights are exact in float16, and FBGEMM can read them in that form while it computes in float32.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from .model import Decoder


class _PackedSum:
    """Σ_k W_k x_k + bias, as one product. It packs again if the weights are edited, and steps aside for gradients."""

    def __init__(self, weights: Sequence[Tensor], bias: Tensor) -> None:
        self.weights, self.bias = weights, bias
        self._cached = self._pack()

    def __call__(self, *inputs: Tensor) -> Tensor:
        if self._cached[0] != self._edits():
            self._cached = self._pack()
        packed, broadcasts = self._cached[1], len({x.shape[:-1] for x in inputs}) > 1
        if packed is None or broadcasts or not torch.is_inference_mode_enabled():
            return sum(map(F.linear, inputs, self.weights), self.bias)
        return torch.ops.quantized.linear_dynamic_fp16(torch.cat(inputs, -1), packed)

    def __reduce__(self) -> tuple[type, tuple[Sequence[Tensor], Tensor]]:
        return _PackedSum, (self.weights, self.bias)  # A copy of the decoder packs its own weights.

    def _edits(self) -> list[tuple[int, int]]:
        return [(tensor.data_ptr(), tensor._version) for tensor in (*self.weights, self.bias)]

    def _pack(self) -> tuple[list[tuple[int, int]], Any]:
        weight, packed = torch.cat(list(self.weights), 1).detach(), None
        if weight.is_cpu and weight.dtype == torch.float32 and torch.equal(weight, weight.half().float()):
            with suppress(AttributeError, RuntimeError):  # Some builds of torch have no FBGEMM, as on Arm.
                packed = torch.ops.quantized.linear_prepack_fp16(weight, self.bias)
        return self._edits(), packed


def _f_att(decoder: Decoder, keys: Tensor, h: Tensor) -> Tensor:
    """tanh x = 2σ(2x) − 1, and torch's σ is three times as fast as its tanh."""
    doubled = torch.add(2 * decoder.W_h(h)[:, :, None], keys[:, None], alpha=2)
    return doubled.sigmoid_() @ (2 * decoder.v) - decoder.v.sum()


def speed_up(decoder: Decoder) -> Decoder:
    """Replace the slow parts of `decoder`, in place."""
    if not decoder.E.is_cpu:
        return decoder
    vars(decoder).update(
        f_att=partial(_f_att, decoder),
        T=_PackedSum([decoder.T_y.weight, decoder.T_h.weight, decoder.T_z.weight], decoder.T_y.bias),
        mix=_PackedSum([decoder.L_y.weight, decoder.L_h.weight, decoder.L_z.weight], decoder.L_y.bias),
        L_o=_PackedSum([decoder.E], decoder.b_o),
    )
    return decoder
