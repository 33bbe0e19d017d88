"""One picture on one pair of axes, in the coordinates of the photo's own pixels."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from sat_model import CaptionTrace
from sat_model.photos import open_photo

from . import heatmap
from .look import Look
from .summary import COLOURS, main_loops, things_of
from .wording import short

MARKER = "#00e5ff"
REGION = "#ffc53d"
_LABEL_POINTS = 12


class Backdrop(NamedTuple):
    pixels: np.ndarray
    size: tuple[int, int]  # the original's width and height

    @classmethod
    def of(cls, trace: CaptionTrace, side: int) -> "Backdrop":
        if trace.photo is None:
            return cls(np.full((side, side, 3), 220, dtype=np.uint8), (side, side))
        image = open_photo(trace.photo, trace.image).decode()
        width, height = (max(1, round(length * side / max(image.size))) for length in image.size)
        return cls(np.asarray(image.resize((width, height))), trace.photo_size or image.size)

    @property
    def aspect(self) -> float:
        """The height that a layout leaves it, for a width of 1."""
        return float(np.clip(self.pixels.shape[0] / self.pixels.shape[1], 0.25, 1.5))


def draw_photo(axes: Axes, photo: Backdrop, pixels: np.ndarray | None = None) -> None:
    axes.imshow(photo.pixels if pixels is None else pixels, extent=(0, photo.size[0], photo.size[1], 0), origin="upper")
    axes.set_axis_off()


def draw_step(axes: Axes, photo: Backdrop, trace: CaptionTrace, step: int, top: float, look: Look) -> None:
    alpha = trace.alpha[step]
    if look.glimpses and trace.location is not None:
        pixels = heatmap.glimpse(photo.pixels, np.arange(alpha.size).reshape(alpha.shape) == trace.location[step], look)
    else:
        pixels = heatmap.overlay(photo.pixels, alpha, top, look)
        _draw_loops(axes, photo, heatmap.outline(alpha, look.smooth), "white")
    draw_photo(axes, photo, _with_barred_cells(axes, photo, pixels, trace, step))
    if trace.location is not None:
        row, column = divmod(int(trace.location[step]), alpha.shape[1])
        width, height = np.divide(photo.size, alpha.shape[::-1])
        axes.add_patch(Rectangle((column * width, row * height), width, height, fill=False, color=MARKER, lw=1.6))


def draw_summary(axes: Axes, photo: Backdrop, trace: CaptionTrace, top: float, look: Look) -> None:
    """Each thing that the caption names, outlined and labelled. Without one, the photo is left as it is."""
    things = things_of(trace)
    pixels = photo.pixels
    if things:
        pixels = heatmap.overlay(pixels, np.max([thing.alpha for thing in things], 0), top, look)
    draw_photo(axes, photo, _with_barred_cells(axes, photo, pixels, trace, len(trace.words) - 1))
    labels: list[tuple[float, float, float]] = []
    for thing, colour in zip(things, COLOURS, strict=False):
        loops = main_loops(heatmap.outline(thing.alpha))
        _draw_loops(axes, photo, loops if look.smooth else heatmap.outline(thing.alpha, smooth=False), colour)
        name = short(thing.name, 30)
        x, y = _free_place(axes, loops[0], name, labels)
        axes.text(
            x * photo.size[0],
            y * photo.size[1],
            name,
            size=_LABEL_POINTS,
            weight="bold",
            color="#1b1a2e",
            ha="center",
            va="center",
            parse_math=False,
            bbox={"boxstyle": "round,pad=0.25", "facecolor": colour, "edgecolor": "#000000aa", "linewidth": 0.6},
        )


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
