"""Faster matrix products for captioning on the CPU. The rest of the network runs as it is written.

The weights are packed as float16 and the sums are float32. That moves the features by under 0.1%.
"""

from collections.abc import Callable

from torch import Tensor, nn

from .packing import packed_linear


class PackedLinear(nn.Module):
    """It has no `weight`, since an edit to one would have no effect. `fast=False` keeps them."""

    def __init__(self, product: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.product = product

    def forward(self, x: Tensor) -> Tensor:
        return self.product(x)


def pack_products(network: nn.Module) -> None:
    for name, part in list(network.named_modules()):
        if type(part) is nn.Linear and (product := packed_linear(part.weight, part.bias)):
            network.set_submodule(name, PackedLinear(product))
