"""Putting the viewer and its data into HTML: for the app, an exported file, a static site or a notebook."""

import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from sat_model import CaptionTrace
from sat_model.catalog import ASSETS, DEFAULT_MODEL, SCORES_FORMAT, SCORES_VERSION
from sat_model.files import check_format

from .scenes import Scene

TITLE = "Show, Attend and Tell"
STATIC = Path(__file__).with_name("static")


@cache
def viewer_head() -> str:
    """The viewer's style and script. The script publishes only `mountSatViewer`."""
    style, script = ((STATIC / "bundle" / name).read_text(encoding="utf-8") for name in ("viewer.css", "viewer.js"))
    return f"<style>{style}</style><script>{script}</script>"


def course_data(cards: Sequence[Mapping[str, str]], scenes: Mapping[str, Any]) -> dict[str, Any]:
    """What the whole app shows around its scenes. `scenes` need no server, and it opens on the first."""
    scores = json.loads((ASSETS / "scores.json").read_bytes())
    check_format(scores, SCORES_FORMAT, SCORES_VERSION, "scores.json")
    return {
        "defaultModel": DEFAULT_MODEL,
        "examples": cards,
        "opening": next(iter(scenes)),
        "scenes": scenes,
        "scores": scores,
        "lesson": json.loads((ASSETS / "lesson.json").read_bytes()),
    }


def standalone_page(data: Mapping[str, Any], title: str = TITLE) -> str:
    """One HTML file that needs no server and no network."""
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")  # so that no text ends the script
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f'<title>{html.escape(title)}</title>{viewer_head()}</head><body class="sat-standalone"><div id="sat"></div>'
        f'<script id="sat-data" type="application/json">{payload}</script><script>'
        'mountSatViewer(document.getElementById("sat"), JSON.parse(document.getElementById("sat-data").text));'
        "</script></body></html>"
    )


def scene_page(scene: Scene, model: str = DEFAULT_MODEL) -> str:
    return standalone_page({"defaultModel": model, "scene": scene.to_dict()}, f"{scene.own[0].image} · {TITLE}")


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
