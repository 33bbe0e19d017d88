"""The maps and captions of a model's training snapshots, stored so that the Lab can show them without a server.

`python -m viz_app.learning RUN_DIR` stores them again, from a run that was trained with `--snapshots`.
"""

import argparse
import base64
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import sat_model
from sat_model import CaptionTrace, SatError
from sat_model.catalog import ASSETS, SUFFIX, describe, read_header
from sat_model.storage.files import write_atomically
from sat_model.trace import rounded

from .examples import Example, shipped_examples

FORMAT, VERSION = "sat-learning", 1
FILE = ASSETS / "lab" / "learning.json"
EXAMPLES = ("owl", "kitten", "giraffes", "dog", "cow", "hedgehog")  # and the one that the page opens on
_DIGITS = 3
_BABBLE_WORDS = 20  # An untrained model never ends its caption.


def chosen_examples() -> list[Example]:
    first, *others = shipped_examples()
    return [first, *(example for example in others if example.id in EXAMPLES)]


def learning_record(run: Path, examples: Sequence[Example]) -> dict[str, Any]:
    """On each example, every snapshot follows the caption of the run's own checkpoint, and also writes its own."""
    paths, checkpoint = sorted((run / "snapshots").glob(f"*{SUFFIX}")), run / f"{run.resolve().name}{SUFFIX}"
    if not paths or not checkpoint.is_file():
        raise SatError(f"{run} does not hold both a checkpoint and snapshots. Train with `sat train --snapshots 8`.")
    final, *snapshots = (sat_model.load(path, device="cpu") for path in (checkpoint, *paths))
    training = read_header(checkpoint)["training"]
    return {
        "format": FORMAT,
        "version": VERSION,
        "model": asdict(final.info),
        "kept": {"epoch": training["best_epoch"], "of": len(training["curve"])},
        "snapshots": [_about(path) for path in paths],
        "examples": {example.id: _on_photo(example.path, final, snapshots) for example in examples},
    }


def _about(snapshot: Path) -> dict[str, Any]:
    training = read_header(snapshot)["training"]
    return {"step": training["step"], "loss": round(training["loss"], _DIGITS), "weights": describe(snapshot).weights}


def _on_photo(photo: Path, final: "sat_model.Captioner", snapshots: Sequence["sat_model.Captioner"]) -> dict[str, Any]:
    encoded = final.encode(photo)
    sentence = final.caption(encoded).text
    followed = [model.follow(encoded, sentence) for model in snapshots]
    own = [model.caption(encoded, max_words=_BABBLE_WORDS) for model in snapshots]
    shared = followed[0].to_dict()
    return {
        "shared": {key: shared[key] for key in shared.keys() - {"alpha", "beta", "log_prob", "alternatives", "model"}},
        "snapshots": [_packed(trace, caption) for trace, caption in zip(followed, own, strict=True)],
    }


def _packed(followed: CaptionTrace, own: CaptionTrace) -> dict[str, Any]:
    """A cell is one byte: 255 √(α / the map's peak), which keeps faint cells apart. The page undoes it."""
    assert followed.beta is not None and followed.log_prob is not None  # Only external maps lack them.
    levels = 255 * np.sqrt(followed.alpha / followed.alpha.max((1, 2), keepdims=True))
    return {
        "maps": base64.b64encode(levels.round().astype(np.uint8).tobytes()).decode(),
        "beta": rounded(followed.beta, _DIGITS),
        "log_prob": rounded(followed.log_prob, _DIGITS),
        "location": None if followed.location is None else followed.location.tolist(),
        "own": own.text + " …" * own.truncated,
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m viz_app.learning", description="Store a run's snapshots for the Lab.")
    parser.add_argument("run", type=Path, metavar="RUN_DIR", help="the --out folder of `sat train --snapshots N`")
    parser.add_argument("--out", type=Path, default=FILE, metavar="FILE", help="default: the file that the app reads")
    options = parser.parse_args(arguments)
    try:
        record = learning_record(options.run, chosen_examples())
    except SatError as error:
        parser.error(str(error))
    write_atomically(options.out, json.dumps(record, separators=(",", ":"), sort_keys=True).encode())


if __name__ == "__main__":
    main()
