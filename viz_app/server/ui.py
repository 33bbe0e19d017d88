"""The Gradio app: the viewer in one `gr.HTML`, and the service's questions behind Gradio's queue."""

import json
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool

from sat_model import EncoderError, SatError
from sat_model.photos import MAX_BYTES
from sat_model.trace import MAX_WORDS, Decoding

from ..pages import TITLE, script_safe_json
from .inputs import MAX_FRAME_BYTES
from .quotas import PER_SERVER, Busy, Quotas
from .service import CAPTIONS_AT_ONCE, Service
from .uploads import KEEP_MINUTES

# Each of Gradio's concurrency groups has its own queue and this many workers, so none waits behind another.
WORKERS = {
    "api": CAPTIONS_AT_ONCE,
    "photos": CAPTIONS_AT_ONCE,
    "experiments": 2,
    "frames": 1,  # so that a class's cameras cannot take the cores from its photos
    "examples": 2,
    "files": 1,  # A file can hold millions of numbers.
}
# The methods of `Service` that each group runs for the page.
ROUTES = {
    "photos": ["scene"],
    "experiments": ["follow", "sharpen", "steer", "open_caption", "what_if", "hide", "self_attention", "beam_search"],
    "frames": ["frame"],
    "examples": ["stored"],
    "files": ["export"],
}
_MAX_MESSAGE_CHARACTERS = 1000  # A message may quote what was sent.


def build_app(service: Service, quotas: Quotas, page_data: Mapping[str, Any]) -> gr.Blocks:
    async def answer(request: gr.Request, group: str, question: Callable[[], object]) -> str:
        """The question's answer as JSON. An error's title tells the page whether asking again may help."""

        def work() -> str:
            with nullcontext() if group in ("examples", "files") else service.device_lock:
                return json.dumps(question(), separators=(",", ":"))

        try:
            text = await run_in_threadpool(work)
            quotas.resize(request.state.counted, len(text))
            return text
        except SatError as error:
            title = "Unavailable" if isinstance(error, Busy | EncoderError) else "Refused"
            raise gr.Error(str(error)[:_MAX_MESSAGE_CHARACTERS], title=title, print_exception=False) from None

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

        return json.loads(await answer(request, "api", question))

    def as_text(question: Callable[..., Any], group: str) -> Callable[..., Awaitable[str]]:
        """Gradio searches every list it is handed for files, number by number. Text it leaves alone."""

        async def ask(request: gr.Request, values: str) -> str:
            return await answer(request, group, lambda: question(**json.loads(values)))

        return ask

    def add_route(function: Callable[..., Any], name: str, group: str, visibility: str = "private") -> int:
        queue = {"concurrency_id": group, "concurrency_limit": WORKERS[group]}
        return gr.api(function, api_name=name, api_visibility=visibility, **queue)["id"]

    with gr.Blocks(title=TITLE, analytics_enabled=False, fill_width=True) as app:
        add_route(caption, "caption", "api", "public")
        routes = {
            name: add_route(as_text(getattr(service, name), group), name, group)
            for group, names in ROUTES.items()
            for name in names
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
    # Left to itself, Gradio tells every waiting request its place whenever any request starts.
    return app.queue(max_size=PER_SERVER.requests, api_open=False, status_update_rate=1)
