"""Traces in your own matplotlib figures, and as files. Nothing here touches pyplot or matplotlib's settings.

`look` is any of `colours`, `smooth`, `opacity`, `scale` and `top`: see `figures.look.Look`.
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
    from .figures import panels, sheets, wording

    (trace,), style = Scene.of([trace]).own, Look.from_dict(look)
    if word is None:
        if ax is None:
            return sheets.word_grid(trace, style)
        rows, columns = sheets.grid_shape(trace)
        corners = [(column / columns, 1 - (row + 0.85) / rows) for row in range(rows) for column in range(columns)]
        sheets.draw_words([ax.inset_axes((x, y, 0.95 / columns, 0.7 / rows)) for x, y in corners], trace, style, 9)
        ax.set_axis_off()
        return ax
    step, ax = trace.step_of(word), ax or sheets.NotebookFigure(layout="constrained").subplots()
    panels.draw_step(
        ax, panels.Backdrop.of(trace, sheets.LARGE_PIXELS), trace, step, sheets.top_of([trace], style), style
    )
    ax.set_title(wording.word_of(trace, step), parse_math=False)
    return ax


def plot_summary(trace: CaptionTrace, ax: "Axes | None" = None, **look: Any) -> "Axes":
    """Draw the photo with each thing that the caption names outlined and labelled, and return the axes."""
    from .figures import panels, sheets

    (trace,), style = Scene.of([trace]).own, Look.from_dict(look)
    ax = ax or sheets.NotebookFigure(layout="constrained").subplots()
    panels.draw_summary(
        ax, panels.Backdrop.of(trace, sheets.LARGE_PIXELS), trace, sheets.top_of([trace], style), style
    )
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
