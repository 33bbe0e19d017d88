"""Looking inside an encoder that is a Transformer."""

from typing import Any

import torch
from torch import Tensor, nn

# Releases of transformers name a layer's products differently.
_NAMES = {
    "query": ("q_proj", "query"),
    "key": ("k_proj", "key"),
    "value": ("v_proj", "value"),
    "merge": ("o_proj", "dense"),
    "widen": ("fc1",),
    "narrow": ("fc2",),
}


def product(layer: nn.Module, role: str) -> nn.Linear:
    for name, part in layer.named_modules():
        if isinstance(part, nn.Linear) and name.rpartition(".")[2] in _NAMES[role]:
            return part
    raise LookupError(f"this release of transformers has no layer named {' or '.join(_NAMES[role])}")


class PatchTokens(nn.Module):
    def __init__(self, transformer: nn.Module) -> None:
        super().__init__()
        self.transformer: Any = transformer

    def forward(self, pixels: Tensor) -> Tensor:
        return self.transformer(pixels).last_hidden_state[:, 1:]  # without the class token

    def without(self, pixels: Tensor, hidden: Tensor) -> Tensor:
        """Features when the (L,) `hidden` cells' tokens are left out, so that no layer reads them. Theirs are zero."""
        tokens = self.transformer.embeddings(pixels)
        x = tokens[:, nn.functional.pad(~hidden, (1, 0), value=True)]
        for layer in self.transformer.encoder.layer:
            x = layer(x)
        features = torch.zeros_like(tokens[:, 1:])
        features[:, (~hidden).nonzero()[:, 0]] = self.transformer.layernorm(x)[:, 1:]  # ONNX takes no mask here.
        return features

    def attention_from(self, pixels: Tensor, cell: int) -> Tensor:
        """One photo's (layers, heads, 1 + L) weights, softmax(QKᵀ/√d), with which `cell` reads each token."""
        x, heads, rows = self.transformer.embeddings(pixels), self.transformer.config.num_attention_heads, []
        for layer in self.transformer.encoder.layer:
            tokens = layer.norm1(x)[0]
            query = product(layer, "query")(tokens[1 + cell]).view(heads, 1, -1)
            keys = product(layer, "key")(tokens).view(len(tokens), heads, -1).permute(1, 2, 0)
            rows.append(((query @ keys)[:, 0] / query.shape[-1] ** 0.5).softmax(-1))
            x = layer(x)
        return torch.stack(rows)
