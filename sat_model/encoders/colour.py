"""Each cell's colour histogram. DINOv2 was trained to disregard colour, and captions name it."""

import torch
from torch import Tensor, nn

from ..grid import GRID

LEVELS = 4  # of red, green and blue, which makes 64 bins
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PIXELS_PER_CELL = 4  # along each side
_GAIN = 8.0  # gives the 64 numbers a mean square of one, like a layer-normalised feature


class ColourHistogram(nn.Module):
    """An encoder's (P, 3, side, side) normalised pixels → (P, L, 64). It has no learned weights."""

    shrink: Tensor
    mean: Tensor
    std: Tensor
    levels: Tensor

    def __init__(self, side: int) -> None:
        super().__init__()
        small = GRID * _PIXELS_PER_CELL
        # Averaging by area, as a matrix: adaptive pooling would mix neighbouring cells, and has no ONNX form.
        shrink = torch.eye(side, dtype=torch.float32).repeat_interleave(small, 0).view(small, side, side).mean(1)
        self.register_buffer("shrink", shrink)
        self.register_buffer("mean", shrink.new_tensor(MEAN)[:, None, None])
        self.register_buffer("std", shrink.new_tensor(STD)[:, None, None])
        self.register_buffer("levels", torch.arange(LEVELS).float())

    def forward(self, pixels: Tensor) -> Tensor:
        rgb = self.shrink @ pixels @ self.shrink.T * self.std + self.mean  # (P, 3, 56, 56)
        cells = rgb.reshape(-1, 3, GRID, _PIXELS_PER_CELL, GRID, _PIXELS_PER_CELL).permute(1, 0, 2, 4, 3, 5)
        cells = cells.reshape(3, -1, GRID * GRID, _PIXELS_PER_CELL**2, 1).clamp(0, 1)
        # Each pixel is shared between the two nearest levels of each channel.
        red, green, blue = (1 - (cells * (LEVELS - 1) - self.levels).abs()).clamp_min(0)  # (P, L, 16, 4)
        red_green = (red[..., None] * green[..., None, :]).flatten(-2)  # (P, L, 16, 16)
        shares = (red_green.transpose(-1, -2) @ blue).flatten(-2) / _PIXELS_PER_CELL**2
        return _GAIN * shares.sqrt()
