"""The live site in Chromium: its downloads, speed and memory, and whether it captions as Python does."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import torch
from playwright.sync_api import Browser, Page, expect

import sat_model
from sat_model import Captioner
from sat_model.catalog import DEFAULT_MODEL
from sat_model.data.datasets import load_dataset
from sat_model.evaluation.captions import cider_per_photo
from tests.support.harness import PATIENCE_SECONDS, chromium
from tests.support.photos import different_photos
from tests.support.static_host import RUNTIME, Host, SiteWorker, static_host
from viz_app.examples import shipped_examples
from viz_app.export.deploy import write_site
from viz_app.scenes import compute_scene

TIMED_PHOTOS = 5  # after one that is not counted
PHOTOS_IN_A_VISIT = 50
VALIDATION_PHOTOS = 200
_LEFT_HALF = np.indices((14, 14))[1] < 7


@contextmanager
def _published() -> Iterator[tuple[Browser, Host]]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        write_site(Path(folder), [], "cpu", None, live=True, runtime_dir=RUNTIME)
        with static_host(Path(folder)) as host, chromium() as browser:
            yield browser, host
    torch.set_num_threads(threads)


def _open(browser: Browser, host: Host) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.goto(host.url)
    page.wait_for_selector("button[data-step]")
    return page


def measure() -> Iterator[tuple[str, str]]:
    with _published() as (browser, host):
        yield from _downloads(browser, host)
        yield from _speeds(browser, host)
        yield from _memory(browser, host)


def _megabytes(host: Host) -> float:
    return sum(size for _, size in host.sent) / 1e6


def _upload(page: Page, content: bytes) -> None:
    """Returns once the photo's caption is on screen."""
    before = page.evaluate("new URLSearchParams(location.hash.slice(1)).get('photo')")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "photo.jpg")  # Playwright would keep a buffer in the tab's own memory.
        file.write_bytes(content)
        page.locator("input[type=file]").first.set_input_files(file)
        page.wait_for_function("(old) => new URLSearchParams(location.hash.slice(1)).get('photo') !== old", arg=before)


def _downloads(browser: Browser, host: Host) -> Iterator[tuple[str, str]]:
    _open(browser, host).close()
    plain, host.compress = _megabytes(host), True
    host.sent.clear()
    with _open(browser, host) as page:
        yield "Download before the stored example plays", f"{_megabytes(host):.2f} MB ({plain:.2f} MB without gzip)"
        # The other decoders are asked for the moment that the caption is shown, so they are withheld.
        models = json.loads(page.locator("#sat-data").text_content() or "")["live"]["models"]
        others = {m[part]["path"] for m in models for part in ("start", "step") if m["info"]["name"] != DEFAULT_MODEL}
        serve, host.alter = host.alter, lambda path, content: None if path in others else content
        _upload(page, different_photos(1)[0])
        yield "Download before the first own caption", f"{_megabytes(host):.1f} MB"
        host.alter = serve


def _timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _rounds(content: bytes, models: Sequence[Captioner], worker: SiteWorker) -> dict[str, tuple[float, float]]:
    """Seconds in the browser and in Python, for each question about one new photo."""

    def time_both(browser: Callable[[], object], python: Callable[[], object]) -> tuple[float, float]:
        worker.seconds = 0
        browser()
        return worker.seconds, _timed(python)

    first = models[0]
    first.photos.recent.clear()
    source: dict[str, object] = {}
    times = {
        "Photo → caption": time_both(
            lambda: source.update(worker.upload("photo.jpg", content)) or worker.ask("scene", source=source),
            lambda: compute_scene(content, models),
        )
    }
    encoded = first.encode(content)
    trace, regions = first.caption(encoded), (_LEFT_HALF, sat_model.random_region(_LEFT_HALF, 0))
    steering = {"trace": trace.to_dict(digits=5), "step": 0, "painted": _LEFT_HALF.ravel().tolist(), "only": True}
    return times | {
        "Follow": time_both(
            lambda: worker.ask("follow", source=source, sentence=trace.text),
            lambda: sat_model.compare(encoded, trace.text, models=models),
        ),
        "Steer, with its control": time_both(
            lambda: worker.ask("steer", source=source, seed=0, **steering),
            lambda: [first.steer(encoded, trace, 0, region) for region in regions],
        ),
    }


def _speeds(browser: Browser, host: Host) -> Iterator[tuple[str, str]]:
    for label, names in (("one model", [DEFAULT_MODEL]), ("all models", list(sat_model.find_checkpoints()))):
        models = [sat_model.load(name, device="cpu") for name in names]
        with _open(browser, host) as page:
            worker = SiteWorker(page, names)
            worker.ask("follow", source={"example": shipped_examples()[0].id}, sentence="a")  # loads every decoder
            rounds = [_rounds(photo, models, worker) for photo in different_photos(TIMED_PHOTOS + 1)][1:]
        for question in list(rounds[0])[: None if len(models) == 1 else -1]:  # Steering only ever runs one model.
            ours, python = (statistics.median(times) for times in zip(*(r[question] for r in rounds), strict=True))
            yield f"{question}, {label}", f"{ours / python:.1f} × Python ({ours * 1000:.0f} ms, {python * 1000:.0f} ms)"


def _tab_megabytes(browser: Browser) -> float:
    """The largest renderer's resident memory, which includes the worker's and the browser's own code."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return max(psutil.Process(each["id"]).memory_info().rss for each in processes if each["type"] == "renderer") / 1e6


def _memory(browser: Browser, host: Host) -> Iterator[tuple[str, str]]:
    readings = []
    with _open(browser, host) as page:
        empty = _tab_megabytes(browser)
        for photo in different_photos(2 * PHOTOS_IN_A_VISIT):
            _upload(page, photo)
            expect(page.locator(".sat-status")).to_be_empty(timeout=PATIENCE_SECONDS * 1000)
            readings.append(_tab_megabytes(browser))
    yield "The tab's memory before the first photo", f"{empty:.0f} MB"
    for count in (PHOTOS_IN_A_VISIT, 2 * PHOTOS_IN_A_VISIT):
        last = readings[count - 20 : count]  # It swings as garbage is collected.
        yield f"  after {count} photos", f"{last[-1]:.0f} MB (over the last 20, {min(last):.0f} to {max(last):.0f} MB)"


def measure_agreement(data: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """From each file's bytes to its caption, by the default model, on the first validation photos of each data set."""
    with _published() as (browser, host), _open(browser, host) as page:
        worker, model = SiteWorker(page, [DEFAULT_MODEL]), sat_model.load(device="cpu")
        for dataset in map(load_dataset, data):
            examples = dataset.splits["val"][:VALIDATION_PHOTOS]
            sources = (worker.upload(example.photo.name, example.photo.read_bytes()) for example in examples)
            ours = [worker.ask("scene", source=source)["own"][0]["text"] for source in sources]
            python = [model.caption(example.photo).text for example in examples]
            scores = [cider_per_photo(captions, examples) for captions in (ours, python)]
            error = np.std(scores[0] - scores[1], ddof=1) / len(examples) ** 0.5
            label = f"{dataset.name}, {len(examples)} photos"
            means = f"{scores[0].mean():.1f} in the browser, {scores[1].mean():.1f} in Python"
            yield f"CIDEr, {label}", f"{means} (the difference has a standard error of {error:.1f})"
            yield f"Equal captions, {label}", f"{np.mean(np.equal(ours, python)):.1%}"
