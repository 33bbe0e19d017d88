"""A scene as a file: PNG, SVG, PDF, GIF, JSON or HTML."""

import io
import threading
import warnings
from collections.abc import Sequence

from sat_model import CaptionTrace, SatError

from ..pages import scene_page
from ..scenes import Scene

FORMATS = ("png", "svg", "pdf", "gif", "json", "html")
COMPARISONS = ("soft-hard", "lambda", "all")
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
    if suffix == "json":
        return "".join(row.to_json(photo=True) + "\n" for row in rows).encode()

    import matplotlib

    from . import figures

    with _drawing, warnings.catch_warnings(), matplotlib.rc_context({"svg.fonttype": "none"}):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if suffix == "gif":
            return figures.animation(trace)
        figure = figures.comparison(rows, scene.own, compare == "lambda") if compare else figures.word_grid(trace)
        file = io.BytesIO()
        figure.savefig(file, format=suffix)
        return file.getvalue()


def compared(traces: Sequence[CaptionTrace], compare: str, model: str) -> list[CaptionTrace]:
    """The rows of a comparison. `model` is preferred where there is a choice."""
    soft = [trace for trace in traces if trace.model.attention == "soft"]
    hard = [trace for trace in traces if trace.model.attention == "hard"]
    if compare == "lambda":
        rows = sorted(soft, key=lambda trace: trace.model.lam)
    elif compare == "soft-hard":
        rows = [min(kind, key=lambda trace: trace.model.name != model) for kind in (soft, hard) if kind]
    else:
        rows = list(traces)
    if len(rows) < 2:
        raise SatError(f"The {compare} comparison needs at least two suitable models on one sentence.")
    return rows
