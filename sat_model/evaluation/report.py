"""Scoring checkpoints, into the file that the Scores view reads."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..catalog import SCORES_FORMAT, SCORES_VERSION, ModelInfo
from ..data.datasets import Example, load_datasets
from ..data.features import FeatureCache
from ..data.naming import Named, Subjects, read_names, read_subjects, side_by_side
from ..encoders import Encoder
from ..errors import DataError
from ..machine.allocator import keep_freed_memory
from ..machine.device import choose_device, explain_out_of_memory
from ..machine.terminal import to_stderr
from ..storage.checkpoint import load_checkpoint
from ..storage.files import model_source, sha256_of
from ..trace import MAX_WORDS, Decoding
from .attention import BLOCKED_CELLS
from .captions import MeteorScorer, require_scorers
from .held_out import HeldOut
from .intervals import RESAMPLES
from .suite import Label, Labelled, Scores, Suite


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
    names: Sequence[Path] = (),
    pairs: Path | None = None,
) -> dict[str, Any]:
    require_scorers()
    keep_freed_memory()
    decoding, where = Decoding(beam), choose_device(device)
    datasets = load_datasets(data)
    for dataset in datasets:
        report(dataset.summary())
    splits = {dataset.name: dataset.splits[split] for dataset in datasets}
    # The first set of names is the scores' "objects", and the others go by their folders' names.
    named = {
        folder.resolve().name if number else "objects": _labels(read_names, folder, split)
        for number, folder in enumerate(names)
    }
    subjects = _labels(read_subjects, pairs, split) if pairs else (split, [])

    models = [load_checkpoint(path, where) for path in checkpoints]
    held_out, meteor = HeldOut(checkpoints, data, report), MeteorScorer()
    suites: dict[str, Suite] = {}
    results: list[tuple[ModelInfo, Scores]] = []
    with explain_out_of_memory():
        for path, model in zip(checkpoints, models, strict=True):
            if model.info.encoder not in suites:
                store = FeatureCache(Encoder(model.info.encoder, where, encoder_dir), cache)
                suites[model.info.encoder] = _suite(store, held_out, splits, split, entities, named, subjects)
            suite = suites[model.info.encoder]
            model.require_encoder(model.info.encoder, suite.encoder.fingerprint)
            report(f"Scoring {model.info.name}")
            longest = max(decoding.max_words, min(model.max_words, MAX_WORDS) + 1)
            scores = suite.score(model, replace(decoding, max_words=longest), meteor)
            scores.add(sha256=sha256_of(path), training=held_out.headers[path]["training"])
            scores.add(training_photos_left_out=len(held_out.found[path]))
            if model.info.edited:  # Another edit would give other scores.
                scores.add(model_source=model_source())
            results.append((model.info, scores))
    if any(entry["meteor"] is None for _, scores in results for entry in scores.entry["captions"].values()):
        report("METEOR was left out, because it needs Java and none was found.")
    return {
        "format": SCORES_FORMAT,
        "version": SCORES_VERSION,
        "split": split,
        "beam": beam,
        "length_penalty": decoding.length_penalty,
        "block_repeats": decoding.block_repeats,
        "resamples": RESAMPLES,
        "blocked_cells": BLOCKED_CELLS,
        "controls": suite.controls(),
        "attention_gain": _attention_gain(results),
        "models": [asdict(info) | scores.entry for info, scores in results],
    }


def _labels(read: Callable[[Path, str], list[Label]], folder: Path, split: str) -> tuple[str, list[Label]]:
    """A set without test photos is scored on its val photos, and the score says so."""
    for name in (split, "val"):
        if labels := read(folder, name):
            return name, labels
    raise DataError(f"{folder} has no photos in its {split} split.")


def _suite(
    store: FeatureCache,
    held_out: HeldOut,
    splits: dict[str, list[Example]],
    split: str,
    entities: Path | None,
    named: dict[str, tuple[str, list[Named]]],
    subjects: tuple[str, list[Subjects]],
) -> Suite:
    def labelled(name: str, split: str, labels: Sequence[Label]) -> Labelled[Label]:
        return Labelled(held_out.features(store, name, [Example(label.photo, ()) for label in labels]), labels, split)

    features = {name: held_out.features(store, name, examples) for name, examples in splits.items()}
    if not any(features.values()):
        raise DataError(f"{', '.join(features)} has no readable, held-out photos in its {split} split.")
    for name in [name for name, photos in features.items() if not photos]:
        held_out.report(f"{name} has no readable, held-out photos in its {split} split, and is left out.")
        del features[name]
    to_name = {name: labelled(f"naming, {name}", *labels) for name, labels in named.items()}
    objects = to_name.get("objects") or labelled("naming", split, list[Named]())
    with TemporaryDirectory() as folder:  # Only their features are needed afterwards.
        halves = labelled("side by side", objects.split, side_by_side(objects.labels, Path(folder)))
    return Suite(store.encoder, features, entities, to_name, halves, labelled("pairs", *subjects))


def _attention_gain(results: Sequence[tuple[ModelInfo, Scores]]) -> dict[str, Any] | None:
    """The soft model of the lowest λ, less the first model without attention that has the same encoder."""
    by_lambda = sorted(results, key=lambda result: result[0].lam)
    for none, without in results:
        for soft, scores in by_lambda:
            if (none.attention, soft.attention, none.encoder) == ("none", "soft", soft.encoder):
                return {"soft": soft.name, "none": none.name, **scores.minus(without)}
    return None
