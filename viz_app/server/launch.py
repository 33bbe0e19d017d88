"""Starting the app and keeping house while it runs."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

import sat_model
from sat_model import SatError
from sat_model.machine.allocator import keep_only_small_buffers, return_freed_memory
from sat_model.machine.cores import usable_cores
from sat_model.photos import MAX_BYTES
from sat_model.trace import require_whole_number

from ..course import Course
from ..examples import own_examples
from ..pages import STATIC, viewer_head
from .guard import Guard
from .models import Models, loader
from .network import announce_to_class, reach_ourselves_directly, trust_a_spaces_proxy
from .quotas import Quotas
from .service import CAPTIONS_AT_ONCE, Service
from .uploads import temporary_uploads

# Importing torch would slow the first page, which needs no model. A request that needs one does not wait for this.
WARM_UP_DELAY_SECONDS = 3
RETRY_SECONDS = 5
SWEEP_SECONDS = 5
# Gradio keeps each session's last question and answer, which nothing here reads again.
SESSIONS_KEPT = 2


@dataclass(frozen=True)
class RunningApp:
    url: str
    service: Service
    models: Models
    quotas: Quotas


def serve(host: str, **options: Any) -> None:
    """Run the app until the process is told to stop. The options are those of `launched`."""
    keep_only_small_buffers()
    with suppress(KeyboardInterrupt), _stopping_cleanly(), launched(host, **options) as running:
        if host == "0.0.0.0" and "SPACE_ID" not in os.environ:
            announce_to_class(urlsplit(running.url).port or 80)
        sys.stdout.flush()
        threading.Thread(target=_warm_up, args=[running.models], daemon=True).start()
        while True:
            time.sleep(SWEEP_SECONDS)
            running.service.uploads.sweep()
            return_freed_memory()


@contextmanager
def launched(
    host: str = "127.0.0.1",
    port: int | None = None,
    *,
    examples: Sequence[Path] = (),
    checkpoints: Sequence[Path] = (),
    lesson: Path | None = None,
    auth: tuple[str, str] | None = None,
    share: bool = False,
    device: str | None = None,
    encoder_dir: Path | None = None,
    fast: bool = True,
) -> Iterator[RunningApp]:
    """The app, listening in the background. Leaving the block stops it and deletes its uploads."""
    if port is not None:
        require_whole_number("The port", port, 1, 65535)
    added, _ = own_examples(examples)
    if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true"):
        import spaces

        # ZeroGPU stops a Space that declares no GPU function. A photo takes less time on its CPU than a turn on the
        # GPU can take to come, so this one is never called.
        spaces.GPU(duration=1)(lambda: None)
        device = "cpu"

    load = loader(device, encoder_dir, max(1, usable_cores() // CAPTIONS_AT_ONCE), fast)
    on_mps = str(device).startswith("mps")  # Two threads on it at once abort the process.
    models = Models(sat_model.find_checkpoints(checkpoints), load, one_at_a_time=on_mps)
    course = Course(added, models.checkpoints, lambda: models.working().values())
    page_data = course.page_data({course.opening.id: course.scene(course.opening)}, course.lesson(lesson))

    with temporary_uploads() as uploads:
        os.environ["GRADIO_TEMP_DIR"] = str(uploads.folder)  # Gradio accepts files from this folder only.
        os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
        # Gradio would otherwise summarise every past request with pandas after each new one.
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
        import gradio as gr
        from starlette.middleware import Middleware

        from .ui import build_app

        reach_ourselves_directly(host)
        trust_a_spaces_proxy()
        service, quotas = Service(models, course.examples, uploads), Quotas()
        blocks = build_app(service, quotas, page_data)
        try:
            _, url, _ = blocks.launch(
                server_name=host,
                server_port=port,
                auth=auth,
                share=share,
                head=viewer_head(),
                theme=gr.themes.Base(font=["system-ui"], font_mono=["monospace"]),
                favicon_path=STATIC / "icon.svg",
                footer_links=["api"],
                app_kwargs={"middleware": [Middleware(Guard, uploads=uploads, quotas=quotas)]},
                max_file_size=MAX_BYTES,
                state_session_capacity=SESSIONS_KEPT,
                run_history=False,
                ssr_mode=False,
                enable_monitoring=False,
                prevent_thread_lock=True,
            )
        except OSError as error:  # Gradio's own message advises arguments that the command does not have.
            raise SatError(f"Cannot listen on {host}. If the port is already in use, choose another --port.") from error
        try:
            yield RunningApp(url.rstrip("/"), service, models, quotas)
        finally:
            blocks.close(verbose=False)


def _warm_up(models: Models) -> None:
    """Loads the models, and keeps trying for as long as the network withholds an encoder."""
    time.sleep(WARM_UP_DELAY_SECONDS)
    announced = False
    while True:
        models.load()
        with suppress(SatError):
            device = next(iter(models.working().values())).device
            if not announced:
                print(f"The models are ready. They run on {'the CPU' if device.type == 'cpu' else device}.", flush=True)
            announced = True
        if not models.lack_an_encoder:
            return
        time.sleep(RETRY_SECONDS)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """`kill` and a closed terminal act like Ctrl-C, so that uploads are deleted on those ways out too."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup

    def interrupt(*_: object) -> NoReturn:
        for number in numbers:  # A closing terminal signals twice, and the second must not stop the deleting.
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
