"""A scene as a file: PNG, SVG, PDF, GIF, JSON or HTML."""

import io
import threading
import warnings
from collections.abc import Sequence
from typing import Any

from sat_model import CaptionTrace, SatError
from sat_model.comparisons import line_up

from ..pages import scene_page
from ..scenes import Scene
from .look import Look

FORMATS = ("png", "svg", "pdf", "gif", "json", "html")
COMPARISONS = ("soft-hard", "lambda", "all")
MAX_PANELS = 400  # six models on the longest sentence
_drawing = threading.Lock()  # Matplotlib's settings are global.


def require_format(suffix: str, compare: str | None) -> None:
    if suffix not in FORMATS:
        raise SatError(f"Cannot write a {suffix or 'nameless'!r} file. Choose from: {', '.join(FORMATS)}.")
    if compare and suffix == "gif":
        raise SatError("A GIF shows one model. Save a comparison as png, svg, pdf or html.")


def render(scene: Scene, suffix: str, model: str, compare: str | None = None) -> bytes:
    """The file for `model`'s caption, or for a comparison of the scene's shared sentence."""
    require_format(suffix, compare)
    if suffix == "html":
        return scene_page(scene, model).encode()
    trace = next((trace for trace in scene.own if trace.model.name == model), scene.own[0])
    rows = compared(scene.shared, compare, model) if compare else [trace]
    return _rows_file(rows, scene.own, suffix, compare == "lambda", Look(glimpses=compare == "soft-hard"))


def render_view(scene: Scene, suffix: str, model: str, view: Any) -> bytes:
    """What one of the page's views shows. The scene's `shared` traces are the rows of a figure, as the page chose them.

    `view` has the figure's `look`, whether it has a `coverage` column, and the `screen` that a saved viewer opens on.
    """
    screen = view.get("screen", {}) if isinstance(view, dict) else None
    if not isinstance(screen, dict) or not all(isinstance(value, str) for value in screen.values()):
        raise SatError("That does not describe a view of the page.")
    if suffix == "html":
        return scene_page(scene, model, screen).encode()
    rows = scene.shared or scene.own[:1]
    require_format(suffix, "all" if len(rows) > 1 else None)
    return _rows_file(rows, scene.own, suffix, bool(view.get("coverage")), Look.from_dict(view.get("look", {})))


def _rows_file(
    rows: Sequence[CaptionTrace], own: Sequence[CaptionTrace], suffix: str, coverage: bool, look: Look
) -> bytes:
    if suffix == "json":
        return "".join(row.to_json(photo=True) + "\n" for row in rows).encode()
    if (panels := len(rows) * max(len(row.words) for row in rows)) > MAX_PANELS:
        raise SatError(f"That figure would have {panels} panels, and the limit is {MAX_PANELS}. Compare fewer models.")

    import matplotlib

    from . import figures

    with _drawing, warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if suffix == "gif":
            return figures.animation(rows[0], look)
        figure = figures.comparison(rows, own, coverage, look) if len(rows) > 1 else figures.word_grid(rows[0], look)
        file = io.BytesIO()
        figure.savefig(file, format=suffix)
        return file.getvalue()


def compared(traces: Sequence[CaptionTrace], compare: str, model: str) -> list[CaptionTrace]:
    """The rows of a comparison. `model` is preferred where there is a choice."""
    lineup, named = line_up(trace.model for trace in traces), {trace.model.name: trace for trace in traces}
    if compare == "lambda":
        rows = [named[name] for name in lineup.lambdas]
    elif compare == "soft-hard":
        rows = [named[model if model in kind else kind[0]] for kind in (lineup.soft, lineup.hard) if kind]
    else:
        rows = list(traces)
    if len(rows) < 2:
        raise SatError(f"The {compare} comparison needs at least two suitable models on one sentence.")
    return rows
