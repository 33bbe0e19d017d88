"""Matrix products that read float16 weights and compute in float32."""

from collections.abc import Callable

import torch
from torch import Tensor


def packed_linear(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor] | None:
    """x → x Wᵀ + b, or None where torch has no FBGEMM, as on Arm."""
    try:
        packed = torch.ops.quantized.linear_prepack_fp16(weight, None)  # It adds a bias slowly.
        product = torch.ops.quantized.linear_dynamic_fp16
    except (AttributeError, RuntimeError):
        return None
    return lambda x: product(x, packed) if bias is None else product(x, packed).add_(bias)
