"""DINOv2-small (Oquab et al., 2023), a Vision Transformer: the encoder that makes the annotation vectors.

    P  photos    L  cells, one for each patch of 14×14 pixels    T  tokens: the class token, then the L cells
    D  a token's width    H  heads    d  a head's width, D / H

Unlike the decoder's attention, which one word asks of all the cells, every token here attends to every token.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..grid import CELLS, GRID

PATCH, LAYERS, D, H = 14, 12, 384, 6
d = D // H


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(D, eps=1e-6), nn.LayerNorm(D, eps=1e-6)
        self.W_q, self.W_k, self.W_v, self.W_o = (nn.Linear(D, D) for _ in range(4))
        self.widen, self.narrow = nn.Linear(D, 4 * D), nn.Linear(4 * D, D)
        self.scale1, self.scale2 = nn.Parameter(torch.empty(D)), nn.Parameter(torch.empty(D))

    def forward(self, x: Tensor, unread: Tensor | None) -> tuple[Tensor, Tensor]:
        # Tokens read each other.
        read, alpha = self.attend(self.norm1(x), unread)
        x = x + self.scale1 * read  # (P, T, D)

        # Each token works on what it has read, by itself.
        x = x + self.scale2 * self.narrow(F.gelu(self.widen(self.norm2(x))))
        return x, alpha

    def attend(self, x: Tensor, unread: Tensor | None) -> tuple[Tensor, Tensor]:
        """softmax(QKᵀ/√d) V in each head, and those weights. No token reads the (T,) `unread` ones."""
        Q, K, V = (W(x).unflatten(-1, (H, d)).transpose(1, 2) for W in (self.W_q, self.W_k, self.W_v))  # (P, H, T, d)
        e = (Q / d**0.5) @ K.transpose(2, 3)  # (P, H, T, T)
        if unread is not None:
            e = e.masked_fill(unread, -torch.inf)
        alpha = e.softmax(-1)
        return self.W_o((alpha @ V).transpose(1, 2).flatten(2)), alpha  # (P, T, D)


class Dinov2(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Linear(3 * PATCH * PATCH, D)  # Published as a convolution, which cuDNN would round to TF32.
        self.class_token = nn.Parameter(torch.empty(1, 1, D))
        self.positions = nn.Parameter(torch.empty(1, 1 + CELLS, D))
        self.blocks = nn.ModuleList(Block() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(D, eps=1e-6)

    def forward(self, pixels: Tensor, hidden: Tensor | None = None, record: list[Tensor] | None = None) -> Tensor:
        """(P, 3, 196, 196) pixels → (P, L, D) features. Each layer's (P, H, T, T) weights are added to `record`.

        No layer reads the (L,) `hidden` cells, and their features are zero.
        """
        squares = pixels.reshape(-1, 3, GRID, PATCH, GRID, PATCH).permute(0, 2, 4, 1, 3, 5)
        cells = self.patches(squares.flatten(3).flatten(1, 2))  # (P, L, D), row-major
        x = torch.cat([self.class_token.expand(len(cells), -1, -1), cells], 1) + self.positions  # (P, T, D)
        unread = None if hidden is None else torch.cat([hidden.new_zeros(1), hidden])
        for block in self.blocks:
            x, alpha = block(x, unread)
            if record is not None:
                record.append(alpha)
        features = self.norm(x)[:, 1:]  # without the class token
        return features if hidden is None else features.masked_fill(hidden[:, None], 0)


# From the names in the published file to ours.
_NAMES = {
    "embeddings.patch_embeddings.projection": "patches",
    "embeddings.cls_token": "class_token",
    "embeddings.position_embeddings": "positions",
    "encoder.layer": "blocks",
    "attention.attention.query": "W_q",
    "attention.attention.key": "W_k",
    "attention.attention.value": "W_v",
    "attention.output.dense": "W_o",
    "layer_scale1.lambda1": "scale1",
    "layer_scale2.lambda1": "scale2",
    "mlp.fc1": "widen",
    "mlp.fc2": "narrow",
    "layernorm": "norm",
}


def from_published(published: Mapping[str, Tensor]) -> Dinov2:
    weights = {}
    for name, weight in published.items():
        for theirs, ours in _NAMES.items():
            name = name.replace(theirs, ours)
        weights[name] = weight.float()
    weights.pop("embeddings.mask_token", None)  # Only its training used it.
    weights["patches.weight"] = weights["patches.weight"].flatten(1)

    # It learned a position for each of 37×37 patches. They are resized to our grid, as a picture would be.
    of_class, of_patches = weights["positions"][:, :1], weights["positions"][:, 1:]
    resized = F.interpolate(of_patches.mT.unflatten(2, (37, 37)), (GRID, GRID), mode="bicubic")  # (1, D, 14, 14)
    weights["positions"] = torch.cat([of_class, resized.flatten(2).mT], 1)

    with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
        network = Dinov2()
    network.load_state_dict(weights, assign=True)
    return network
