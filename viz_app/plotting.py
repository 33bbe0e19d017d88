"""Traces in your own matplotlib figures, and as files. Nothing here touches pyplot or matplotlib's settings.

`look` is any of the options of `figures.look.Look`, such as `words`, `columns`, `title`, `colours` and `dpi`.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from sat_model import CaptionTrace
from sat_model.storage.files import write_atomically

from .figures.files import format_of, render
from .figures.look import Look
from .scenes import Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@overload
def plot(trace: CaptionTrace, word: None = None, ax: None = None, **look: Any) -> "Figure": ...
@overload
def plot(trace: CaptionTrace, word: int | str | None, ax: "Axes | None" = None, **look: Any) -> "Axes": ...
@overload
def plot(trace: CaptionTrace, *, ax: "Axes", **look: Any) -> "Axes": ...
def plot(trace: CaptionTrace, word: int | str | None = None, ax: "Axes | None" = None, **look: Any) -> "Axes | Figure":
    """Draw one word's map over the photo, and return the axes. A word is its number, from 0, or its text.

    Without a word, this gives the paper's figure, with one panel per word: as a new figure, or inside `ax`.
    """
    from .figures import lettering, panels, sheets, wording

    (trace,), style = Scene.of([trace]).own, Look.from_dict(look)
    if word is not None:
        step, ax = trace.step_of(word), ax or sheets.NotebookFigure(dpi=style.dpi, layout="constrained").subplots()
        lettering.require_order(trace.words[step])
        photo = panels.Backdrop.of(trace, sheets.LARGE_INCHES * style.dpi)
        panels.draw_step(ax, photo, trace, step, sheets.top_of([trace], style), style)
        sheets.title(ax, wording.word_of(trace, step) if style.title is None else style.title, _inches(ax))
        return ax
    lettering.require_order(trace.text)
    if ax is None:
        return sheets.word_grid(lettering.credited(trace), style)
    rows, columns = sheets.grid_shape(trace, style)
    corners = [(column / columns, 1 - (row + 0.85) / rows) for row in range(rows) for column in range(columns)]
    insets = [ax.inset_axes((x, y, 0.95 / columns, 0.7 / rows)) for x, y in corners]
    sheets.draw_words(insets, trace, style, _inches(ax) / columns, 9)
    sheets.title(ax, style.title or "", _inches(ax))
    ax.set_axis_off()
    return ax


def _inches(ax: "Axes") -> float:
    return ax.get_window_extent().width / ax.figure.dpi


def plot_summary(trace: CaptionTrace, ax: "Axes | None" = None, **look: Any) -> "Axes":
    """Draw the photo with each thing that the caption names outlined and labelled, and return the axes."""
    from .figures import lettering, panels, sheets

    (trace,), style = Scene.of([trace]).own, Look.from_dict(look)
    lettering.require_order(trace.text)
    ax = ax or sheets.NotebookFigure(dpi=style.dpi, layout="constrained").subplots()
    panels.draw_summary(ax, panels.Backdrop.of(trace, sheets.LARGE_INCHES * style.dpi), trace, style)
    if style.title is not None:
        sheets.title(ax, style.title, _inches(ax))
    return ax


def save(
    traces: CaptionTrace | Iterable[CaptionTrace],
    path: str | Path,
    *,
    compare: str | None = None,
    summary: bool = False,
    **look: Any,
) -> Path:
    """Write one trace, or several of one photo side by side, in the format that the path's extension names."""
    scene, path = Scene.of(traces), Path(path)
    suffix, compare = format_of(path), compare or ("all" if len(scene.own) > 1 else None)
    figure = render(scene, suffix, scene.own[0].model.name, compare, summary, Look.from_dict(look))
    write_atomically(path, figure)
    return path
