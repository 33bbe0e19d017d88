"""A faster DINOv2 for captioning on the CPU. Training, scoring and GPUs use the library's own.

FBGEMM keeps the weights packed in float16 and computes in float32. That moves the features by under 0.1%.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .networks import Encoder, PatchTokens


def _packed(*layers: nn.Linear) -> Callable[[Tensor], Tensor]:
    """The layers' outputs side by side, from one product."""
    weight, bias = torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed)


class _Block:
    def __init__(self, block: Any, heads: int) -> None:
        query, key, value, merge, widen, narrow = (part for part in block.modules() if isinstance(part, nn.Linear))
        self.block, self.heads = block, heads
        self.query_key_value = _packed(query, key, value)
        self.merge, self.widen, self.narrow = _packed(merge), _packed(widen), _packed(narrow)

    def update(self, x: Tensor) -> None:
        """Add this block's two branches to the (P, tokens, D) stream, in place."""
        projected = self.query_key_value(self.block.norm1(x)).unflatten(-1, (3, self.heads, -1))
        attended = F.scaled_dot_product_attention(*projected.permute(2, 0, 3, 1, 4))  # (P, heads, tokens, D / heads)
        x.addcmul_(self.merge(attended.transpose(1, 2).flatten(2)), self.block.layer_scale1.lambda1)
        hidden = torch.ops.aten.gelu_(self.widen(self.block.norm2(x)))
        x.addcmul_(self.narrow(hidden), self.block.layer_scale2.lambda1)


def speed_up_encoder(encoder: Encoder) -> Encoder:
    """Replace the encoder's `network`, in place, where that is possible."""
    if encoder.device.type != "cpu" or not isinstance(encoder.module, PatchTokens):
        return encoder
    transformer: Any = encoder.module.transformer

    def network(pixels: Tensor) -> Tensor:
        x = transformer.embeddings(pixels)
        for block in blocks:
            block.update(x)
        return transformer.layernorm(x)[:, 1:]

    with suppress(AttributeError, RuntimeError):  # Some builds of torch have no FBGEMM, as on Arm.
        blocks = [_Block(block, transformer.config.num_attention_heads) for block in transformer.encoder.layer]
        encoder.network = network
    return encoder
