"""An attention map over its photo, as pixels. static/paint.js draws the same picture in the browser."""

from collections.abc import Sequence

import numpy as np
from skimage.filters import gaussian
from skimage.transform import resize

from sat_model import CaptionTrace

UPSAMPLING = 16
BLUR_IN_CELLS = 0.45
SHADE = 0.8  # how dark the photo is where attention is zero
BRIGHTEST_CELLS = 6  # Scaling to the single peak would leave the rest of a map too dark to see.
GAMMA = 0.7  # lifts faint attention; the legends follow it


def in_uniform_units(alpha: np.ndarray) -> np.ndarray:
    return alpha * alpha.shape[-1] * alpha.shape[-2]


def shared_top(traces: Sequence[CaptionTrace]) -> float:
    """The top of a scale for all these maps, in × uniform: where a typical word's brightest cells begin."""
    by_word = [
        np.sort(in_uniform_units(trace.alpha).reshape(len(trace.words), -1))[:, -BRIGHTEST_CELLS] for trace in traces
    ]
    return float(np.ceil(max(4, *(np.sort(values)[len(values) // 2] for values in by_word))))


def upsample(cells: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """As in the paper: enlarge 16 times and apply a Gaussian filter. The grid covers the whole photo."""
    blocks = resize(cells, np.multiply(cells.shape, UPSAMPLING), order=0)
    return resize(gaussian(blocks, BLUR_IN_CELLS * UPSAMPLING), shape[:2], order=1, mode="edge", anti_aliasing=False)


def brightness(level: np.ndarray) -> np.ndarray:
    """How much of the photo shows at `level`, from 0 to 1 of the scale."""
    return 1 - SHADE * (1 - np.clip(level, 0, 1) ** GAMMA)


def spotlight(photo: np.ndarray, alpha: np.ndarray, top: float) -> np.ndarray:
    level = upsample(in_uniform_units(alpha), photo.shape) / top
    return (photo * brightness(level)[..., None]).round().astype(np.uint8)


def cell_box(cell: int, grid: int, shape: tuple[int, ...]) -> tuple[float, float, float, float]:
    """Left, top, width and height of a row-major cell, in a photo's pixels."""
    row, column = divmod(int(cell), grid)
    height, width = shape[0] / grid, shape[1] / grid
    return column * width, row * height, width, height
