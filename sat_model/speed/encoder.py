"""Faster matrix products for the encoder on the CPU. The network and its float32 weights stay as they are.

torch gives products to MKL, which runs at half speed on AMD's processors. oneDNN, which it also holds, does not.
"""

import platform

import torch
from torch import Tensor, nn


class OneDnnLinear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.to_mkldnn()).to_dense()


def use_faster_products(network: nn.Module) -> None:
    if torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64"):
        for part in network.modules():
            if type(part) is nn.Linear:
                part.__class__ = OneDnnLinear
