"""One photo at a time, on one thread, against a forward pass of ResNet-101."""

import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torchvision.models import resnet101

import sat_model
from tests.support.photos import TWELVE_MEGAPIXELS, different_photos
from viz_app.scenes import compute_scene

ROUNDS = 24


def measure() -> Iterator[tuple[str, str]]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    models = [sat_model.load(name, device="cpu") for name in sat_model.find_checkpoints()]
    model, baseline = sat_model.load(device="cpu"), resnet101().eval()
    small, large = different_photos(ROUNDS + 1), different_photos(ROUNDS + 1, TWELVE_MEGAPIXELS)
    encoded = [model.encode(photo) for photo in small]
    traces = [model.caption(photo) for photo in encoded]
    left_half = np.tile(np.arange(14) < 7, (14, 1))
    jobs: dict[str, Callable[[int], object]] = {
        "Baseline: ResNet-101 at 256 px": lambda _: baseline(torch.rand(1, 3, 256, 256)),
        "Floor: our encoder": lambda _: model.photos.encoder([torch.rand(3, 196, 196)]),
        "Photo to trace": lambda n: model.caption(small[n]),
        "Photo to all five traces": lambda n: sat_model.compare(small[n], models=models),
        "Photo to the page's scene (five own, five following)": lambda n: compute_scene(small[n], models).to_dict(),
        "Steer, already encoded": lambda n: model.steer(encoded[n], traces[n], 0, left_half),
        "Follow, already encoded": lambda n: model.follow(encoded[n], traces[n].text),
        "12-megapixel photo to trace": lambda n: model.caption(large[n]),
    }
    times: dict[str, list[float]] = {name: [] for name in jobs}
    with torch.inference_mode():
        for number in range(ROUNDS + 1):  # The jobs take turns, so that drift touches all alike.
            for name, job in jobs.items():
                model.photos.recent.clear()
                start = time.perf_counter()
                job(number)
                times[name].append(time.perf_counter() - start)
    torch.set_num_threads(threads)

    medians = {name: statistics.median(values[1:]) for name, values in times.items()}
    for name, seconds in medians.items():
        yield name, f"{seconds / next(iter(medians.values())):.2f} × baseline ({1000 * seconds:.0f} ms)"
    yield "12 megapixels against 640×480", f"{medians['12-megapixel photo to trace'] / medians['Photo to trace']:.2f} ×"
