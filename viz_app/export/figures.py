"""Figures for slides and papers: one panel per word, the two comparisons, and an animation."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from sat_model import CaptionTrace
from sat_model.photos import open_photo
from sat_model.text import printable

from . import heatmap

PANEL_INCHES = 1.9
PANEL_PIXELS = 360
COLUMNS = 6
MARKER = "#00e5ff"
FRAME_MILLISECONDS = 750


def word_grid(trace: CaptionTrace) -> Figure:
    """The paper's figure: the photo, then one panel per word."""
    photo, top = _pixels(trace, PANEL_PIXELS), heatmap.shared_top([trace])
    count = len(trace.words) + 1
    columns = math.ceil(count / math.ceil(count / COLUMNS))
    figure, grid = _panels(math.ceil(count / columns), columns, photo, _heading(trace))
    _show(grid.flat[0], photo)
    _title(grid.flat[0], _short(trace.image, 24), size=9)
    for step, axes in enumerate(grid.flat[1:count]):
        _draw_step(axes, photo, trace, step, top)
        _title(axes, _word_label(trace, step))
    _legend(figure, grid, top)
    return figure


def comparison(shared: Sequence[CaptionTrace], own: Sequence[CaptionTrace], coverage: bool) -> Figure:
    """One row per model and one column per word of their shared sentence, all on one scale."""
    photo, top, words = _pixels(shared[0], PANEL_PIXELS * 2 // 3), heatmap.shared_top(shared), len(shared[0].words)
    figure, grid = _panels(len(shared), words + coverage, photo, f"Every model follows: {shared[0].text}", 1.35)
    captions = {
        trace.model.name: printable(f"own caption: {trace.text}") for trace in own if trace.decoding.sentence is None
    }
    for row, trace in zip(grid, shared, strict=True):
        for step in range(words):
            _draw_step(row[step], photo, trace, step, top)
            if trace is shared[0]:
                _title(row[step], _word_label(trace, step))
        label = "\n".join(textwrap.fill(line, 28) for line in (_model_label(trace), captions.get(trace.model.name, "")))
        row[0].text(-0.06, 0.5, label, transform=row[0].transAxes, ha="right", va="center", size=9, parse_math=False)
        if coverage:
            share = heatmap.in_uniform_units(trace.alpha).mean(0)
            extent = (0, photo.shape[1], photo.shape[0], 0)
            drawn = row[-1].imshow(share, cmap="PuOr_r", norm=TwoSlopeNorm(1, 0, 4), extent=extent)
            figures = f"penalty above\nits floor {trace.excess_penalty:.3f}\nentropy {trace.entropy.mean():.2f}"
            row[-1].text(1.06, 0.5, figures, transform=row[-1].transAxes, va="center", size=9)
    _legend(figure, grid[:, :words], top)
    if coverage:
        _title(grid[0, -1], "coverage")
        bar = figure.colorbar(drawn, ax=grid[:, -1], location="bottom", aspect=8, ticks=(0, 1, 4), extend="max")
        bar.set_label("× even share C/L")
    return figure


def animation(trace: CaptionTrace) -> bytes:
    """A GIF with one frame per word."""
    photo, top, frames = _pixels(trace, 560), heatmap.shared_top([trace]), []
    figure = Figure((5.6, 5.6 * _aspect(photo) + 1.5), dpi=100)
    canvas, inch = FigureCanvasAgg(figure), 1 / figure.get_figheight()
    axes = figure.add_axes((0, 0.6 * inch, 1, 1 - 1.5 * inch))
    _legend(figure, None, top, figure.add_axes((0.25, 0.45 * inch, 0.5, 0.08 * inch)))
    so_far = figure.text(0.5, 1 - 0.1 * inch, "", ha="center", va="top", size=11, color="0.35", parse_math=False)
    for step in range(len(trace.words)):
        axes.clear()
        axes.set_axis_off()
        _draw_step(axes, photo, trace, step, top)
        _title(axes, _word_label(trace, step), size=20)
        so_far.set_text(printable(" ".join(trace.words[: step + 1]))[-64:])
        canvas.draw()
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0)
    return file.getvalue()


def _model_label(trace: CaptionTrace) -> str:
    """The model, and anything that was done to it: a figure travels without the page that explained it."""
    model, decoding = trace.model, trace.decoding
    notes = ["hard attention" if model.attention == "hard" else f"λ = {model.lam:g}"]
    notes += [f"sampled with seed {decoding.seed}"] * (decoding.seed is not None)
    notes += [f"steered from word {steering.step + 1}" for steering in decoding.steering[:1]]
    return f"{_short(model.name, 40)} ({', '.join(notes)})"


def _heading(trace: CaptionTrace) -> str:
    given = "Following: " * (trace.decoding.sentence is not None)
    return f"{given}{trace.text}{' … (cut short)' * trace.truncated}  ·  {_model_label(trace)}"


def _word_label(trace: CaptionTrace, step: int) -> str:
    return _short(trace.words[step], 18) + " (unknown)" * bool(trace.unknown[step])


def _short(text: str, most: int) -> str:
    shown = printable(text)  # A control character would make an SVG unreadable.
    return shown if len(shown) <= most else shown[: most - 1] + "…"


def _pixels(trace: CaptionTrace, side: int) -> np.ndarray:
    if trace.photo is None:
        return np.full((side, side, 3), 220, dtype=np.uint8)
    image = open_photo(trace.photo, trace.image).decode()
    scale = side / max(image.size)
    return np.asarray(image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale)))))


def _aspect(photo: np.ndarray) -> float:
    return float(np.clip(photo.shape[0] / photo.shape[1], 0.25, 1.5))


def _panels(
    rows: int, columns: int, photo: np.ndarray, heading: str, inches: float = PANEL_INCHES
) -> tuple[Figure, np.ndarray]:
    wide = inches < PANEL_INCHES  # A comparison has labels beside its rows, and titles over the first only.
    size = (
        max(columns * inches, 5) + 2.8 * wide,
        rows * (inches * _aspect(photo) + (0.05 if wide else 0.35)) + 1.2 + 0.3 * wide,
    )
    figure = Figure(size, dpi=130, layout="constrained")
    figure.suptitle(textwrap.fill(printable(heading), int(size[0] * 9)), size=13, parse_math=False)
    grid = figure.subplots(rows, columns, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    return figure, grid


def _show(axes: Axes, pixels: np.ndarray) -> None:
    axes.imshow(pixels, extent=(0, pixels.shape[1], pixels.shape[0], 0))


def _title(axes: Axes, text: str, size: float = 12) -> None:
    axes.set_title(text, size=size, parse_math=False)


def _draw_step(axes: Axes, photo: np.ndarray, trace: CaptionTrace, step: int, top: float) -> None:
    _show(axes, heatmap.spotlight(photo, trace.alpha[step], top))
    if trace.location is not None:
        left, upper, width, height = heatmap.cell_box(trace.location[step], trace.alpha.shape[-1], photo.shape)
        axes.add_patch(Rectangle((left, upper), width, height, fill=False, edgecolor=MARKER, linewidth=1.6))


def _legend(figure: Figure, grid: np.ndarray | None, top: float, place: Axes | None = None) -> None:
    greys = ListedColormap(heatmap.brightness(np.linspace(0, 1, 256))[:, None].repeat(3, 1))
    size: dict[str, Any] = {} if place else {"shrink": min(1, 4 / figure.get_figwidth()), "aspect": 32, "pad": 0.02}
    bar = figure.colorbar(
        ScalarMappable(Normalize(0, top), greys), place, grid, orientation="horizontal", extend="max", **size
    )
    bar.set_label("attention, × uniform")
