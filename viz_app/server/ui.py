"""The Gradio app: the viewer in one `gr.HTML`, and the service's questions behind Gradio's queue."""

import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from typing import Any

import gradio as gr

from sat_model import SatError
from sat_model.photos import MAX_BYTES
from sat_model.trace import MAX_WORDS, Decoding

from ..pages import TITLE, script_safe_json
from .backlog import EXPERIMENTS, EXPORTS, FRAMES, MAX_QUESTIONS, PHOTOS, STORED, TRACES, Backlog, Lane
from .inputs import MAX_FRAME_BYTES
from .lab import Lab
from .service import Service
from .uploads import KEEP_MINUTES


def build_app(service: Service, backlog: Backlog, page_data: Mapping[str, Any]) -> gr.Blocks:
    async def in_turn(request: gr.Request, lane: Lane, question: Callable[[], object]) -> Any:
        def work() -> bytes:
            with service.turn if lane in (PHOTOS, EXPERIMENTS) else nullcontext():
                return _json(question()).encode()

        return await backlog.answer(request.state.ticket, lane, work, lambda ahead: gr.Progress()((ahead, None)))

    async def caption(
        request: gr.Request,
        photo: gr.FileData,
        model: str | None = None,
        beam: int = Decoding.beam,
        sentence: str | None = None,
        seed: int | None = None,
    ) -> dict:
        """Caption a photo, or follow `sentence` on it. Returns the trace: words, attention maps and more."""

        def question() -> object:
            if not isinstance(photo, dict):
                raise SatError("Send the photo as a file: with gradio_client, use handle_file(path).")
            source = {"upload": photo.get("path"), "name": photo.get("orig_name")}
            return service.caption(source, model, beam, sentence, seed)

        return await in_turn(request, PHOTOS, question)

    def as_text(question: Callable[..., Any], lane: Lane) -> Callable[..., Awaitable[str]]:
        """Gradio searches every list it is handed for files, number by number. Text it leaves alone."""

        async def answer(request: gr.Request, values: str) -> str:
            return await in_turn(request, lane, lambda: _json(question(**json.loads(values))))

        return answer

    lab = Lab(service)
    questions: dict[Lane, list[Callable[..., Any]]] = {
        PHOTOS: [service.scene],
        EXPERIMENTS: [
            service.follow,
            service.sharpen,
            service.steer,
            service.open_caption,
            service.what_if,
            lab.hide,
            lab.self_attention,
            lab.beam_search,
        ],
        STORED: [service.stored],
        TRACES: [service.open_trace],
        EXPORTS: [service.export],
        FRAMES: [service.frame],
    }
    with gr.Blocks(title=TITLE, analytics_enabled=False, fill_width=True) as app:
        gr.api(caption, api_name="caption")
        routes = {
            question.__name__: gr.api(as_text(question, lane), api_name=question.__name__, api_visibility="private")[
                "id"
            ]
            for lane, lane_questions in questions.items()
            for question in lane_questions
        }
        server = {
            "routes": routes,
            "models": list(service.checkpoints),
            "maxBytes": MAX_BYTES,
            "maxFrameBytes": MAX_FRAME_BYTES,
            "maxWords": MAX_WORDS,
            "keepMinutes": KEEP_MINUTES,
        }
        # The template is constant: one that mentioned the value would be evaluated, and redrawn.
        gr.HTML(
            script_safe_json({**page_data, "server": server}),
            html_template="<div></div>",
            js_on_load="mountSatViewer(element.firstElementChild, JSON.parse(props.value));",
            apply_default_css=False,
        )
    return app.queue(max_size=MAX_QUESTIONS, api_open=False, default_concurrency_limit=None)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
