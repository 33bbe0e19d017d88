"""Putting the viewer and its data into HTML: for the app, an exported file, a static site or a notebook."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from sat_model import CaptionTrace
from sat_model.catalog import ASSETS, DEFAULT_MODEL, find_checkpoints, is_shipped
from sat_model.comparisons import line_up
from sat_model.storage.edits import current_info
from sat_model.trace import TRACE_VERSION, Decoding

from .scenes import MAX_TRACES, Scene
from .scoreboard import added_scores, shipped_scores

TITLE = "Show, Attend and Tell"
STATIC = Path(__file__).with_name("static")
_WITHHELD = "The stored scores and training snapshots are left out, because the models' code or weights have changed."


@cache
def viewer_head() -> str:
    """The viewer's style and script. The script publishes only `mountSatViewer`."""
    style, script = ((STATIC / "bundle" / name).read_text(encoding="utf-8") for name in ("viewer.css", "viewer.js"))
    return f"<style>{style}</style><script>{script}</script>"


def course_data(
    cards: Sequence[Mapping[str, str]],
    scenes: Mapping[str, Any],
    checkpoints: Iterable[Path] = (),
    stale: bool = False,
) -> dict[str, Any]:
    """What the whole app shows around its scenes. `scenes` need no server, and it opens on the first.

    `checkpoints` are those that the app runs: the shipped ones, unless given. `stale` says that the code no longer
    gives the stored traces, so that the other stored results cannot be trusted either.
    """
    models = {path: current_info(path) for path in checkpoints or find_checkpoints().values()}
    decoding = {name: value for name, value in asdict(Decoding()).items() if name != "hidden"}
    data: dict[str, Any] = {
        "defaultModel": DEFAULT_MODEL,
        "examples": cards,
        "traceRules": {"version": TRACE_VERSION, "decoding": decoding, "maxTraces": MAX_TRACES},
        "opening": next(iter(scenes)),
        "scenes": scenes,
        "lineup": asdict(line_up(models.values())),
        "scores": shipped_scores(),
        "addedScores": added_scores(models),
        "lesson": json.loads((ASSETS / "lesson.json").read_bytes()),
        "lab": {file.stem: json.loads(file.read_bytes()) for file in sorted((ASSETS / "lab").glob("*.json"))},
    }
    scored = {entry["weights"] for entry in data["scores"]["models"]}
    shipped = [model for path, model in models.items() if is_shipped(path)]
    if stale or any(model.edited or model.weights not in scored for model in shipped):
        return data | {"scores": None, "lab": {}, "withheld": _WITHHELD}
    return data


def script_safe_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")  # so that no text ends a script


def standalone_page(data: Mapping[str, Any], title: str = TITLE) -> str:
    """One HTML file that needs no server and no network."""
    payload = script_safe_json(data)
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f'<title>{html.escape(title)}</title>{viewer_head()}</head><body class="sat-standalone"><div id="sat"></div>'
        f'<script id="sat-data" type="application/json">{payload}</script><script>'
        'mountSatViewer(document.getElementById("sat"), JSON.parse(document.getElementById("sat-data").text));'
        "</script></body></html>"
    )


def scene_page(
    scene: Scene,
    model: str = DEFAULT_MODEL,
    screen: Mapping[str, str] | None = None,
    lab: Mapping[str, Any] | None = None,
) -> str:
    """`screen` is what it opens on, in the keys of the page's address. `lab` is stored data that its view needs."""
    data = {"defaultModel": model, "scene": scene.packed(), "screen": screen, "lab": lab or {}}
    return standalone_page(data, f"{scene.own[0].image} · {TITLE}")


@dataclass(frozen=True)
class NotebookViewer:
    page: str = field(repr=False)

    def _repr_html_(self) -> str:
        # A frame keeps each viewer's keys and styles to itself. It grows to fit once it has loaded.
        style = "width:100%;height:640px;border:0"
        return f'<iframe title="{TITLE}" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'


def show(traces: CaptionTrace | Sequence[CaptionTrace]) -> NotebookViewer:
    """The viewer for a notebook cell, on one trace or on the list that `sat_model.compare` returns."""
    return NotebookViewer(scene_page(Scene.of([traces] if isinstance(traces, CaptionTrace) else traces)))


def trace_html(trace: CaptionTrace) -> str:
    return show(trace)._repr_html_()
