"""Captioning on one thread: against a forward pass of ResNet-101, a loop, and importing torch."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import torch
from torchvision.models import resnet101

import sat_model
from tests.support.harness import ROOT
from tests.support.photos import TWELVE_MEGAPIXELS, different_photos
from viz_app.scenes import compute_scene

RUNS, ROUNDS, FOLDER = 5, 12, 24
PHOTO = ROOT / "assets" / "examples" / "dog.jpg"

Job = Callable[[int], object]


def measure() -> Iterator[tuple[str, str]]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        for part in (_one_photo, _many_photos, _cold_start):
            yield from part()
    finally:
        torch.set_num_threads(threads)


def _one_photo() -> Iterator[tuple[str, str]]:
    models = [sat_model.load(name, device="cpu") for name in sat_model.find_checkpoints()]
    model, baseline = sat_model.load(device="cpu"), resnet101().eval().requires_grad_(False)
    small, large = different_photos(ROUNDS), different_photos(ROUNDS, TWELVE_MEGAPIXELS)
    encoded = [model.encode(photo) for photo in small]
    traces = [model.caption(photo) for photo in encoded]
    left_half = np.tile(np.arange(14) < 7, (14, 1))
    jobs: dict[str, Job] = {
        "Baseline: ResNet-101 at 256 px": lambda _: baseline(torch.rand(1, 3, 256, 256)),
        "Floor: our encoder": lambda _: model.photos.encoder([torch.rand(3, 196, 196)]),
        "Photo to trace": lambda n: model.caption(small[n]),
        f"Photo to all {len(models)} models' traces": lambda n: sat_model.compare(small[n], models=models),
        "  the same with --no-fast": lambda n: sat_model.compare(small[n], device="cpu", fast=False),
        "Photo to the page's scene (those, and all following)": lambda n: compute_scene(small[n], models).to_dict(),
        "Steer, already encoded": lambda n: model.steer(encoded[n], traces[n], 0, left_half),
        "Follow, already encoded": lambda n: model.follow(encoded[n], traces[n].text),
        "12-megapixel photo to trace": lambda n: model.caption(large[n]),
    }
    yield from _against_the_first(jobs, ROUNDS)


def _many_photos() -> Iterator[tuple[str, str]]:
    model, photos = sat_model.load(device="cpu"), different_photos(FOLDER)
    jobs: dict[str, Job] = {
        f"{FOLDER} photos by `caption` in a loop": lambda _: [model.caption(photo) for photo in photos],
        "The same by `caption_all`": lambda _: list(model.caption_all(photos)),
    }
    yield from _against_the_first(jobs, 1)


def _cold_start() -> Iterator[tuple[str, str]]:
    def python(*arguments: str) -> Job:
        command, one_thread = [sys.executable, *arguments], os.environ | {"OMP_NUM_THREADS": "1"}
        return lambda _: subprocess.run(command, cwd=ROOT, env=one_thread, check=True, capture_output=True)

    jobs = {
        'python -c "import torch"': python("-c", "import torch"),
        "sat caption PHOTO, from cold": python("-m", "viz_app", "caption", str(PHOTO), "--device", "cpu"),
    }
    yield from _against_the_first(jobs, 1)


def _against_the_first(jobs: Mapping[str, Job], rounds: int) -> Iterator[tuple[str, str]]:
    """Each job's time over the first job's: the median of several runs, their range, and the time itself."""
    _run(jobs, 1)  # to warm up
    seconds = np.array([_run(jobs, rounds) for _ in range(RUNS)]).T
    for name, own, ratios in zip(jobs, seconds, seconds / seconds[0], strict=True):
        spread = f"{ratios.min():.2f} to {ratios.max():.2f}"
        yield name, f"{np.median(ratios):.2f} × ({spread}; {1000 * np.median(own):.0f} ms)"


def _run(jobs: Mapping[str, Job], rounds: int) -> list[float]:
    times: dict[str, list[float]] = {name: [] for name in jobs}
    caches = [sat_model.load(device="cpu", fast=fast).photos.recent for fast in (True, False)]
    for number in range(rounds):  # The jobs take turns, so that drift touches all alike.
        for name, job in jobs.items():
            for cache in caches:
                cache.clear()
            start = time.perf_counter()
            job(number)
            times[name].append(time.perf_counter() - start)
    return [statistics.median(values) for values in times.values()]
