"""The photos and captions that a run learns from, read and encoded."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..data.datasets import Dataset, Example, load_datasets
from ..data.features import FeatureCache, Features
from ..data.judgements import without_judgements
from ..errors import DataError
from ..storage.migrations import words_at_first_reading
from .team import Team

MAX_VALIDATION_PHOTOS = 2000  # per data set; COCO's val2014 has 40,000


@dataclass(frozen=True)
class Inputs:
    names: list[str]
    set_sizes: list[int]  # how many of the training photos each data set gave, in order
    training: Features
    validation: list[Features]  # of the data sets that have any
    encoder_fingerprint: str

    def digest(self) -> str:
        digest = hashlib.sha256()
        for features in (self.training, *self.validation):
            for photo, example in zip(features.digests, features.examples, strict=True):
                digest.update("\n".join([photo, *example.captions]).encode())
        return digest.hexdigest()[:16]


def read_data(paths: Sequence[Path], drop_judgements: bool, first_reading: bool) -> list[Dataset]:
    """With `first_reading`, photos and words are divided as they were when a stored run of that kind began."""
    datasets = load_datasets(paths, by_rank=first_reading)
    for dataset in datasets:
        if first_reading:
            dataset.splits = {name: list(map(_as_first_read, split)) for name, split in dataset.splits.items()}
        if drop_judgements:
            kept = map(_without_judgements, dataset.splits["train"])
            dataset.splits["train"] = [example for example in kept if example.captions]
    return datasets


def _as_first_read(example: Example) -> Example:
    return _with_words(example, [words_at_first_reading(text) for text in example.texts])


def _without_judgements(example: Example) -> Example:
    pairs = zip(example.captions, example.spelled, strict=True)
    cleaned = ([" ".join(without_judgements(text.split())) for text in pair] for pair in pairs)
    return _with_words(example, [pair for pair in cleaned if all(pair)])


def _with_words(example: Example, pairs: Sequence[Sequence[str]]) -> Example:
    return replace(example, captions=tuple(pair[0] for pair in pairs), spelled=tuple(pair[1] for pair in pairs))


def encode(datasets: Sequence[Dataset], cache: FeatureCache, team: Team, report: Callable[[str], None]) -> Inputs:
    splits = [dataset.splits["train"] for dataset in datasets]
    splits += [dataset.splits["val"][:MAX_VALIDATION_PHOTOS] for dataset in datasets]
    if team.size > 1:
        share = [example for split in splits for example in split][team.rank :: team.size]
        cache.fill(share)
        team.wait()
    encoded = [cache.features(split, report) for split in splits]
    parts, validation = encoded[: len(datasets)], [features for features in encoded[len(datasets) :] if features]
    if not any(parts):
        raise DataError("Training needs readable photos in a train split.")
    training = Features.joined(parts)
    training.keep_on_gpu_if_they_fit()
    names, sizes = [dataset.name for dataset in datasets], [len(part) for part in parts]
    return Inputs(names, sizes, training, validation, cache.encoder.fingerprint)
