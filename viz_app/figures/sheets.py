"""Figures for slides and papers: one panel per word, a comparison, and the summary picture."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure

from sat_model import CaptionTrace, SatError

from . import heatmap
from .look import DEFAULT_LOOK, Look
from .panels import Backdrop, draw_photo, draw_step, draw_summary
from .wording import caption_of, is_given, maker_of, marks_of, note_of, phrase, short, whole_percent, word_of

PANEL_INCHES = 1.9
LOWEST_PANEL_INCHES = 0.5  # A line of text gets fewer, wider panels, so that it can be read.
NARROWEST_INCHES, WIDEST_INCHES = 6.5, 11.4  # of a figure whose columns are not chosen
COLUMNS = 6
MAX_PANELS = 400  # six models on the longest sentence
LARGE_INCHES = 7.5
FAINT = "0.3"


class NotebookFigure(Figure):
    """A notebook shows a plain `Figure` only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def word_grid(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> Figure:
    """The paper's figure: the photo, then one panel per word."""
    rows, columns = grid_shape(trace, look)
    width = max(_panel_inches(trace), NARROWEST_INCHES / columns)
    size = columns * width, rows * (width * _shape(trace) + 0.5) + 0.8
    figure = _sheet(size, caption_of(trace), [maker_of(trace), trace.credit], look)
    grid = figure.subplots(rows, columns, squeeze=False)
    draw_words(list(grid.flat), trace, look, width)
    legend(figure, grid, top_of([trace], look), look, marks_of([trace], look))
    return figure


def _shape(trace: CaptionTrace) -> float:
    """The height that a layout leaves the photo, for a width of 1."""
    return min(Backdrop.aspect_of(trace), 1.5)


def _panel_inches(trace: CaptionTrace, usual: float = PANEL_INCHES) -> float:
    return min(max(usual, LOWEST_PANEL_INCHES / _shape(trace)), WIDEST_INCHES)


def grid_shape(trace: CaptionTrace, look: Look) -> tuple[int, int]:
    require_few(panels := len(look.steps(trace)) + 1)
    most = max(1, min(COLUMNS, round(WIDEST_INCHES / _panel_inches(trace))))
    rows = math.ceil(panels / (look.columns or most))
    return rows, min(look.columns or math.ceil(panels / rows), panels)


def require_few(panels: int) -> None:
    if panels > MAX_PANELS:
        raise SatError(f"That figure would have {panels} panels, and the limit is {MAX_PANELS}. Choose fewer words=.")


def draw_words(panels: Sequence[Axes], trace: CaptionTrace, look: Look, inches: float, size: float = 12) -> None:
    """`inches` is the width of each panel."""
    photo, top = Backdrop.of(trace, inches * max(look.dpi, 190)), top_of([trace], look)
    for axes in panels:
        axes.set_axis_off()
    draw_photo(panels[0], photo)
    for step, axes in zip(look.steps(trace), panels[1:], strict=False):
        draw_step(axes, photo, trace, step, top, look)
        title(axes, word_of(trace, step), inches, size)
        _under(axes, note_of(trace, step, look), inches, size / 1.5)


def comparison(
    rows: Sequence[CaptionTrace], own: Sequence[CaptionTrace], coverage: bool, look: Look = DEFAULT_LOOK
) -> Figure:
    """One row per trace and one column per word, all on one scale. `coverage` leads each with its words' sum."""
    if look.columns:
        raise SatError("A comparison has one column for each word, so it takes words=, but not columns=.")
    top, width = top_of(rows, look), _panel_inches(rows[0], 1.35)
    columns = max(len(look.steps(trace)) for trace in rows)
    require_few(len(rows) * columns)
    one_sentence = len({trace.words for trace in rows}) == 1
    followed = one_sentence and any(map(is_given, rows))
    width = max(width, 5 / (columns + coverage))
    height = len(rows) * (max(0.7, width * _shape(rows[0])) + (0.35 if one_sentence else 0.65)) + 1
    heading = f"Every model follows {caption_of(rows[0])}" if followed else caption_of(rows[0]) * one_sentence
    figure = _sheet(((columns + coverage) * width + 2.4, height), heading, [rows[0].credit], look)
    grid = figure.subplots(len(rows), columns + coverage, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    captions = {trace.model.name: f"own caption: {trace.text}" for trace in own if followed and not is_given(trace)}
    for number, (row, trace) in enumerate(zip(grid, rows, strict=True)):
        photo = Backdrop.of(trace, width * max(look.dpi, 180))
        lines = [maker_of(trace, following=not followed), short(captions.get(trace.model.name, ""), 140)]
        label = "\n".join(textwrap.fill(line, 30) for line in lines if line)
        row[0].text(-0.06, 0.5, label, transform=row[0].transAxes, ha="right", va="center", size=9, parse_math=False)
        if coverage:
            draw_photo(row[0], photo, heatmap.coverage(photo.pixels, trace.alpha, look.smooth))
            _under(row[0], phrase("uneven", share=whole_percent(heatmap.unevenness(trace.alpha))), width)
        for step, axes in zip(look.steps(trace), row[int(coverage) :], strict=False):
            draw_step(axes, photo, trace, step, top, look)
            _under(axes, note_of(trace, step, look, probability=False), width)
            if number == 0 or not one_sentence:
                title(axes, word_of(trace, step), width)
    if coverage:
        title(grid[0, 0], phrase("allWords"), width)
        _coverage_legend(figure, grid[:, 0])
    legend(figure, grid[:, int(coverage) :], top, look, marks_of(rows, look))
    return figure


def summary(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> Figure:
    """The photo, with each thing that the caption names."""
    size = LARGE_INCHES, min(LARGE_INCHES * _shape(trace), 7) + 0.2
    figure = _sheet(size, caption_of(trace), [maker_of(trace), trace.credit], look)
    axes = figure.subplots()
    if draw_summary(axes, Backdrop.of(trace, LARGE_INCHES * look.dpi), trace, look):
        _under(axes, phrase("things") * look.outline, LARGE_INCHES, 10)
    else:
        _under(axes, "Nothing is outlined: no word names a thing and has a map that stands out.", LARGE_INCHES, 10)
    return figure


def top_of(traces: Sequence[CaptionTrace], look: Look) -> float:
    return look.top or heatmap.shared_top(traces)


def title(axes: Axes, text: str, inches: float, size: float = 12) -> None:
    """A phrase is wrapped, since two that were cut short could read alike."""
    axes.set_title(
        textwrap.fill(text, _letters(inches, size), max_lines=8, placeholder="…"), size=size, parse_math=False
    )


def _letters(inches: float, size: float) -> int:
    return max(8, int(inches * 72 / (0.56 * size)))


def _under(axes: Axes, text: str, inches: float, size: float = 8) -> None:
    fitted = text if len(text) <= _letters(inches, size) else text.replace(" · ", "\n")
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "center", "va": "top"}
    axes.annotate(fitted, (0.5, 0), (0, -3), size=size, color=FAINT, **place)


def legend(figure: Figure, beside: Any, top: float, look: Look, marks: str, place: Axes | None = None) -> None:
    """The scale under the axes `beside`, or in `place`. True colours have no scale, so only the `marks` are left."""
    under = np.full((256, 3), 128 if look.colours == "heat" else 255)
    ramp = ListedColormap(heatmap.tinted(under, np.linspace(0, 1, 256), look) / 255)
    size: dict[str, Any] = {} if place else {"shrink": min(1, 4 / figure.get_figwidth()), **_bar_place(figure, 32)}
    own_peak = look.scale == "word"
    scale = ScalarMappable(Normalize(0, 1 if own_peak else top), ramp)
    extend = "neither" if own_peak else "max"
    bar = figure.colorbar(scale, place, beside, orientation="horizontal", extend=extend, **size)
    if look.colours == "photo":
        bar.set_ticks([])
        for artist in [*bar.ax.collections, *bar.ax.patches, bar.ax.patch, *bar.ax.spines.values()]:
            artist.set_visible(False)
        bar.set_label(marks, size=9)
    else:
        bar.set_label(f"Attention, {'× ' + phrase('ownPeak') if own_peak else phrase('uniform')}. {marks}", size=9)


def _coverage_legend(figure: Figure, beside: Any) -> None:
    ramp = ListedColormap(heatmap.diverging(np.full((255, 3), 208), np.linspace(-1, 1, 255)) / 255)
    scale = ScalarMappable(Normalize(-1, 1), ramp)
    bar = figure.colorbar(scale, None, beside, orientation="horizontal", **_bar_place(figure, 11))
    bar.set_ticks([-1, 0, 1], labels=["¼", "1", "4"])
    bar.set_label(phrase("coverage"), size=9)


def _bar_place(figure: Figure, aspect: float) -> dict[str, Any]:
    return {"aspect": aspect, "pad": 0.1 / figure.get_figheight()}


def _sheet(size: tuple[float, float], heading: str, notes: Sequence[str], look: Look) -> Figure:
    """A figure with `size` inches left between its title and the `notes` at its foot."""
    head = textwrap.wrap(heading if look.title is None else short(look.title, 600), _letters(size[0], 13))
    foot = [line for note in notes for line in textwrap.wrap(short(note, 600), _letters(size[0], 8.5))]
    height = size[1] + 0.25 * len(head) + 0.16 * len(foot) + 0.1
    figure = NotebookFigure((size[0], height), dpi=look.dpi, layout="constrained")
    if head:
        figure.suptitle("\n".join(head), size=13, parse_math=False)
    if foot:
        figure.supxlabel("\n".join(foot), size=8.5, color=FAINT, parse_math=False)
    return figure
