"""A faster decoder for the CPU, with the same results. It lives here so that model.py stays plain.

Search multiplies a few rows by large matrices, so its time goes into reading the weights. A checkpoint's
weights are exact in float16, and FBGEMM can read them in that form while it computes in float32.
"""

from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .model import Decoder


class _PackedLinear:
    """`F.linear(x, weight, bias)`. It packs again if the weights are edited, and steps aside for gradients."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, bias
        self._cached = self._pack()

    def __call__(self, x: Tensor) -> Tensor:
        if self._cached[0] != self._edits():
            self._cached = self._pack()
        packed = self._cached[1]
        if packed is None or not torch.is_inference_mode_enabled():
            return F.linear(x, self.weight, self.bias)
        return torch.ops.quantized.linear_dynamic_fp16(x, packed)

    def __reduce__(self) -> tuple[type, tuple[Tensor, Tensor | None]]:
        return _PackedLinear, (self.weight, self.bias)  # A copy of the decoder packs its own weights.

    def _edits(self) -> tuple[int, int, int]:
        return self.weight.data_ptr(), self.weight._version, 0 if self.bias is None else self.bias._version

    def _pack(self) -> tuple[tuple[int, int, int], Any]:
        weight, packed = self.weight.detach(), None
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
    vars(decoder)["f_att"] = partial(_f_att, decoder)
    layers: list[nn.Linear] = [decoder.T_y, decoder.T_h, decoder.T_z, decoder.L_y, decoder.L_h, decoder.L_z]
    for layer in layers:
        vars(layer)["forward"] = _PackedLinear(layer.weight, layer.bias)
    vars(decoder)["L_o"] = _PackedLinear(decoder.E, decoder.b_o)
    return decoder
