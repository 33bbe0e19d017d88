"""Captioning and training on CUDA and on the CPU. The encoder's weights are random, so it needs no network."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import sat_model
from sat_model.training.loop import train
from tests.support.photos import different_photos
from tests.support.random_encoder import write_random_encoder

PHOTOS, BATCH_PHOTOS, TIMED_STEPS = 112, 56, 100


def measure() -> Iterator[tuple[str, str]]:
    if not torch.cuda.is_available():
        yield "Not run", "there is no CUDA GPU"
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        checkpoint = write_random_encoder(folder)["soft-0"]
        _write_data(folder / "data", sat_model.load(checkpoint, device="cpu", encoder_dir=folder).vocabulary.words)
        for device, label in (
            ("cuda", torch.cuda.get_device_name()),
            ("cpu", f"{torch.get_num_threads()} CPU threads"),
        ):
            for job, seconds in _time_on(device, checkpoint, folder):
                yield f"{label}: {job}", f"{1000 * seconds:.1f} ms"


def _write_data(folder: Path, words: tuple[str, ...]) -> None:
    """Two captions of ten words for each photo, as in the shipped models' data."""
    random, rows = np.random.default_rng(0), ["image,caption,split"]
    folder.mkdir()
    for number, photo in enumerate(different_photos(PHOTOS)):
        (folder / f"{number}.jpg").write_bytes(photo)
        rows += [f"{number}.jpg,{' '.join(random.choice(words[100:1000], 10))},train" for _ in range(2)]
    (folder / "captions.csv").write_text("\n".join(rows), encoding="utf-8")


def _time_on(device: str, checkpoint: Path, folder: Path) -> Iterator[tuple[str, float]]:
    model = sat_model.load(checkpoint, device=device, encoder_dir=folder)
    photos = sorted((folder / "data").glob("*.jpg"))
    list(model.caption_all(photos))  # to warm up
    yield "photo to trace", float(np.median([_seconds(partial(model.caption, photo)) for photo in photos[:25]]))
    model.photos.recent.clear()
    yield "each photo of a folder", _seconds(lambda: list(model.caption_all(photos))) / PHOTOS

    def run(name: str, steps: int) -> None:
        """Starting from a shipped model gives its sizes and vocabulary."""
        recipe = {"epochs": 1, "batch_photos": BATCH_PHOTOS, "weights": [steps * BATCH_PHOTOS / PHOTOS], "rehearse": 0}
        places: dict[str, Any] = {"start_from": checkpoint, "cache": folder / "features", "encoder_dir": folder}
        train([folder / "data"], folder / f"{device}-{name}", recipe, device=device, report=lambda _: None, **places)

    run("warm-up", 10)
    short, long = _seconds(partial(run, "short", 10)), _seconds(partial(run, "long", 10 + TIMED_STEPS))
    yield f"a training step of {BATCH_PHOTOS} photos", (long - short) / TIMED_STEPS


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
