"""Training at the shipped models' sizes, on one thread: encoding, a step, and how memory grows with the data.

`--against` names another checkout, whose code is timed in the same run. Without it, the baseline is `--no-fast`.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from sat_model.data.datasets import Example, load_datasets

ROOT = Path(__file__).resolve().parents[1]
BATCH, STEPS, PHOTOS_TO_ENCODE = 56, 50, 280

# It runs in the checkout under test, so it uses only what every release has.
_TIMED_RUN = """
import json, sys, time
from sat_model.data.features import FeatureCache
from sat_model.training.trainer import Trainer
from viz_app.cli import main

seconds = {"features": [], "update": []}
for owner, name in ((FeatureCache, "features"), (Trainer, "update")):
    def timed(*arguments, call=getattr(owner, name), record=seconds[name]):
        start = time.perf_counter()
        result = call(*arguments)
        record.append(time.perf_counter() - start)
        return result
    setattr(owner, name, timed)
assert main(sys.argv[1:]) == 0
print(json.dumps(seconds))
"""


def measure(data: Sequence[Path], against: Path | None = None) -> Iterator[tuple[str, str]]:
    examples = [example for dataset in load_datasets(data) for example in dataset.splits["train"]]
    chosen = [examples[number] for number in np.random.default_rng(0).permutation(len(examples))[: BATCH * STEPS]]
    # A few photos with the captions of many give real batches and a real vocabulary, for little encoding.
    sample = [Example(chosen[n % PHOTOS_TO_ENCODE].photo, example.captions) for n, example in enumerate(chosen)]
    with tempfile.TemporaryDirectory() as folder:
        encoding, step, memory = _train(ROOT, sample, Path(folder, "ours"))
        baseline = _train(against or ROOT, sample, Path(folder, "baseline"), *["--no-fast"] * (not against))
        tenth = _train(ROOT, sample[: len(sample) // 10], Path(folder, "tenth"))
    for label, ours, theirs in zip(
        ("Encoding a photo", f"A step of {BATCH} photos"), (encoding, step), baseline[:2], strict=True
    ):
        yield f"{label}, against {against or '--no-fast'}", f"{ours / theirs:.2f} × ({ours:.0f} ms, {theirs:.0f} ms)"
    yield "Peak memory, against a tenth of the data", f"{memory / tenth[2]:.2f} × ({memory:.2f} GB, {tenth[2]:.2f} GB)"


def _train(checkout: Path, examples: Sequence[Example], folder: Path, *flags: str) -> tuple[float, float, float]:
    """Milliseconds to encode a photo and to take a step, and peak resident gigabytes, in one epoch of `sat train`."""
    folder.mkdir()
    rows = [("image", "caption", "split")]
    for number, example in enumerate(examples):
        (link := folder / f"{number}.jpg").symlink_to(example.photo.resolve())
        rows += [(link.name, caption, "train") for caption in example.captions]
    with (folder / "captions.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    options = (f"--out={folder}/run", f"--cache={folder}/cache", f"--batch-photos={BATCH}", "--max-words=20", *flags)
    command = [sys.executable, "-c", _TIMED_RUN, "train", str(folder), "--epochs=1", "--min-count=1", "--device=cpu"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(checkout.resolve())}
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process, peak = psutil.Popen([*command, *options], cwd=checkout, env=environment, **pipes), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"`sat train` failed in {checkout}.")
    seconds = json.loads(process.stdout.readlines()[-1])
    return 1000 * sum(seconds["features"]) / PHOTOS_TO_ENCODE, 1000 * float(np.median(seconds["update"])), peak / 1e9
