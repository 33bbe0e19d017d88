"""The fast path of captioning: the same code, with each linear layer's weights packed as float16.

Products and sums stay in float32. A checkpoint's weights are float16 already, so a decoder loses nothing, and the
encoder's features move by under 0.1%.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from .model import Decoder
from .storage.step_record import step_has_changed


class PackedLinear(nn.Module):
    """x → x Wᵀ + b. It has no `weight`, since a change to one would have no effect."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.packed = torch.ops.quantized.linear_prepack_fp16(weight, None)  # It adds a bias slowly.
        self.offset = None if bias is None else bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        product = torch.ops.quantized.linear_dynamic_fp16(x, self.packed)
        return product if self.offset is None else product.add_(self.offset)


def can_pack(device: torch.device) -> bool:
    """Packing needs FBGEMM, which torch has on x86 processors."""
    return device.type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm")


def pack_linear_layers(network: nn.Module, device: torch.device) -> None:
    """A device that cannot pack gets the same rounded weights, so that all give the same captions and maps."""
    layers = {name: layer for name, layer in network.named_modules() if type(layer) is nn.Linear}
    for name, layer in layers.items():
        if can_pack(device):
            network.set_submodule(name, PackedLinear(layer.weight, layer.bias))
        else:
            layer.weight.data = layer.weight.half().float()


def packed_copy(decoder: Decoder, attention: str, record: dict[str, Any]) -> Decoder | None:
    """None if it would not give the decoder's step `record`, as after an edit to `L_o`."""
    packed = copy.deepcopy(decoder, {id(weight): weight for weight in decoder.parameters()})  # sharing the weights
    pack_linear_layers(packed, torch.device("cpu"))
    try:
        packed.L_o = PackedLinear(decoder.E, decoder.b_o).forward  # type: ignore[method-assign]
    except AttributeError:  # An edit has given L_o other weights.
        return None
    return None if step_has_changed(packed, attention, record) else packed
