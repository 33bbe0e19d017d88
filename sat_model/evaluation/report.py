"""Scoring checkpoints, into the file that the Scores view reads."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..catalog import SCORES_FORMAT, SCORES_VERSION, read_header
from ..checkpoint import Checkpoint, load_checkpoint
from ..data.datasets import Example, load_datasets
from ..data.entities import Sentence, read_sentences
from ..data.features import FeatureCache, Features
from ..device import choose_device, explain_out_of_memory, keep_freed_memory
from ..encoders.networks import Encoder
from ..errors import DataError
from ..files import sha256_of
from ..messages import to_stderr
from ..trace import Decoding
from . import attention
from .captions import MeteorScorer, bleu, bleu_counts, cider_per_photo, require_scorers, write_captions

RESAMPLES = 1000


def evaluate(
    data: Sequence[Path],
    checkpoints: Sequence[Path],
    *,
    split: str = "val",
    entities: Path | None = None,
    beam: int = Decoding.beam,
    cache: Path | None = None,
    device: str | None = None,
    encoder_dir: str | Path | None = None,
    report: Callable[[str], None] = to_stderr,
) -> dict[str, Any]:
    require_scorers()
    keep_freed_memory()
    decoding, where = Decoding(beam), choose_device(device)
    datasets = load_datasets(data)
    for dataset in datasets:
        report(dataset.summary())
    models = [load_checkpoint(path, where) for path in checkpoints]
    meteor, results = MeteorScorer(), []
    suites: dict[str, Suite] = {}
    with explain_out_of_memory():
        for path, model in zip(checkpoints, models, strict=True):
            if model.info.encoder not in suites:
                store = FeatureCache(Encoder(model.info.encoder, where, encoder_dir), cache)
                features = {dataset.name: store.features(dataset.splits[split], report) for dataset in datasets}
                if empty := [name for name, photos in features.items() if not photos]:
                    raise DataError(f"{empty[0]} has no readable photos in its {split} split.")
                suites[model.info.encoder] = Suite(features, store.encoder.fingerprint, entities)
            suite = suites[model.info.encoder]
            model.require_encoder(model.info.encoder, suite.fingerprint)
            report(f"Scoring {model.info.name}")
            header = read_header(path)
            identity = {**asdict(model.info), "sha256": sha256_of(path), "training": header["training"]}
            results.append(identity | suite.score(model, decoding, meteor))
    if any(scores["meteor"] is None for result in results for scores in result["captions"].values()):
        report("METEOR was left out, because it needs Java and none was found.")
    return {
        "format": SCORES_FORMAT,
        "version": SCORES_VERSION,
        "split": split,
        "beam": beam,
        "length_penalty": decoding.length_penalty,
        "block_repeats": decoding.block_repeats,
        "resamples": RESAMPLES,
        "blocked_cells": attention.BLOCKED_CELLS,
        "controls": suite.controls(),
        "models": results,
    }


class Suite:
    """The photos to be scored, as one encoder sees them."""

    def __init__(self, datasets: dict[str, Features], fingerprint: str, entities: Path | None) -> None:
        self.datasets, self.fingerprint = datasets, fingerprint
        parts = list(datasets.values())
        examples = [example for part in parts for example in part.examples]
        self.everything = Features(examples, [file for part in parts for file in part.files], parts[0].device)
        self.boxed: list[list[Sentence]] = []
        if entities:
            self.boxed = [read_sentences(entities, example.photo) for example in examples]
            if not any(self.boxed):
                raise DataError(f"{entities} has no Sentences and Annotations for these photos.")

    def score(self, model: Checkpoint, decoding: Decoding, meteor: MeteorScorer) -> dict[str, Any]:
        written = {
            name: write_captions(model.decoder, model.vocabulary, model.info.attention, features, decoding)
            for name, features in self.datasets.items()
        }
        references = [[example.captions[0].split()] for example in self.everything.examples]
        spread = attention.spread_scores(attention.follow_sentences(model, self.everything, references))
        deletion = attention.deletion_scores(model, self.everything, [c for texts in written.values() for c in texts])
        scores = {
            "captions": {
                name: _caption_scores(written[name], features.examples, meteor)
                for name, features in self.datasets.items()
            },
            **_means(spread, "entropy", "penalty"),
            "deletion": _means(deletion, "probability", "attended", "random"),
        }
        if self.boxed:
            words = [[sentence.words for sentence in photo] for photo in self.boxed]
            maps = attention.follow_sentences(model, self.everything, words)
            scores |= {"boxes": self._boxes(maps), "another_photo": self._boxes(attention.another_photos_maps(maps))}
        return scores

    def controls(self) -> dict[str, Any]:
        kinds = ("uniform", "centre") if self.boxed else ()
        return {kind: self._boxes(attention.fixed_maps(kind, self.boxed)) for kind in kinds}

    def _boxes(self, maps: attention.Maps) -> dict[str, Any]:
        rows = attention.box_scores(maps, self.boxed)
        return {**_means(rows, "correctness", "pointing"), "photos": len(rows), "phrases": int(rows[:, -1].sum())}


def bootstrap(rows: np.ndarray, statistic: Callable[[np.ndarray], float]) -> dict[str, float]:
    """A statistic of per-photo rows, and its 95% interval over resampled photos."""
    random = np.random.default_rng(0)
    draws = [statistic(rows[random.integers(len(rows), size=len(rows))]) for _ in range(RESAMPLES)]
    values = (statistic(rows), *np.percentile(draws, (2.5, 97.5)))
    return {name: round(float(value), 4) for name, value in zip(("value", "low", "high"), values, strict=True)}


def _means(rows: np.ndarray, *names: str) -> dict[str, Any]:
    def mean(column: int, rows: np.ndarray) -> float:
        return rows[:, column].sum() / rows[:, -1].sum()

    return {name: bootstrap(rows, partial(mean, column)) for column, name in enumerate(names)}


def _caption_scores(captions: list[str], examples: list[Example], meteor: MeteorScorer) -> dict[str, Any]:
    counts, meteor_score = bleu_counts(captions, examples), meteor(captions, examples)
    return {
        "photos": len(captions),
        "bleu": [bootstrap(counts, partial(bleu, order=n, brevity_penalty=True)) for n in range(1, 5)],
        "bleu_no_brevity_penalty": [
            bootstrap(counts, partial(bleu, order=n, brevity_penalty=False)) for n in range(1, 5)
        ],
        "cider": bootstrap(cider_per_photo(captions, examples), np.mean),
        "meteor": None if meteor_score is None else {"value": round(meteor_score, 4)},
    }
