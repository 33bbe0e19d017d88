"""Figures for slides and papers: one panel per word, a comparison, and the summary picture."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from sat_model import CaptionTrace, SatError

from . import heatmap
from .look import DEFAULT_LOOK, Look
from .panels import Backdrop, draw_photo, draw_step, draw_summary
from .summary import things_of
from .wording import caption_of, is_given, maker_of, note_of, short, whole_percent, word_of

PANEL_INCHES = 1.9
PANEL_PIXELS = 360
LARGE_PIXELS = 1000
COLUMNS = 6
FAINT = "0.3"
OUTLINE = "The white line holds half of the attention."


class NotebookFigure(Figure):
    """A notebook shows a plain `Figure` only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def word_grid(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> Figure:
    """The paper's figure: the photo, then one panel per word."""
    photo, (rows, columns) = Backdrop.of(trace, PANEL_PIXELS), grid_shape(trace)
    size = max(columns * PANEL_INCHES, 6.5), rows * (PANEL_INCHES * photo.aspect + 0.5) + 0.8
    figure = _sheet(size, f"{caption_of(trace)}  ·  {maker_of(trace)}", trace.credit)
    grid = figure.subplots(rows, columns, squeeze=False)
    draw_words(list(grid.flat), trace, look)
    legend(figure, grid, top_of([trace], look), look)
    return figure


def grid_shape(trace: CaptionTrace) -> tuple[int, int]:
    rows = math.ceil((len(trace.words) + 1) / COLUMNS)
    return rows, math.ceil((len(trace.words) + 1) / rows)


def draw_words(panels: Sequence[Axes], trace: CaptionTrace, look: Look, size: float = 12) -> None:
    photo, top = Backdrop.of(trace, PANEL_PIXELS), top_of([trace], look)
    for axes in panels:
        axes.set_axis_off()
    draw_photo(panels[0], photo)
    title(panels[0], short(trace.image, 24), 0.75 * size)
    for step, axes in enumerate(panels[1 : len(trace.words) + 1]):
        draw_step(axes, photo, trace, step, top, look)
        title(axes, word_of(trace, step), size)
        _under(axes, note_of(trace, step, look), size / 1.5)


def comparison(
    rows: Sequence[CaptionTrace], own: Sequence[CaptionTrace], coverage: bool, look: Look = DEFAULT_LOOK
) -> Figure:
    """One row per trace and one column per word, all on one scale. `coverage` leads each with its words' sum."""
    photo, top = Backdrop.of(rows[0], PANEL_PIXELS * 2 // 3), top_of(rows, look)
    columns = max(len(trace.words) for trace in rows) + coverage
    one_sentence = len({trace.words for trace in rows}) == 1
    followed = one_sentence and any(map(is_given, rows))
    size = max(columns * 1.35, 5) + 2.4, len(rows) * (max(0.7, 1.35 * photo.aspect) + (0.25 if one_sentence else 0.55))
    heading = f"Every model follows: {rows[0].text}" if followed else rows[0].image
    figure = _sheet((size[0], size[1] + 1), short(heading, 600), rows[0].credit)
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    captions = {trace.model.name: f"own caption: {trace.text}" for trace in own if followed and not is_given(trace)}
    for number, (row, trace) in enumerate(zip(grid, rows, strict=True)):
        given = "given sentence" * (is_given(trace) and not followed)
        lines = [maker_of(trace), given, short(captions.get(trace.model.name, ""), 140)]
        label = "\n".join(textwrap.fill(line, 30) for line in lines if line)
        row[0].text(-0.06, 0.5, label, transform=row[0].transAxes, ha="right", va="center", size=9, parse_math=False)
        if coverage:
            draw_photo(row[0], photo, heatmap.summed(photo.pixels, trace.alpha))
            _under(row[0], f"{whole_percent(heatmap.unread(trace.alpha).mean())}% unread")
        for step, axes in enumerate(row[int(coverage) :][: len(trace.words)]):
            draw_step(axes, photo, trace, step, top, look)
            _under(axes, note_of(trace, step, look, probability=False))
            if number == 0 or not one_sentence:
                title(axes, word_of(trace, step))
    if coverage:
        title(grid[0, 0], "all words")
    legend(figure, grid, top, look, OUTLINE + " An unread cell got under a quarter of an even share." * coverage)
    return figure


def summary(trace: CaptionTrace, look: Look = DEFAULT_LOOK) -> Figure:
    """The photo, with each thing that the caption names."""
    photo, top = Backdrop.of(trace, LARGE_PIXELS), top_of([trace], look)
    figure = _sheet((7.5, min(7.5 * photo.aspect, 7) + 0.8), f"{caption_of(trace)}\n{maker_of(trace)}", trace.credit)
    axes = figure.subplots()
    draw_summary(axes, photo, trace, top, look)
    if things_of(trace):
        legend(figure, axes, top, look, "Each line holds half of that word’s attention.")
    else:
        _under(axes, "Nothing is outlined: no word names a thing and has a map that stands out.", 10)
    return figure


def require_letters(traces: Sequence[CaptionTrace]) -> None:
    """Matplotlib draws an empty box for a letter that its font lacks, which would leave a map without its word."""
    for word in {word_of(trace, step) for trace in traces for step in range(len(trace.words))}:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            text_to_path.get_text_width_height_descent(word, FontProperties(), ismath=False)
        if any("missing from" in str(warning.message) for warning in caught):
            raise SatError(
                f"Matplotlib's font cannot write “{word}”. Save the figure as SVG or HTML, or set font.family in "
                "matplotlibrc to a font that can."
            )


def top_of(traces: Sequence[CaptionTrace], look: Look) -> float:
    return look.top or heatmap.shared_top(traces)


def title(axes: Axes, text: str, size: float = 12) -> None:
    axes.set_title(text, size=size, parse_math=False)


def legend(figure: Figure, beside: Any, top: float, look: Look, note: str = OUTLINE, place: Axes | None = None) -> None:
    """The scale under the axes `beside`, or in `place`. True colours have no scale, so only the note is left."""
    under = np.full((256, 3), 128 if look.colours == "heat" else 255)
    ramp = ListedColormap(heatmap.tinted(under, np.linspace(0, 1, 256), look) / 255)
    size: dict[str, Any] = {} if place else {"shrink": min(1, 4 / figure.get_figwidth()), "aspect": 32, "pad": 0.02}
    own_peak = look.scale == "word"
    scale = ScalarMappable(Normalize(0, 1 if own_peak else top), ramp)
    extend = "neither" if own_peak else "max"
    bar = figure.colorbar(scale, place, beside, orientation="horizontal", extend=extend, **size)
    if look.colours == "photo":
        bar.set_ticks([])
        for artist in [*bar.ax.collections, *bar.ax.patches, bar.ax.patch, *bar.ax.spines.values()]:
            artist.set_visible(False)
        bar.set_label(note)
    else:
        bar.set_label(f"attention, × {'each map’s own peak' if own_peak else 'uniform'}. {note}")


def _sheet(size: tuple[float, float], heading: str, credit: str) -> Figure:
    """A figure with `size` inches left between its heading and the photo's credit."""
    lines = [line for part in heading.split("\n") for line in textwrap.wrap(part, int(size[0] * 9))]
    figure = NotebookFigure((size[0], size[1] + 0.25 * len(lines) + 0.3), dpi=130, layout="constrained")
    figure.suptitle("\n".join(lines), size=13, parse_math=False)
    if credit:
        figure.supxlabel(textwrap.fill(short(credit, 300), int(size[0] * 15)), size=8, color=FAINT, parse_math=False)
    return figure


def _under(axes: Axes, text: str, size: float = 8) -> None:
    axes.text(0.5, -0.03, text, transform=axes.transAxes, ha="center", va="top", size=size, color=FAINT)
