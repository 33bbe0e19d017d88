"""Training: a whole job with the fused loop and without, and one epoch on a tenth of the data and on all of it."""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
import torch

from sat_model.data.datasets import Example, load_datasets
from sat_model.data.features import FeatureCache
from sat_model.data.shapes import write_shapes
from sat_model.encoders.networks import Encoder
from sat_model.training.recipe import Recipe

VALIDATION_PHOTOS, JOB_PHOTOS = 100, 480


def measure(data: Sequence[Path]) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as shapes:
        if not data:
            write_shapes(Path(shapes), 600)
        datasets = load_datasets(data or [Path(shapes)])
        train, val = ([example for each in datasets for example in each.splits[split]] for split in ("train", "val"))
        val = val[:VALIDATION_PHOTOS]
        FeatureCache(Encoder(Recipe.encoder, torch.device("cpu"))).fill([*train, *val])  # paid once, and not timed
        (fused, _), (plain, _) = (_train(train[:JOB_PHOTOS], val, *flags) for flags in ([], ["--no-fast"]))
    yield "A whole `sat train`, against --no-fast", f"{fused / plain:.2f} × ({fused:.0f} s, {plain:.0f} s)"
    if not data:
        yield "An epoch on a tenth and on all", "not run: name data sets with --data"
        return
    (tenth_time, tenth_memory), (whole_time, whole_memory) = (_train(train[::n], val, "--epochs=1") for n in (10, 1))
    yield (
        "An epoch on all against a tenth: time",
        f"{whole_time / tenth_time:.1f} × ({whole_time:.0f} s, {tenth_time:.0f} s)",
    )
    yield "  peak memory", f"{whole_memory / tenth_memory:.2f} × ({whole_memory:.2f} GB, {tenth_memory:.2f} GB)"


def _train(train: Sequence[Example], val: Sequence[Example], *flags: str) -> tuple[float, float]:
    """Seconds and peak resident gigabytes of `sat train`."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "captions.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            rows = [
                (example.photo.resolve(), caption, split)
                for split, examples in (("train", train), ("val", val))
                for example in examples
                for caption in example.captions
            ]
            csv.writer(file).writerows([("image", "caption", "split"), *rows])
        command = [sys.executable, "-m", "viz_app", "train", str(table), "--out", f"{folder}/run", *flags]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*command, "--device=cpu"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed.")
        return time.perf_counter() - start, peak / 1e9
