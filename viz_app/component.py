"""The viewer as a component of somebody else's Gradio app."""

import html
import uuid
from abc import ABCMeta
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.component_meta import ComponentMeta

from sat_model import CaptionTrace, SatError

from .pages import script_safe_json, viewer_head
from .scenes import Scene

# The template is constant, so Gradio never redraws it and never evaluates a caption's text.
_MOUNT = """
const data = () => (props.value ? JSON.parse(props.value) : null);
const mounted = mountSatViewer(element.firstElementChild, data(), { component: true });
watch("value", async () => (await mounted).show(data()));
"""


class _WithoutAStub(ComponentMeta):
    """Gradio's own metaclass would write a .pyi file into this package whenever it is imported."""

    def __new__(cls, *definition: Any) -> Any:
        return ABCMeta.__new__(cls, *definition)


class AttentionViewer(gr.HTML, metaclass=_WithoutAStub):
    """An output that shows a trace, or a list of traces of one photo. With None, it is empty.

    It takes the options of `gr.HTML`, such as `label` and `visible`.
    """

    def __init__(self, value: Any = None, **options: Any) -> None:
        own = {"html_template": "<div></div>", "js_on_load": _MOUNT, "head": viewer_head(), "apply_default_css": False}
        super().__init__(value, **(options | own))

    def postprocess(self, value: CaptionTrace | Sequence[CaptionTrace] | None) -> str | None:
        if value is None:
            return None
        try:
            scene = Scene.of(value)
        except SatError as error:
            raise gr.Error(html.escape(str(error))) from error
        return script_safe_json({"defaultModel": scene.own[0].model.name, "scene": scene.packed()})

    def flag(self, payload: str, flag_dir: str | Path = "") -> str:
        """Gradio keeps cached examples in a CSV file, whose fields are too short for a scene. So it gets a path."""
        file = Path(flag_dir, f"{uuid.uuid4().hex}.json")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(payload, encoding="utf-8")
        return str(file)

    def read_from_flag(self, payload: str) -> str | None:
        return Path(payload).read_text(encoding="utf-8") if payload else None
