"""A scene as a file: PNG, SVG, PDF, GIF, JSON or HTML."""

import io
import json
import threading
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sat_model import CaptionTrace, SatError
from sat_model.comparisons import line_up

from ..pages import scene_page
from ..scenes import Scene
from .look import DEFAULT_LOOK, PAGE_KEYS, Look

FORMATS = ("png", "svg", "pdf", "gif", "json", "html")
# Each comparison, and the page's view of it.
COMPARISONS = {"none-soft": "why", "soft-hard": "soft-hard", "lambda": "lambda", "all": "models"}
_drawing = threading.Lock()  # Matplotlib's settings are global.


def format_of(path: Path, several: bool = False, summary: bool = False) -> str:
    suffix = path.suffix.lower().lstrip(".")
    _require_format(suffix, several, summary)
    return suffix


def _require_format(suffix: str, several: bool, summary: bool) -> None:
    if suffix not in FORMATS:
        raise SatError(f"Cannot write a {suffix or 'nameless'!r} file. Choose from: {', '.join(FORMATS)}.")
    if several and suffix == "gif":
        raise SatError("A GIF shows one model. Save a comparison as png, svg, pdf or html.")
    if summary and (several or suffix in ("gif", "json")):
        raise SatError("The summary is one picture of one caption. Save one trace as png, svg, pdf or html.")


def render(
    scene: Scene, suffix: str, model: str, compare: str | None = None, summary: bool = False, look: Look = DEFAULT_LOOK
) -> bytes:
    """The file for `model`'s caption, or for a comparison."""
    trace = next((trace for trace in scene.own if trace.model.name == model), scene.own[0])
    rows = compared(scene, compare, model) if compare else [trace]
    _require_format(suffix, len(rows) > 1, summary)
    if suffix == "html":
        screen = {**(trace.screen or {}), **look.to_screen()} | ({"word": "all"} if summary else {})
        if compare or not trace.screen:
            screen["view"] = COMPARISONS[compare] if compare else "follow" if _are_followed(scene.own) else "explore"
        return scene_page(scene, model, screen).encode()
    look = replace(look, glimpses=compare == "soft-hard")
    return _rows_file(rows, scene.own, suffix, look, compare == "lambda", summary)


def _are_followed(traces: Sequence[CaptionTrace]) -> bool:
    return all(trace.decoding and trace.decoding.sentence is not None for trace in traces)


def render_view(scene: Scene, suffix: str, model: str, view: Any) -> bytes:
    """What one of the page's views shows. The scene's `shared` traces are the rows of a figure, as the page chose them.

    `view` has the figure's `look`, and whether it has a `coverage` column or is the `summary`. For a saved viewer it
    has the `screen` to open on, and the `lab` data that this needs.
    """
    screen = view.get("screen", {}) if isinstance(view, dict) else None
    if not isinstance(screen, dict) or not all(isinstance(value, str) for value in screen.values()):
        raise SatError("That does not describe a view of the page.")
    if suffix == "html":
        return scene_page(scene, model, screen, view.get("lab")).encode()
    rows, summary = scene.shared or scene.own[:1], bool(view.get("summary"))
    _require_format(suffix, len(rows) > 1, summary)
    look = Look.from_dict(view.get("look", {}), PAGE_KEYS)
    return _rows_file(rows, scene.own, suffix, look, bool(view.get("coverage")), summary)


def _rows_file(
    rows: Sequence[CaptionTrace], own: Sequence[CaptionTrace], suffix: str, look: Look, coverage: bool, summary: bool
) -> bytes:
    if suffix == "json":
        # Each keeps its own picture. `copy` tells the page that a resized one has been found to be the same photo.
        lines = (row.to_dict(photo=True) | ({"copy": True} if row.photo != rows[0].photo else {}) for row in rows)
        return "".join(json.dumps(line) + "\n" for line in lines).encode()

    import matplotlib

    from . import lettering, sheets
    from .animation import animation

    # Papers' submission systems refuse the Type 3 fonts that matplotlib writes by default.
    with _drawing, warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if suffix != "svg":  # whose text is drawn by the program that opens it
            rows = [lettering.writable(row, look) for row in rows]
        if suffix == "gif":
            return animation(rows[0], look)
        if len(rows) > 1:
            figure = sheets.comparison(rows, own, coverage, look)
        else:
            figure = (sheets.summary if summary else sheets.word_grid)(rows[0], look)
        file = io.BytesIO()
        figure.savefig(file, format=suffix, dpi=look.dpi)
        return file.getvalue()


def compared(scene: Scene, compare: str, model: str, own: bool = False) -> list[CaptionTrace]:
    """The rows of a comparison. `model` is preferred where there is a choice.

    They follow one sentence, unless `own` asks for each model's own. What attention changes is the caption itself, so
    none-soft keeps their own too, unless both were given a sentence.
    """
    if compare not in COMPARISONS:
        raise SatError(f"There is no comparison named {compare!r}. Choose from: {', '.join(COMPARISONS)}.")
    keeps_own = own or not scene.shared or (compare == "none-soft" and not _are_followed(scene.shared))
    traces = scene.own if keeps_own else scene.shared
    lineup, named = line_up(trace.model for trace in traces), {trace.model.name: trace for trace in traces}
    if compare == "all":
        rows = list(traces)
    elif compare == "lambda":
        series = next((sweep["models"] for sweep in lineup.sweeps if model in sweep["models"]), lineup.lambdas)
        rows = [named[name] for name in series]
    else:
        kinds = (getattr(lineup, kind) for kind in compare.split("-"))
        rows = [named[model if model in kind else kind[0]] for kind in kinds if kind]
    if len(rows) < 2:
        raise SatError(f"The {compare} comparison needs at least two suitable models.")
    return rows
