"""The server under load, on loopback: sixty photos at once from one address, and six hundred in a row."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import psutil

import sat_model
from sat_model import CaptionTrace
from tests.support.client import Visitor
from tests.support.harness import running_app
from tests.support.photos import different_photos
from viz_app.scenes import compute_scene
from viz_app.server.launch import SWEEP_SECONDS

CLASS_SIZE = 60
IN_A_ROW = 600


def measure_burst() -> Iterator[tuple[str, str]]:
    photos = different_photos(2 * CLASS_SIZE + 1)
    models = [sat_model.load(name, device="cpu") for name in sat_model.find_checkpoints()]
    default = sat_model.load(device="cpu")
    with running_app("--device", "cpu") as server:
        visitor = Visitor(server.url)
        tabs = {photo: Visitor(server.url, tab=f"student{number}") for number, photo in enumerate(photos)}
        visitor.scene(photos[-1])
        compute_scene(photos[-1], models)
        yield from _burst("/caption", visitor, photos[:CLASS_SIZE], default.caption, visitor.caption)
        yield from _burst(
            "the page",
            visitor,
            photos[CLASS_SIZE:-1],
            lambda photo: compute_scene(photo, models).own[0],
            lambda photo: tabs[photo].scene(photo)["own"][0],
        )


def _burst(
    name: str,
    visitor: Visitor,
    photos: Sequence[bytes],
    directly: Callable[[bytes], CaptionTrace],
    served: Callable[[bytes], dict[str, Any]],
) -> Iterator[tuple[str, str]]:
    def follow() -> float:
        start = time.perf_counter()
        visitor.ask("follow", source={"example": "dog"}, sentence="a dog runs", model="soft-0")
        return time.perf_counter() - start

    follow()
    start = time.perf_counter()
    expected = [directly(photo) for photo in photos]
    back_to_back = time.perf_counter() - start
    with ThreadPoolExecutor(len(photos)) as pool:
        start = time.perf_counter()
        pending = [pool.submit(served, photo) for photo in photos]
        time.sleep(back_to_back / 4)
        cheap = follow()
        answers = [answer.result() for answer in pending]
        at_once = time.perf_counter() - start
    maps = np.array([trace.alpha[0] for trace in expected])
    nearest = [np.abs(maps - answer["alpha"][0]).sum((1, 2)).argmin() for answer in answers]
    own = sum(found == number for number, found in enumerate(nearest))
    yield (
        f"Sixty at once, {name}",
        f"{at_once / back_to_back:.2f} × back to back ({at_once:.1f} s, {back_to_back:.1f} s)",
    )
    yield "  answered with their own result", f"{own} of {len(photos)}"
    yield "  a follow sent meanwhile", f"{cheap / at_once:.2f} × the burst ({cheap:.2f} s)"


def measure_memory() -> Iterator[tuple[str, str]]:
    with running_app("--device", "cpu") as server:
        visitor, process = Visitor(server.url), psutil.Process(server.process.pid)
        resident = []
        for number, photo in enumerate(different_photos(IN_A_ROW), 1):
            visitor.scene(photo)
            resident.append(process.memory_info().rss / 1e9)
            if number == 1 or number % 150 == 0:
                yield f"Resident memory after photo {number}", f"{resident[-1]:.2f} GB"
        time.sleep(SWEEP_SECONDS + 1)
        yield "Highest", f"{max(resident):.2f} GB"
        yield "Photo 600 against photo 300", f"{resident[-1] / resident[IN_A_ROW // 2 - 1]:.2f} ×"
        yield "Files left in the upload folder", str(len(server.uploads()))
