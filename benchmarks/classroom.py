"""The server under load, on loopback: sixty photos at once from one address, and six hundred in a row."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

import sat_model
from tests.support.client import Visitor
from tests.support.harness import running_app
from tests.support.photos import different_photos
from viz_app.server.launch import SWEEP_SECONDS

CLASS_SIZE = 60
IN_A_ROW = 600


def measure_burst() -> Iterator[tuple[str, str]]:
    *photos, warm_up = different_photos(CLASS_SIZE + 1)
    model = sat_model.load(device="cpu")
    maps = np.array([model.caption(photo).alpha[0] for photo in photos])
    with running_app("--device", "cpu") as server, ThreadPoolExecutor(CLASS_SIZE) as pool:
        teacher, tabs = Visitor(server.url), [Visitor(server.url, tab=f"tab{n}") for n in range(CLASS_SIZE)]
        source = {"upload": teacher.upload(warm_up)}
        teacher.ask("scene", source=source)

        def upload(tab: Visitor, photo: bytes) -> tuple[float, float, int]:
            """As the page does it. Returns when each answer came, and which photo's maps the first one has."""
            source = {"upload": tab.upload(photo)}
            first = tab.ask("scene", source=source, model=model.info.name)["own"][0]
            captioned = time.perf_counter() - start
            tab.ask("scene", source=source)
            return captioned, time.perf_counter() - start, np.abs(maps - first["alpha"][0]).sum((1, 2)).argmin()

        start = time.perf_counter()
        students = pool.map(upload, tabs, photos)
        time.sleep(1)
        asked = time.perf_counter()
        teacher.ask("follow", source=source, sentence="a dog runs", model=model.info.name)
        waited = time.perf_counter() - asked
        captioned, compared, nearest = zip(*students, strict=True)
    yield "Sixty uploads, until the last student sees a caption", f"{max(captioned):.1f} s"
    yield "  until the last has every model's", f"{max(compared):.1f} s"
    yield "  answered with their own result", f"{sum(np.equal(nearest, range(CLASS_SIZE)))} of {CLASS_SIZE}"
    yield "  a follow sent meanwhile", f"{waited:.2f} s"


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
