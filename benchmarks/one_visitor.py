"""The worst that one visitor can send, two at once. It fails if the server passes 2 GB. Linux only."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from itertools import chain, repeat
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

import numpy as np
from httpx import TransportError
from PIL import Image

from sat_model import CaptionTrace
from sat_model.photos import display_copy
from sat_model.trace import MAX_GRID_SIDE, MAX_WORDS, jpeg_url
from tests.support.client import Visitor, form_part, post
from tests.support.harness import Server, running_app
from tests.support.photos import blank_photo, blank_png, different_photos
from viz_app.examples import shipped_examples
from viz_app.server.guard import MAX_JSON_BYTES
from viz_app.server.quotas import UNREAD_SECONDS

CAP_BYTES = 2 * 10**9
PHOTOS_BEFORE = 250  # enough to fill the cache of encoded photos, so that the server is at its working size
MB = 2**20
Attempt = Callable[[], object]


def measure() -> Iterator[tuple[str, str]]:
    if sys.platform != "linux":
        yield "Skipped", "it reads a process's peak memory from /proc"
        return
    with running_app("--device", "cpu") as server, ThreadPoolExecutor(2) as pool:
        visitor = Visitor(server.url)
        list(pool.map(visitor.scene, different_photos(PHOTOS_BEFORE)))
        student = Visitor(server.url, tab="student")
        classmate = {"upload": student.upload(shipped_examples()[0].path.read_bytes())}
        scene = visitor.ask("scene", source=classmate)
        visitor.ask("export", scene=scene, model="soft-0", suffix="png", view={})
        peaks = [_peak_bytes(server)]
        yield f"An ordinary class, after {PHOTOS_BEFORE} photos", f"{peaks[0] / 1e9:.2f} GB"
        for label, *attempts in _pairs(visitor, scene):
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # Starts the peak afresh.
            start = time.perf_counter()
            outcomes = dict.fromkeys(pool.map(_outcome, (attempts * 2)[:2]))
            seconds = time.perf_counter() - start
            peaks.append(_peak_bytes(server))
            if not 0 < peaks[-1] <= CAP_BYTES:
                raise SystemExit(f"The server died, or passed the cap, on: {label}")
            yield label, f"{peaks[-1] / 1e9:.2f} GB, {seconds:.1f} s, {' and '.join(outcomes)}"
        yield "Highest", f"{max(peaks) / CAP_BYTES:.2f} × the cap, {max(peaks) / peaks[0]:.2f} × an ordinary class"
        ask_again = partial(student.ask, "scene", source=classmate)
        yield "A classmate's photo from before all this", _outcome(ask_again)
        time.sleep(UNREAD_SECONDS + 1)
        yield "  once the unread answers have expired", _outcome(ask_again)


def _pairs(visitor: Visitor, scene: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
    """A label, and one attempt to make twice at once or two to make together."""

    def photo(content: bytes) -> Attempt:
        return partial(visitor.scene, content)

    def fields(route: str) -> Attempt:
        return lambda: post(visitor.url + route, chain([form_part(file=False)], repeat(bytes(MB), 600)))[0]

    def figure(words: int) -> Attempt:
        longer = scene | {"own": [_lengthened(scene["own"][0], words)], "shared": []}
        return partial(visitor.ask, "export", scene=longer, model="soft-0", suffix="png", view={})

    huge = (9950, 9950)
    largest = photo(blank_png(*huge))
    yield "99-megapixel RGBA PNG", largest
    yield "99-megapixel RGBA WebP", photo(blank_photo("WEBP", "RGBA", huge, lossless=True, method=0, quality=0))
    yield "99-megapixel RGBA TIFF", photo(blank_photo("TIFF", "RGBA", huge, compression="packbits"))
    yield "99-megapixel transparent GIF", photo(blank_photo("GIF", "P", huge, transparency=0, optimize=False))
    yield "249-megapixel progressive JPEG", photo(blank_photo("JPEG", "L", (15800, 15800), progressive=True))
    yield "1×20,000,000 PNG", photo(blank_png(1, 20_000_000))
    yield f"A figure of {MAX_WORDS} words, the most allowed", figure(MAX_WORDS)
    maps = np.zeros((MAX_WORDS, MAX_GRID_SIDE, MAX_GRID_SIDE), int)  # Noughts take least text for their memory.
    maps[:, 0, 0] = 1
    trace = CaptionTrace.from_maps(shipped_examples()[0].path, ["a"] * MAX_WORDS, maps).to_dict()
    trace["alpha"] = maps.tolist()
    heavy = scene | {"own": [trace] * (MAX_JSON_BYTES * 9 // 10 // (2 * maps.size)), "shared": []}
    largest_trace = partial(visitor.ask, "export", scene=heavy, model="soft-0", suffix="html", view={})
    yield "A file of nearly 8 MB of maps", largest_trace
    yield "The 99-megapixel PNG beside that file", photo(blank_png(9950, 9947)), largest_trace
    yield "600 MB of fields to /login", fields("/login")
    yield "600 MB of fields to /upload", fields("/gradio_api/upload")
    yield "500 files, one at a time", lambda: [visitor.upload(b"x") for _ in range(500)]
    yield "The 99-megapixel PNG beside the longest figure", photo(blank_png(9950, 9949)), figure(MAX_WORDS)
    unread = partial(_never_read, visitor.url, scene)
    at_the_limit = blank_photo("JPEG", "L", (14700, 14700), progressive=True)
    yield "The costliest photo allowed, beside unread answers", photo(at_the_limit), unread


def _lengthened(trace: dict[str, Any], words: int) -> dict[str, Any]:
    per_word = ("words", "alpha", "beta", "log_prob", "unknown", "alternatives")
    return trace | {name: trace[name][:1] * words for name in per_word}


def _never_read(url: str, scene: dict[str, Any]) -> None:
    """Sixty tabs at three addresses ask for large files, and read none."""
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (1024, 1024, 3), dtype=np.uint8))
    heavy = scene | {"photo": jpeg_url(display_copy(noise))}  # Every trace in the answer carries it.
    question = json.dumps({"scene": heavy, "model": "soft-0", "suffix": "json", "view": {}})
    for number in range(60):
        with suppress(HTTPError):  # The server is busy.
            Visitor(url, tab=f"tab{number}", address=f"192.0.2.{number % 3}").join("export", question)
    # Files are made in order, so this waits for the others.
    Visitor(url).ask("export", scene=scene, model="soft-0", suffix="json", view={})


def _outcome(attempt: Attempt) -> str:
    try:
        result = attempt()
    except HTTPError as error:
        result = error.code
    except RuntimeError as error:
        return "busy" if "busy" in str(error) else "refused"
    except (OSError, ValueError, HTTPException, TransportError):  # The connection, or the stream of events, broke off.
        return "no reply"
    if not isinstance(result, int) or result < 400:
        return "done"
    return "busy" if result == 503 else "refused"


def _peak_bytes(server: Server) -> int:
    """Zero once the server is dead."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text()):
            return 1024 * int(found[1])
    return 0
