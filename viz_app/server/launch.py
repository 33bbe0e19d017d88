"""Starting the app and keeping house while it runs."""

import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

import sat_model
from sat_model import SatError
from sat_model.photos import MAX_BYTES

from ..examples import own_examples, shipped_examples
from ..pages import STATIC, viewer_head
from .guard import Guard
from .network import announce_to_class, require_free_port
from .service import Service
from .uploads import Uploads

# Importing torch would slow the first page, which needs no model. A request that needs one does not wait for this.
WARM_UP_DELAY_SECONDS = 3
SWEEP_SECONDS = 5
# Gradio keeps each request's input with its session. The page uses a new session for every request.
SESSIONS_KEPT = 100


def serve(
    host: str = "127.0.0.1",
    port: int | None = None,
    *,
    examples: Sequence[Path] = (),
    checkpoints: Sequence[Path] = (),
    auth: tuple[str, str] | None = None,
    share: bool = False,
    device: str | None = None,
    encoder_dir: Path | None = None,
) -> None:
    if port is not None:
        require_free_port(host, port)
    added, problems = own_examples(examples)
    for problem in problems:
        print(f"sat: left out: {problem}", file=sys.stderr)

    with tempfile.TemporaryDirectory(prefix="sat-uploads-") as folder, suppress(KeyboardInterrupt):
        os.environ["GRADIO_TEMP_DIR"] = folder  # Its own folder, so that sweeping touches no other app's files.
        os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
        # Gradio would otherwise summarise every past request with pandas after each new one.
        os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
        signal.signal(signal.SIGTERM, _interrupt)  # so that uploads are deleted on this way out too
        import gradio as gr
        from starlette.middleware import Middleware

        from .ui import PHOTO_WORKERS, build_app

        uploads = Uploads(Path(folder))
        zerogpu = os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")
        load = _loader("cpu" if zerogpu else device, encoder_dir, max(1, _cpu_cores() // PHOTO_WORKERS))
        service = Service(sat_model.find_checkpoints(checkpoints), [*added, *shipped_examples()], uploads, load)
        if zerogpu:
            from .zerogpu import encode_on_zerogpu

            for encoder in {model.photos.encoder for model in service.models().values()}:
                encode_on_zerogpu(encoder)

        _, url, _ = build_app(service).launch(
            server_name=host,
            server_port=port,
            auth=auth,
            share=share,
            head=viewer_head(),
            theme=gr.themes.Base(font=["system-ui"], font_mono=["monospace"]),
            favicon_path=STATIC / "icon.svg",
            footer_links=["api"],
            app_kwargs={"middleware": [Middleware(Guard, uploads=uploads)]},
            max_file_size=MAX_BYTES,
            state_session_capacity=SESSIONS_KEPT,
            run_history=False,
            ssr_mode=False,
            enable_monitoring=False,
            prevent_thread_lock=True,
        )
        if host == "0.0.0.0" and "SPACE_ID" not in os.environ:
            announce_to_class(urlsplit(url).port or 80)
        sys.stdout.flush()
        threading.Thread(target=_warm_up, args=[service], daemon=True).start()
        while True:
            time.sleep(SWEEP_SECONDS)
            uploads.sweep()


def _loader(device: str | None, encoder_dir: Path | None, threads: int) -> Callable[[Path], "sat_model.Captioner"]:
    def load(path: Path) -> "sat_model.Captioner":
        from sat_model.device import use_cpu_threads

        use_cpu_threads(threads)  # Photos side by side use the cores better than one photo spread over all.
        return sat_model.load(path, device=device, encoder_dir=encoder_dir)

    return load


def _cpu_cores() -> int:
    # A Space sees all of its host's cores, but may use only CPU_CORES of them.
    return int(float(os.environ.get("CPU_CORES") or os.cpu_count() or 1))


def _warm_up(service: Service) -> None:
    time.sleep(WARM_UP_DELAY_SECONDS)
    try:
        service.models()
        print("The models are ready.", flush=True)
    except SatError as error:
        print(f"sat: {error} Until then, only the stored examples work.", file=sys.stderr, flush=True)


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt
