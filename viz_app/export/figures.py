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
from matplotlib.patheffects import withStroke
from PIL import Image, ImageColor
from skimage.measure import find_contours

from sat_model import CaptionTrace
from sat_model.comparisons import line_up
from sat_model.machine.terminal import printable
from sat_model.photos import open_photo

from . import heatmap
from .look import DEFAULT_LOOK, Look

PANEL_INCHES = 1.9
PANEL_PIXELS = 360
COLUMNS = 6
MARKER = "#00e5ff"
REGION = "#ffc53d"
FRAME_MILLISECONDS = 750


def word_grid(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> Figure:
    """The paper's figure: the photo, then one panel per word."""
    photo, top = _pixels(trace, PANEL_PIXELS), look.top or heatmap.shared_top([trace])
    count = len(trace.words) + 1
    columns = math.ceil(count / math.ceil(count / COLUMNS))
    figure, grid = _panels(math.ceil(count / columns), columns, photo, _heading(trace))
    _show(grid.flat[0], photo)
    _title(grid.flat[0], _short(trace.image, 24), size=9)
    for step, axes in enumerate(grid.flat[1:count]):
        _draw_step(axes, photo, trace, step, top, look)
        _title(axes, _word_label(trace, step))
        _under(axes, f"{_extent(trace, step, look)} · p {_percent(math.exp(min(0, trace.log_prob[step])))}")
    _legend(figure, grid, top, look)
    return figure


def comparison(
    shared: Sequence[CaptionTrace], own: Sequence[CaptionTrace], coverage: bool, look: Look = DEFAULT_LOOK
) -> Figure:
    """One row per trace and one column per word, all on one scale."""
    photo, top = _pixels(shared[0], PANEL_PIXELS * 2 // 3), look.top or heatmap.shared_top(shared)
    words, one_sentence = max(len(trace.words) for trace in shared), len({trace.words for trace in shared}) == 1
    models = len({trace.model.name for trace in shared}) > 1
    heading = f"Every model follows: {shared[0].text}" if models and one_sentence else shared[0].image
    figure, grid = _panels(len(shared), words + coverage, photo, heading, 1.35)
    if not one_sentence:
        figure.set_figheight(figure.get_figheight() + 0.3 * len(shared))
    captions = {trace.model.name: f"own caption: {trace.text}" for trace in own if trace.decoding.sentence is None}
    for number, (row, trace) in enumerate(zip(grid, shared, strict=True)):
        for step in range(len(trace.words)):
            _draw_step(row[step], photo, trace, step, top, look)
            _under(row[step], _extent(trace, step, look))
            if number == 0 or not one_sentence:
                _title(row[step], _word_label(trace, step))
        lines = [*look.labels[number : number + 1], _model_label(trace), captions.get(trace.model.name, "") * models]
        label = "\n".join(textwrap.fill(_short(line, 140), 28) for line in lines if line)
        row[0].text(-0.06, 0.5, label, transform=row[0].transAxes, ha="right", va="center", size=9, parse_math=False)
        if coverage:
            share = heatmap.in_uniform_units(trace.alpha).mean(0)
            extent = (0, photo.shape[1], photo.shape[0], 0)
            drawn = row[-1].imshow(share, cmap="PuOr_r", norm=TwoSlopeNorm(1, 0, 4), extent=extent)
            figures = f"penalty above\nits floor {trace.excess_penalty:.3f}\nentropy {trace.entropy.mean():.2f}"
            row[-1].text(1.06, 0.5, figures, transform=row[-1].transAxes, va="center", size=9)
    _legend(figure, grid[:, :words], top, look)
    if coverage:
        _title(grid[0, -1], "coverage")
        bar = figure.colorbar(drawn, ax=grid[:, -1], location="bottom", aspect=8, ticks=(0, 1, 4), extend="max")
        bar.set_label("× even share C/L")
    return figure


def animation(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> bytes:
    """A GIF with one frame per word."""
    photo, top, frames = _pixels(trace, 560), look.top or heatmap.shared_top([trace]), []
    figure = Figure((5.6, 5.6 * _aspect(photo) + 1.5), dpi=100)
    canvas, inch = FigureCanvasAgg(figure), 1 / figure.get_figheight()
    axes = figure.add_axes((0, 0.6 * inch, 1, 1 - 1.5 * inch))
    _legend(figure, None, top, look, figure.add_axes((0.25, 0.45 * inch, 0.5, 0.08 * inch)))
    so_far = figure.text(0.5, 1 - 0.1 * inch, "", ha="center", va="top", size=11, color="0.35", parse_math=False)
    for step in range(len(trace.words)):
        axes.clear()
        axes.set_axis_off()
        _draw_step(axes, photo, trace, step, top, look)
        _title(axes, _word_label(trace, step), size=20)
        so_far.set_text(printable(" ".join(trace.words[: step + 1]))[-64:])
        canvas.draw()
        frames.append(_in_gif_colours(np.asarray(canvas.buffer_rgba())[..., :3]))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=FRAME_MILLISECONDS, loop=0)
    return file.getvalue()


def _in_gif_colours(pixels: np.ndarray) -> Image.Image:
    """A palette fitted to the picture would lose the marks, which cover few pixels, so they get their own entries."""
    marks = np.array([ImageColor.getrgb(colour) for colour in (MARKER, REGION, "white")])
    fitted = Image.fromarray(pixels).quantize(256 - len(marks))
    palette, indices = fitted.getpalette() or [], np.array(fitted)
    for number, mark in enumerate(marks):
        indices[np.abs(pixels - mark).sum(-1) < 40] = len(palette) // 3 + number
    frame = Image.fromarray(indices)
    frame.putpalette([*palette, *marks.flatten().tolist()])
    return frame


def _model_label(trace: CaptionTrace) -> str:
    """The model, and anything that was done to it: a figure travels without the page that explained it."""
    model, decoding = trace.model, trace.decoding
    notes = [_short(line_up([model]).labels[model.name], 60)]
    notes += [f"sampled with seed {decoding.seed}"] * (decoding.seed is not None)
    notes += [f"from word {first.step + 1} it may not look at the hatched cells" for first in decoding.steering[:1]]
    notes += ["it cannot see the covered cells"] * bool(decoding.hidden)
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
        rows * (inches * _aspect(photo) + (0.2 if wide else 0.5)) + 1.2 + 0.3 * wide,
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


def _under(axes: Axes, text: str) -> None:
    axes.text(0.5, -0.03, text, transform=axes.transAxes, ha="center", va="top", size=8, color="0.3")


def _percent(share: float) -> str:
    return "<0.1%" if share < 0.001 else f"{100 * share:.{1 if share < 0.0995 else 0}f}%"


def _extent(trace: CaptionTrace, step: int, look: Look) -> str:
    if look.glimpses and trace.location is not None:
        return f"odds {_percent(trace.alpha[step].flat[trace.location[step]])}"
    return f"half in {max(1, math.floor(100 * heatmap.half_region(trace.alpha[step])[1] + 0.5))}%"


def _draw_step(axes: Axes, photo: np.ndarray, trace: CaptionTrace, step: int, top: float, look: Look) -> None:
    alpha, grid = trace.alpha[step], trace.alpha.shape[-1]
    if look.glimpses and trace.location is not None:
        pixels = heatmap.glimpse(photo, trace.location[step], grid, look)
    else:
        peak = heatmap.in_uniform_units(alpha).max()
        pixels = heatmap.overlay(photo, alpha, peak if look.scale == "word" else top, look)
        _outline(axes, heatmap.half_region(alpha)[0], photo.shape, "white", look.smooth)
    cells = np.arange(alpha.size).reshape(alpha.shape)
    allowed = next((each.cells for each in reversed(trace.decoding.steering) if each.step <= step), cells)
    barred = {heatmap.hatched: ~np.isin(cells, allowed), heatmap.covered: np.isin(cells, trace.decoding.hidden)}
    for mark, region in barred.items():
        if region.any():
            pixels = mark(pixels, region)
            _outline(axes, region, photo.shape, REGION, False)
    _show(axes, pixels)
    if trace.location is not None:
        left, upper, width, height = heatmap.cell_box(trace.location[step], grid, photo.shape)
        axes.add_patch(Rectangle((left, upper), width, height, fill=False, edgecolor=MARKER, linewidth=1.6))


def _outline(axes: Axes, cells: np.ndarray, shape: tuple[int, ...], colour: str, smooth: bool) -> None:
    if cells.all():
        return  # A flat map has no half that stands out.
    side = 6 * len(cells)
    inside = np.pad(heatmap.upsample(cells.astype(float), (side, side), smooth), 1)
    for line in find_contours(inside, heatmap.OUTLINE_LEVEL):
        y, x = (np.clip((line - 0.5) / side, 0, 1) * shape[:2]).T
        edge = [withStroke(linewidth=2, foreground="#000000aa")]
        axes.plot(x, y, color=colour, linewidth=1.1, path_effects=edge, scalex=False, scaley=False)


def _legend(figure: Figure, grid: np.ndarray | None, top: float, look: Look, place: Axes | None = None) -> None:
    outline = "The white line holds half of the attention."
    if look.colours == "photo":
        figure.supxlabel(outline, size=10)
        return
    under = np.full((256, 3), 255 if look.colours == "spotlight" else 128)
    ramp = ListedColormap(heatmap.tinted(under, np.linspace(0, 1, 256), look) / 255)
    size: dict[str, Any] = {} if place else {"shrink": min(1, 4 / figure.get_figwidth()), "aspect": 32, "pad": 0.02}
    own_peak = look.scale == "word"
    scale = ScalarMappable(Normalize(0, 1 if own_peak else top), ramp)
    bar = figure.colorbar(scale, place, grid, orientation="horizontal", extend="neither" if own_peak else "max", **size)
    bar.set_label(f"attention, × {'each map’s own peak' if own_peak else 'uniform'}. {outline}")
