"""Scoring checkpoints, into the file that the Scores view reads."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..catalog import SCORES_FORMAT, SCORES_VERSION, read_header
from ..data.datasets import Example, load_datasets
from ..data.entities import Sentence, read_sentences
from ..data.features import FeatureCache, Features
from ..data.naming import Named, read_names
from ..encoders.networks import Encoder
from ..errors import DataError
from ..machine.allocator import keep_freed_memory
from ..machine.device import choose_device, explain_out_of_memory
from ..machine.terminal import to_stderr
from ..storage.checkpoint import Checkpoint, load_checkpoint
from ..storage.files import sha256_of
from ..trace import Decoding
from . import attention, naming, removal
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
    names: Path | None = None,
) -> dict[str, Any]:
    require_scorers()
    keep_freed_memory()
    decoding, where = Decoding(beam), choose_device(device)
    datasets = load_datasets(data)
    for dataset in datasets:
        report(dataset.summary())
    splits = {dataset.name: dataset.splits[split] for dataset in datasets}
    named = read_names(names, split) if names else []
    models = [load_checkpoint(path, where) for path in checkpoints]
    meteor, results = MeteorScorer(), []
    suites: dict[str, Suite] = {}
    with explain_out_of_memory():
        for path, model in zip(checkpoints, models, strict=True):
            if model.info.encoder not in suites:
                store = FeatureCache(Encoder(model.info.encoder, where, encoder_dir), cache)
                suites[model.info.encoder] = _suite(store, splits, split, entities, named, report)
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


def _suite(
    store: FeatureCache,
    splits: dict[str, list[Example]],
    split: str,
    entities: Path | None,
    named: Sequence[Named],
    report: Callable[[str], None],
) -> "Suite":
    features = {name: store.features(examples, report) for name, examples in splits.items()}
    if not any(features.values()):
        raise DataError(f"{', '.join(features)} has no readable photos in its {split} split.")
    for name in [name for name, photos in features.items() if not photos]:
        report(f"{name} has no readable photos in its {split} split, and is left out.")
        del features[name]
    to_name = store.features([Example(photo.photo, ()) for photo in named], report)
    readable = {example.photo for example in to_name.examples}
    labels = [photo for photo in named if photo.photo in readable]
    return Suite(features, store.encoder.fingerprint, entities, store.encoder, (to_name, labels) if labels else None)


class Suite:
    """The photos to be scored, as one encoder sees them."""

    def __init__(
        self,
        datasets: dict[str, Features],
        fingerprint: str,
        entities: Path | None,
        encoder: Encoder | None = None,
        to_name: tuple[Features, Sequence[Named]] | None = None,
    ) -> None:
        self.datasets, self.fingerprint, self.to_name = datasets, fingerprint, to_name
        self.everything = Features.joined(list(datasets.values()))
        self.boxed: list[list[Sentence]] = []
        if entities:
            self.boxed = [read_sentences(entities, example.photo) for example in self.everything.examples]
            if not any(self.boxed):
                raise DataError(f"{entities} has no Sentences and Annotations for these photos.")
        self.removal = removal.RemovalTest(encoder, self.everything, self.boxed) if encoder else None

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
            scores |= _means(attention.region_sizes(maps, self.boxed), "region")
        if self.removal and len(rows := self.removal.scores(model)):
            scores["removal"] = {**_means(rows, *removal.CONDITIONS), "photos": len(rows)}
        return scores | self._naming(model, decoding)

    def _naming(self, model: Checkpoint, decoding: Decoding) -> dict[str, Any]:
        if not self.to_name:
            return {}
        features, labels = self.to_name
        captions = write_captions(model.decoder, model.vocabulary, model.info.attention, features, decoding)
        scores: dict[str, Any] = {}
        if len(named := naming.named_objects(captions, labels)):
            scores["naming"] = {"objects": {**bootstrap(named, np.mean), "photos": len(named)}}
        if portraits := naming.portrait_counts(captions, labels):
            scores["portraits"] = portraits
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
        "stutters": sum(map(naming.doubles, captions)),
        "meteor": None if meteor_score is None else {"value": round(meteor_score, 4)},
    }
