"""Training: the fused loop against a plain one, and one epoch on a tenth of the data and on all of it."""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
import torch

from sat_model import search
from sat_model.data.datasets import Example, load_datasets
from sat_model.data.features import FeatureCache
from sat_model.encoders.networks import Encoder
from sat_model.machine.allocator import keep_freed_memory
from sat_model.training.batches import pack
from sat_model.training.objective import Objective
from sat_model.training.recipe import Recipe
from sat_model.training.trainer import new_decoder

CPU = torch.device("cpu")
VALIDATION_PHOTOS = 100


def measure(data: Sequence[Path]) -> Iterator[tuple[str, str]]:
    yield _fused_against_plain()
    if not data:
        yield "An epoch on a tenth and on all", "not run: name data sets with --data"
        return
    datasets = load_datasets(data)
    train, val = ([example for dataset in datasets for example in dataset.splits[split]] for split in ("train", "val"))
    val = val[:VALIDATION_PHOTOS]
    FeatureCache(Encoder(Recipe.encoder, CPU)).fill([*train, *val])  # Encoding is paid once, and is not timed.
    (tenth_time, tenth_memory), (whole_time, whole_memory) = (_epoch(train[::step], val) for step in (10, 1))
    yield (
        "An epoch on all against a tenth: time",
        f"{whole_time / tenth_time:.1f} × ({whole_time:.0f} s, {tenth_time:.0f} s)",
    )
    yield "  peak memory", f"{whole_memory / tenth_memory:.2f} × ({whole_memory:.2f} GB, {tenth_memory:.2f} GB)"


def _fused_against_plain() -> tuple[str, str]:
    """Forward and backward on 20 photos with five captions each, of 8 to 18 words."""
    keep_freed_memory()
    threads, recipe = torch.get_num_threads(), Recipe()
    torch.set_num_threads(1)
    objective = Objective(new_decoder(recipe, 3000, 384), recipe)
    decoder, features = objective.decoder, torch.randn(20, 196, 384)
    words, lengths = torch.randint(3, 3000, (20, 5, 18)), torch.randint(8, 19, (20, 5))
    batch = pack([[words[p, b, : lengths[p, b]].tolist() for b in range(5)] for p in range(20)], CPU)

    def plain() -> torch.Tensor:
        steps = search.teacher_force(decoder, decoder.annotate(features), words, search.Gaze())
        log_probs = torch.stack([step.logits for _, _, step in steps], 2).log_softmax(-1)
        return -(log_probs.gather(-1, words[..., None])[..., 0] * (torch.arange(18) < lengths[..., None])).sum()

    best = [float("inf")] * 2
    for _ in range(5):
        for which, loss in enumerate((plain, lambda: objective(features, batch).total)):
            start = time.perf_counter()
            loss().backward()
            best[which] = min(best[which], time.perf_counter() - start)
    torch.set_num_threads(threads)
    return "The fused loop against autograd through `step`", f"{best[0] / best[1]:.1f} × as fast"


def _epoch(train: Sequence[Example], val: Sequence[Example]) -> tuple[float, float]:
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
        command = [sys.executable, "-m", "viz_app", "train", str(table), "--out", f"{folder}/run", "--epochs=1"]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*command, "--device=cpu"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed.")
        return time.perf_counter() - start, peak / 1e9
