"""The Gradio app: the viewer in one `gr.HTML`, and the service's questions behind Gradio's queue."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import gradio as gr

from sat_model import SatError
from sat_model.photos import MAX_BYTES
from sat_model.trace import MAX_WORDS, Decoding

from ..examples import shipped_examples
from ..pages import TITLE, course_data
from .inputs import MAX_FRAME_BYTES
from .lab import Lab
from .service import Service
from .uploads import KEEP_MINUTES

MAX_QUEUE = 300
PHOTO_WORKERS = 2
# Each lane is a queue of its own, so that cheap questions never wait behind uploads. Name: workers.
_LANES = {"photos": PHOTO_WORKERS, "experiments": 2, "stored": 2, "exports": 1, "frames": 2}
_LANES_THAT_TAKE_TURNS = ("photos", "experiments")  # on a device that one thread may use at a time


def build_app(service: Service) -> gr.Blocks:
    def caption(
        photo: gr.FileData,
        model: str | None = None,
        beam: int = Decoding.beam,
        sentence: str | None = None,
        seed: int | None = None,
    ) -> dict:
        """Caption a photo, or follow `sentence` on it. Returns the trace: words, attention maps and more."""
        with _errors_for_the_caller(), service.turn:
            if not isinstance(photo, dict):
                raise SatError("Send the photo as a file: with gradio_client, use handle_file(path).")
            source = {"upload": photo.get("path"), "name": photo.get("orig_name")}
            return service.caption(source, model, beam, sentence, seed)

    lab = Lab(service)
    questions: dict[str, list[Callable[..., Any]]] = {
        "photos": [service.scene],
        "experiments": [
            service.follow,
            service.sharpen,
            service.steer,
            service.open_step,
            service.open_caption,
            service.what_if,
            lab.hide,
            lab.self_attention,
            lab.beam_search,
        ],
        "stored": [service.stored, service.open_trace],
        "exports": [service.export],
        "frames": [service.frame],  # One worker captions, and the other turns frames away, so they never pile up.
    }
    with gr.Blocks(title=TITLE, analytics_enabled=False, fill_width=True) as app:
        gr.api(caption, api_name="caption", concurrency_id="photos", concurrency_limit=PHOTO_WORKERS)
        routes = {
            question.__name__: gr.api(
                _as_text(question, service.turn if lane in _LANES_THAT_TAKE_TURNS else nullcontext()),
                api_name=question.__name__,
                api_visibility="private",
                concurrency_id=lane,
                concurrency_limit=_LANES[lane],
            )["id"]
            for lane, lane_questions in questions.items()
            for question in lane_questions
        }
        # The template is constant: one that mentioned the value would be evaluated, and redrawn.
        gr.HTML(
            json.dumps(_page_data(service, routes)),
            html_template="<div></div>",
            js_on_load="mountSatViewer(element.firstElementChild, JSON.parse(props.value));",
            apply_default_css=False,
        )
    return app.queue(max_size=MAX_QUEUE, api_open=False)


def _page_data(service: Service, routes: dict[str, int]) -> dict[str, Any]:
    opening = shipped_examples()[0]
    cards = [example.card() for example in service.examples.values()]
    return {
        **course_data(cards, {opening.id: opening.stored_scene()}, service.checkpoints.values()),
        "server": {
            "routes": routes,
            "models": list(service.checkpoints),
            "maxBytes": MAX_BYTES,
            "maxFrameBytes": MAX_FRAME_BYTES,
            "maxWords": MAX_WORDS,
            "keepMinutes": KEEP_MINUTES,
        },
    }


def _as_text(question: Callable[..., Any], turn: AbstractContextManager[object]) -> Callable[[str], str]:
    """Gradio searches every list it is handed for files, number by number. Text it leaves alone."""

    def answer(request: str) -> str:
        with _errors_for_the_caller(), turn:
            return json.dumps(question(**json.loads(request)), separators=(",", ":"))

    return answer


@contextmanager
def _errors_for_the_caller() -> Iterator[None]:
    try:
        yield
    except SatError as error:
        raise gr.Error(str(error), print_exception=False) from error
