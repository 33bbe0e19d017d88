"""A faster DINOv2 for captioning on the CPU. Training, scoring and GPUs use the library's own.

FBGEMM keeps the weights packed in float16 and computes in float32. That moves the features by under 0.1%.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from ..encoders.networks import Encoder
from ..encoders.transformer import PatchTokens, product
from ..machine.terminal import to_stderr
from .packing import packed_linear

_LARGEST_ERROR = 2e-3  # of one layer's output, relative


def _packed(weight: Tensor, bias: Tensor) -> Callable[[Tensor], Tensor]:
    if (linear := packed_linear(weight, bias)) is None:
        raise NotImplementedError
    return linear


class _Block:
    def __init__(self, layer: Any, heads: int) -> None:
        def side_by_side(*roles: str) -> Callable[[Tensor], Tensor]:
            parts = [product(layer, role) for role in roles]
            return _packed(torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts]))

        self.layer, self.heads = layer, heads
        self.query_key_value = side_by_side("query", "key", "value")
        self.merge, self.widen, self.narrow = map(side_by_side, ("merge", "widen", "narrow"))

    def update(self, x: Tensor) -> Tensor:
        """Add this block's two branches to the (P, tokens, D) stream, in place."""
        projected = self.query_key_value(self.layer.norm1(x)).unflatten(-1, (3, self.heads, -1))
        attended = F.scaled_dot_product_attention(*projected.permute(2, 0, 3, 1, 4))  # (P, heads, tokens, D / heads)
        x.addcmul_(self.merge(attended.transpose(1, 2).flatten(2)), self.layer.layer_scale1.lambda1)
        hidden = torch.ops.aten.gelu_(self.widen(self.layer.norm2(x)))
        return x.addcmul_(self.narrow(hidden), self.layer.layer_scale2.lambda1)


class FastDinov2:
    """Computes what `PatchTokens` does."""

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer
        self.blocks = [_Block(layer, transformer.config.num_attention_heads) for layer in transformer.encoder.layer]

    def __call__(self, pixels: Tensor) -> Tensor:
        x = self.transformer.embeddings(pixels)
        for block in self.blocks:
            block.update(x)
        return self.transformer.layernorm(x)[:, 1:]

    @torch.inference_mode()
    def agrees(self) -> bool:
        x = torch.randn(1, 8, self.transformer.config.hidden_size, generator=torch.Generator().manual_seed(0))
        changes = ((block.update(x.clone()) - x, block.layer(x) - x) for block in self.blocks)
        return all((found - expected).norm() < _LARGEST_ERROR * expected.norm() for found, expected in changes)


def speed_up_encoder(encoder: Encoder) -> Encoder:
    """The one place where the encoder's path is chosen. Gives a faster equal of `encoder`, or `encoder` itself."""
    if encoder.device.type != "cpu" or not isinstance(encoder.module, PatchTokens):
        return encoder
    try:
        if (network := FastDinov2(encoder.module.transformer)).agrees():
            return encoder.with_network(network)
    except NotImplementedError:  # This build of torch has no packed products, which is no news to its user.
        return encoder
    except (AttributeError, LookupError):
        pass
    to_stderr("The fast encoder does not compute what this release of transformers does, so the library's own runs.")
    return encoder
