"""One picture on one pair of axes, in the coordinates of the photo's own pixels."""

import io
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from PIL import Image

from sat_model import CaptionTrace
from sat_model.photos import open_photo

from . import heatmap
from .look import Look
from .summary import COLOURS, things_of
from .wording import short

MARKER = "#00e5ff"
REGION = "#ffc53d"
TINT = 0.22
_LABEL_POINTS = 12
_MOST_PIXELS = 2048


class Backdrop(NamedTuple):
    pixels: np.ndarray
    size: tuple[int, int]  # the original's width and height

    @classmethod
    def of(cls, trace: CaptionTrace, pixels_wide: float) -> "Backdrop":
        aspect = cls.aspect_of(trace)
        width = min(pixels_wide * min(1, 1.5 / aspect), _MOST_PIXELS)
        size = max(1, round(width)), max(1, round(width * aspect))
        if trace.photo is None:
            return cls(np.full((*size[::-1], 3), 220, dtype=np.uint8), trace.photo_size or size)
        image = open_photo(trace.photo, trace.image).decode()
        return cls(np.asarray(image.resize(size)), trace.photo_size or image.size)

    @staticmethod
    def aspect_of(trace: CaptionTrace) -> float:
        """The photo's height, for a width of 1."""
        width, height = Image.open(io.BytesIO(trace.photo)).size if trace.photo else trace.photo_size or (1, 1)
        return height / width


def draw_photo(axes: Axes, photo: Backdrop, pixels: np.ndarray | None = None) -> None:
    axes.imshow(photo.pixels if pixels is None else pixels, extent=(0, photo.size[0], photo.size[1], 0), origin="upper")
    axes.set_axis_off()


def draw_step(axes: Axes, photo: Backdrop, trace: CaptionTrace, step: int, top: float, look: Look) -> None:
    alpha = trace.alpha[step]
    if look.glimpses and trace.location is not None:
        pixels = heatmap.glimpse(photo.pixels, np.arange(alpha.size).reshape(alpha.shape) == trace.location[step], look)
    else:
        pixels = heatmap.overlay(photo.pixels, alpha, top, look)
    if heatmap.has_outline(trace, step, look):
        _draw_loops(axes, photo, heatmap.outline(alpha, look.smooth), "white")
    draw_photo(axes, photo, _with_barred_cells(axes, photo, pixels, trace, step))
    if trace.location is not None:
        row, column = divmod(int(trace.location[step]), alpha.shape[1])
        width, height = np.divide(photo.size, alpha.shape[::-1])
        axes.add_patch(Rectangle((column * width, row * height), width, height, fill=False, color=MARKER, lw=1.6))


def draw_summary(axes: Axes, photo: Backdrop, trace: CaptionTrace, look: Look) -> bool:
    """The photo in its own colours, with each thing outlined, tinted and labelled. False if there is no such thing."""
    things = things_of(trace, None if look.words is None else look.steps(trace))
    draw_photo(axes, photo, _with_barred_cells(axes, photo, photo.pixels, trace, len(trace.words) - 1))
    labels: list[tuple[float, float, float]] = []
    for thing, colour in zip(things, COLOURS, strict=False):
        loops = heatmap.outline(thing.alpha, look.smooth)
        region = Path.make_compound_path(*(Path(loop * photo.size, closed=True) for loop in loops))
        axes.add_artist(PathPatch(region, facecolor=colour, alpha=TINT, linewidth=0))
        if look.outline:
            _draw_loops(axes, photo, loops, colour)
        name = short(thing.name, 60)
        x, y = _free_place(axes, max(loops, key=_area), name, labels)
        axes.text(
            x * photo.size[0],
            y * photo.size[1],
            name,
            size=_LABEL_POINTS,
            weight="bold",
            color="#14132b",
            ha="center",
            va="center",
            parse_math=False,
            bbox={"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "#000000aa", "linewidth": 0.6},
        )
    return bool(things)


def _area(loop: np.ndarray) -> float:
    x, y = loop.T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)


def _with_barred_cells(axes: Axes, photo: Backdrop, pixels: np.ndarray, trace: CaptionTrace, step: int) -> np.ndarray:
    """Marks the cells that a steered trace may not look at, or cannot see."""
    if not (decoding := trace.decoding):
        return pixels
    cells = np.arange(trace.alpha[step].size).reshape(trace.grid)
    allowed = next((each.cells for each in reversed(decoding.steering) if each.step <= step), cells)
    barred = {heatmap.hatched: ~np.isin(cells, allowed), heatmap.covered: np.isin(cells, decoding.hidden)}
    for mark, region in barred.items():
        if region.any():
            pixels = mark(pixels, region)
            _draw_loops(axes, photo, heatmap.border(region), REGION)
    return pixels


def _free_place(
    axes: Axes, loop: np.ndarray, name: str, taken: list[tuple[float, float, float]]
) -> tuple[float, float]:
    """The highest point of the loop where its label covers no other, kept inside the photo. It joins `taken`."""
    axes.apply_aspect()
    em_across, em_down = _LABEL_POINTS / 72 / _inches(axes)
    reach, height = min(0.5, (0.36 * len(name) + 0.4) * em_across), min(1, 1.8 * em_down)
    points = loop[loop[:, 1].argsort()]
    points[:, 1] += 0.3 * height * np.sign(points[:, 1] - points[:, 1].mean())  # outwards, off the thing itself
    places = np.clip(points, (reach, height / 2), (1 - reach, 1 - height / 2))
    x, y = next(
        ((x, y) for x, y in places if all(abs(x - u) > reach + r or abs(y - v) > height for u, v, r in taken)),
        places[-1],
    )
    taken.append((x, y, reach))
    return x, y


def _inches(axes: Axes) -> np.ndarray:
    return np.divide(axes.get_window_extent().size, axes.figure.dpi)


def _draw_loops(axes: Axes, photo: Backdrop, loops: list[np.ndarray], colour: str) -> None:
    width = np.clip(0.4 * _inches(axes).min(), 1.1, 2)  # points
    edge = [withStroke(linewidth=1.8 * width, foreground="#000000aa")]
    for loop in loops:
        x, y = (loop * photo.size).T
        axes.plot(x, y, "-", color=colour, linewidth=width, path_effects=edge, scalex=False, scaley=False)
