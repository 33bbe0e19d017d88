"""An attention map over its photo, as pixels. static/draw/ draws the same picture in the browser."""

from collections.abc import Sequence

import numpy as np
from skimage.filters import gaussian
from skimage.transform import resize

from sat_model import CaptionTrace

from .look import Look

UPSAMPLING = 16
BLUR_IN_CELLS = 0.45
SHADE = Look.opacity  # how dark the spotlight leaves the photo where attention is zero
BRIGHTEST_CELLS = 6  # Scaling to the single peak would leave the rest of a map too dark to see.
GAMMA = 0.7  # lifts faint attention; the legends follow it
# The muted photo's darkest and lightest greys. Heat is brighter and has colour, so the two cannot be confused.
MUTED = (30, 150)
# Stops along matplotlib's inferno, less its black end. Colour-blind viewers see them in the same order.
HEAT = np.array([(66, 10, 104), (147, 38, 103), (221, 81, 58), (252, 165, 10), (252, 255, 164)])
FULL_COVER = 0.6  # From this far up the scale, heat covers the photo as much as the opacity allows.
OUTLINE_LEVEL = 0.42  # Where a blurred set of cells is cut. At a half, a lone cell would all but vanish.
UNREAD = 0.6  # how much light is left outside the cell that hard attention read
STRIPES = 40  # along the photo's longer side
STRIPE, COVER = (255, 197, 61), (20, 20, 28)


def in_uniform_units(alpha: np.ndarray) -> np.ndarray:
    return alpha * alpha.shape[-1] * alpha.shape[-2]


def shared_top(traces: Sequence[CaptionTrace]) -> float:
    """The top of a scale for all these maps, in × uniform: where a typical word's brightest cells begin."""
    by_word = [
        np.sort(in_uniform_units(trace.alpha).reshape(len(trace.words), -1))[:, -BRIGHTEST_CELLS] for trace in traces
    ]
    return float(np.ceil(max(4, *(np.sort(values)[len(values) // 2] for values in by_word))))


def half_region(alpha: np.ndarray) -> tuple[np.ndarray, float]:
    """The fewest cells that hold half of the attention, with any that tie, and the share of the photo that takes."""
    ranked = np.sort(alpha.astype(float), axis=None)[::-1]
    count = int(np.searchsorted(ranked.cumsum(), ranked.sum() / 2 * (1 - 1e-9))) + 1
    return alpha >= ranked[count - 1], count / alpha.size


def upsample(cells: np.ndarray, shape: tuple[int, ...], smooth: bool = True) -> np.ndarray:
    """As in the paper: enlarge 16 times and apply a Gaussian filter. The grid covers the whole photo."""
    if not smooth:
        return resize(cells, shape[:2], order=0, anti_aliasing=False)
    blocks = resize(cells, np.multiply(cells.shape, UPSAMPLING), order=0)
    return resize(gaussian(blocks, BLUR_IN_CELLS * UPSAMPLING), shape[:2], order=1, mode="edge", anti_aliasing=False)


def brightness(level: np.ndarray, shade: float = SHADE) -> np.ndarray:
    """How much of the photo the spotlight shows at `level`, from 0 to 1 of the scale."""
    return 1 - shade * (1 - np.clip(level, 0, 1) ** GAMMA)


def muted(photo: np.ndarray) -> np.ndarray:
    grey = MUTED[0] + (MUTED[1] - MUTED[0]) * (photo @ (0.299, 0.587, 0.114)) / 255
    return grey[..., None].repeat(3, -1)


def tinted(photo: np.ndarray, level: np.ndarray, look: Look) -> np.ndarray:
    """The photo under a map of levels, from 0 to 1 of the scale."""
    if look.colours == "photo":
        return photo.astype(np.uint8)
    if look.colours == "spotlight":
        return (photo * brightness(level, look.opacity)[..., None]).round().astype(np.uint8)
    lifted = np.clip(level, 0, 1) ** GAMMA
    heat = np.stack([np.interp(lifted, np.linspace(0, 1, len(HEAT)), channel) for channel in HEAT.T], -1)
    cover = look.opacity * np.minimum(1, lifted / FULL_COVER)[..., None]
    return (muted(photo) * (1 - cover) + heat * cover).round().astype(np.uint8)


def overlay(photo: np.ndarray, alpha: np.ndarray, top: float, look: Look) -> np.ndarray:
    return tinted(photo, upsample(in_uniform_units(alpha), photo.shape, look.smooth) / top, look)


def spotlight(photo: np.ndarray, alpha: np.ndarray, top: float) -> np.ndarray:
    return overlay(photo, alpha, top, Look(colours="spotlight"))


def glimpse(photo: np.ndarray, cell: int, grid: int, look: Look) -> np.ndarray:
    """The one cell that hard attention read, in its own colours, with the rest of the photo put in the shade."""
    read = upsample((np.arange(grid * grid) == cell).reshape(grid, grid), photo.shape, smooth=False)
    shade = tinted(photo, np.zeros(photo.shape[:2]), look) * (UNREAD if look.colours == "heat" else 1)
    return np.where(read[..., None], photo, shade).astype(np.uint8)


def hatched(pixels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Stripes over the cells that attention may not go to."""
    gap = max(6, max(pixels.shape[:2]) / STRIPES)
    stripes = np.indices(pixels.shape[:2]).sum(0) % gap < gap / 5.6
    marked = stripes & upsample(cells, pixels.shape, smooth=False)
    return np.where(marked[..., None], (pixels + np.array(STRIPE)) / 2, pixels).astype(np.uint8)


def covered(pixels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Blanks the cells that were hidden from the encoder."""
    return np.where(upsample(cells, pixels.shape, smooth=False)[..., None], COVER, pixels).astype(np.uint8)


def cell_box(cell: int, grid: int, shape: tuple[int, ...]) -> tuple[float, float, float, float]:
    """Left, top, width and height of a row-major cell, in a photo's pixels."""
    row, column = divmod(int(cell), grid)
    height, width = shape[0] / grid, shape[1] / grid
    return column * width, row * height, width, height
