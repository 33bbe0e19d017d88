"""An attention map over its photo, as pixels. static/draw/ draws the same picture in the browser."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from skimage.filters import gaussian
from skimage.measure import find_contours
from skimage.transform import resize

from sat_model import CaptionTrace

from .look import Look

UPSAMPLED_SIDE = 224  # 16 times the paper's grid
BLUR_IN_CELLS = 0.45
BRIGHTEST_CELLS = 6  # in every 196. Scaling to the single peak would leave the rest of a map too dark to see.
GAMMA = 0.7  # lifts faint attention; the legends follow it
# The muted photo's darkest and lightest greys. Heat is brighter and has colour, so the two cannot be confused.
MUTED = (30, 150)
# Stops along matplotlib's inferno, less its black end. Colour-blind viewers see them in the same order.
HEAT = np.array([(66, 10, 104), (147, 38, 103), (221, 81, 58), (252, 165, 10), (252, 255, 164)])
FULL_COVER = 0.6  # From this far up the scale, heat covers the photo as much as the opacity allows.
VEIL = (46, 42, 94)
CLEAR = 0.75  # From this far up the scale, the veil is gone.
OUTLINE_BLUR_IN_CELLS = 0.75  # Less leaves specks, which can draw a face.
FIELD_SIDE = 96  # in pixels, roughly, of the field that an outline is traced on
NEARLY_FLAT = 0.4  # A map that needs this share of the cells for half of its attention has no half that stands out.
DIMMED = 0.6  # how much light heat leaves outside the cell that hard attention read
PALE = (105, 240)  # the greys under a whole caption's attention
DOUBLINGS = 2  # Its scale runs from a quarter of an even share to four times it.
TOO_LITTLE = np.array([(67, 147, 195), (33, 102, 172), (5, 48, 97)])
TOO_MUCH = np.array([(244, 130, 80), (214, 60, 50), (130, 0, 31)])
STRIPES = 40  # along the photo's longer side
STRIPE, COVER = (255, 197, 61), (20, 20, 28)


def in_uniform_units(alpha: np.ndarray) -> np.ndarray:
    return alpha * alpha.shape[-1] * alpha.shape[-2]


def shared_top(traces: Sequence[CaptionTrace]) -> float:
    """The top of a scale for all these maps, in × uniform: where a typical word's brightest cells begin."""
    return float(np.ceil(max(4, *(_saved_top(trace) or _typical_top(trace) for trace in traces))))


def _typical_top(trace: CaptionTrace) -> float:
    ranked = np.sort(in_uniform_units(trace.alpha).reshape(len(trace.words), -1))
    brightest = max(BRIGHTEST_CELLS, ranked.shape[1] * BRIGHTEST_CELLS // 196)
    return float(np.sort(ranked[:, -brightest])[len(ranked) // 2]) if ranked.shape[1] >= brightest else 0


def _saved_top(trace: CaptionTrace) -> float:
    """A trace that was saved from the page keeps the scale that it shared with other models there."""
    with suppress(KeyError, ValueError):
        if (top := float((trace.screen or {})["top"])) <= 1e6:
            return top
    return 0


def half_region(alpha: np.ndarray) -> tuple[np.ndarray, float]:
    """The fewest cells that hold half of the attention, with any that tie, and their share of all cells."""
    ranked = np.sort(alpha.astype(float), axis=None)[::-1]
    count = int(np.searchsorted(ranked.cumsum(), ranked.sum() / 2 * (1 - 1e-9))) + 1
    return alpha >= ranked[count - 1], count / alpha.size


def is_nearly_flat(alpha: np.ndarray) -> bool:
    return half_region(alpha)[1] >= NEARLY_FLAT


def has_outline(trace: CaptionTrace, step: int, look: Look) -> bool:
    shows_alpha = trace.model.attention != "none" and not (look.glimpses and trace.location is not None)
    return look.outline and shows_alpha and not is_nearly_flat(trace.alpha[step])


def outline(alpha: np.ndarray, smooth: bool = True) -> list[np.ndarray]:
    """The line round half of the attention: loops of (x, y), as shares of the photo's width and height."""
    if is_nearly_flat(alpha):
        return []
    if not smooth:
        return border(half_region(alpha)[0])
    times = min(max(FIELD_SIDE // max(alpha.shape), 2), 6)
    blocks = _blocks(alpha, times)
    # A blur alone can rank a lone peak below a broad patch, so the peak's cell gets a hill of its full height.
    peak = np.reshape(np.unravel_index(alpha.argmax(), alpha.shape), (2, 1, 1))
    distances = np.square((np.indices(blocks.shape) + 0.5) / times - peak - 0.5).sum(0)
    hill = alpha.max() * np.exp(-distances / (2 * BLUR_IN_CELLS**2))
    field = np.maximum(gaussian(blocks, OUTLINE_BLUR_IN_CELLS * times, mode="constant"), hill)
    order = np.argsort(-field, axis=None)
    half = np.searchsorted(blocks.flat[order].cumsum(), blocks.sum() / 2)
    return _contours(field, field.flat[order[half]] * (1 - 1e-6))


def border(cells: np.ndarray) -> list[np.ndarray]:
    """The loops between some cells and the rest."""
    return _contours(_blocks(cells, 12), 0.5)


def _blocks(cells: np.ndarray, times: int) -> np.ndarray:
    return cells.astype(float).repeat(times, 0).repeat(times, 1)


def _contours(field: np.ndarray, level: float) -> list[np.ndarray]:
    """The field counts as 0 beyond its edge, so that every loop closes."""
    return [np.clip((line - 0.5) / field.shape, 0, 1)[:, ::-1] for line in find_contours(np.pad(field, 1), level)]


def upsample(cells: np.ndarray, shape: tuple[int, ...], smooth: bool = True) -> np.ndarray:
    """As in the paper: enlarge, and apply a Gaussian filter. The grid covers the whole photo."""
    if not smooth:
        return resize(cells, shape[:2], order=0, anti_aliasing=False)
    times = max(6, UPSAMPLED_SIDE // max(cells.shape))
    blurred = gaussian(_blocks(cells, times), BLUR_IN_CELLS * times)
    return resize(blurred, shape[:2], order=1, mode="edge", anti_aliasing=False)


def muted(photo: np.ndarray, greys: tuple[int, int] = MUTED) -> np.ndarray:
    grey = greys[0] + (greys[1] - greys[0]) * (photo @ (0.299, 0.587, 0.114)) / 255
    return grey[..., None].repeat(3, -1)


def tinted(photo: np.ndarray, level: np.ndarray, look: Look) -> np.ndarray:
    """The photo under a map of levels, from 0 to 1 of the scale."""
    if look.colours == "photo":
        return photo.astype(np.uint8)
    lifted = np.clip(level, 0, 1) ** GAMMA
    if look.colours == "veil":
        return _blend(photo, VEIL, look.opacity * (1 - np.minimum(1, lifted / CLEAR)))
    if look.colours == "spotlight":
        return _blend(photo, 0, look.opacity * (1 - lifted))
    return _blend(muted(photo), _ramp(HEAT, lifted), look.opacity * np.minimum(1, lifted / FULL_COVER))


def _ramp(stops: np.ndarray, level: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(level, np.linspace(0, 1, len(stops)), channel) for channel in stops.T], -1)


def _blend(photo: np.ndarray, colour: ArrayLike, cover: np.ndarray) -> np.ndarray:
    return (photo * (1 - cover[..., None]) + np.asarray(colour) * cover[..., None]).round().astype(np.uint8)


def overlay(photo: np.ndarray, alpha: np.ndarray, top: float, look: Look) -> np.ndarray:
    values = in_uniform_units(alpha)
    return tinted(
        photo, upsample(values, photo.shape, look.smooth) / (values.max() if look.scale == "word" else top), look
    )


def glimpse(photo: np.ndarray, read: np.ndarray, look: Look) -> np.ndarray:
    """The one cell that hard attention `read`, in its own colours, with the rest of the photo put in the shade."""
    shade = tinted(photo, np.zeros(photo.shape[:2]), look) * (DIMMED if look.colours == "heat" else 1)
    return np.where(upsample(read, photo.shape, smooth=False)[..., None], photo, shade).astype(np.uint8)


def unevenness(alpha: np.ndarray) -> float:
    """The share of a whole caption's α (C, rows, columns) that would have to move for every cell to get the same."""
    return float(np.abs(in_uniform_units(alpha).mean(0) - 1).mean() / 2)


def coverage(photo: np.ndarray, alpha: np.ndarray, smooth: bool) -> np.ndarray:
    """What λ penalises: each cell's attention over the whole caption, against an even share."""
    shares = upsample(in_uniform_units(alpha).mean(0), photo.shape, smooth)
    return diverging(muted(photo, PALE), np.log2(shares.clip(2**-DOUBLINGS, 2**DOUBLINGS)) / DOUBLINGS)


def diverging(ground: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Levels run from -1, in blue, to 1, in red."""
    colour = np.where(level[..., None] < 0, _ramp(TOO_LITTLE, -level), _ramp(TOO_MUCH, level))
    return _blend(ground, colour, 0.85 * np.abs(level) ** GAMMA)


def hatched(pixels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Stripes over the cells that attention may not go to."""
    gap = max(6, max(pixels.shape[:2]) / STRIPES)
    stripes = np.indices(pixels.shape[:2]).sum(0) % gap < gap / 5.6
    marked = stripes & upsample(cells, pixels.shape, smooth=False)
    return np.where(marked[..., None], (pixels + np.array(STRIPE)) / 2, pixels).astype(np.uint8)


def covered(pixels: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Blanks the cells that were hidden from the encoder."""
    return np.where(upsample(cells, pixels.shape, smooth=False)[..., None], COVER, pixels).astype(np.uint8)
