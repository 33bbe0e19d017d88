"""What a run settles before its first step: its data, its recipe, its words and its first weights."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..data.datasets import Dataset, Example
from ..data.features import FeatureCache, Features
from ..data.judgements import without_judgements
from ..data.trained_on import record_of
from ..errors import CheckpointError, DataError
from ..storage import migrations
from ..storage.checkpoint import Checkpoint
from ..trace import MAX_WORDS
from ..vocab import SPECIAL_WORDS, Vocabulary
from . import fine_tuning
from .recipe import Recipe

MAX_VALIDATION_PHOTOS = 2000  # per data set; COCO's val2014 has 40,000
COMMON_ENOUGH = 10_000  # A word that is one in this many joins the vocabulary, so that a few photos can teach it.
_SHAPE = ("embedding_width", "lstm_units", "attention_width", "colour", "encoder")  # A fine-tune has its parent's.

Options = Mapping[str, Any]  # those of the recipe that the user gave
Report = Callable[[str], None]


@dataclass(frozen=True)
class Inputs:
    names: list[str]
    set_sizes: list[int]  # how many of the training photos each data set gave, in order
    training: Features
    validation: list[Features]  # of the data sets that have any
    encoder_fingerprint: str
    precision: str

    def digest(self) -> str:
        digest = hashlib.sha256()
        for features in (self.training, *self.validation):
            for photo, example in zip(features.digests, features.examples, strict=True):
                digest.update("\n".join([photo, *example.captions]).encode())
        return digest.hexdigest()[:16]

    def captions(self, whole_words: bool) -> list[list[str]]:
        return [words for example in self.training.examples for words in training_words(example, whole_words)]


def encode(datasets: Sequence[Dataset], drop_judgements: bool, cache: FeatureCache, report: Report) -> Inputs:
    splits = [dataset.splits["train"] for dataset in datasets]
    if drop_judgements:
        splits = [[example for example in map(_without_judgements, split) if example.captions] for split in splits]
    parts = [cache.features(split, report) for split in splits]
    if not any(parts):
        raise DataError("Training needs readable photos in a train split.")
    validation = (cache.features(dataset.splits["val"][:MAX_VALIDATION_PHOTOS], report) for dataset in datasets)
    names, sizes = [dataset.name for dataset in datasets], [len(part) for part in parts]
    source = cache.encoder.fingerprint, cache.precision
    return Inputs(names, sizes, Features.joined(parts), list(filter(None, validation)), *source)


def _without_judgements(example: Example) -> Example:
    pairs = zip(example.captions, example.spelled, strict=True)
    cleaned = ([" ".join(without_judgements(text.split())) for text in pair] for pair in pairs)
    kept = [pair for pair in cleaned if all(pair)]
    return replace(example, captions=tuple(pair[0] for pair in kept), spelled=tuple(pair[1] for pair in kept))


def training_words(example: Example, whole_words: bool) -> list[list[str]]:
    return [text.split() for text in (whole_words and example.spelled) or example.captions]


@dataclass(frozen=True)
class Plan:
    """It is stored with the run, which then needs no other file."""

    recipe: Recipe
    chosen: Sequence[str]  # the options that were not given, and were fitted to the data
    vocabulary: Vocabulary
    started_from: dict[str, str] | None
    data_digest: str
    encoder_fingerprint: str
    precision: str
    trained_on: str
    rehearsed: Sequence[str]  # the parent's captions of the photos in fine_tuning.py
    old_reading: bool = False  # see `migrations.datasets_as_first_read`

    def to_header(self) -> dict[str, Any]:
        words = {"vocabulary": self.vocabulary.words, "repeated": self.vocabulary.repeated}
        return {**vars(self), "recipe": asdict(self.recipe), **words}


def new_plan(given: Options, inputs: Inputs, parent: Checkpoint | None, report: Report) -> Plan:
    captions = inputs.captions(given.get("whole_words", Recipe.whole_words))
    fixed: dict[str, Any] = {}
    fitted: dict[str, Any] = {
        "min_count": min(Recipe.min_count, sum(map(len, captions)) // COMMON_ENOUGH + 1),
        "max_words": min(max(Recipe.max_words, *map(len, captions)), MAX_WORDS),
    }
    if parent:
        config = asdict(parent.decoder.config) | {"encoder": parent.info.encoder}
        config["colour"] = bool(config["colour_bins"])
        fixed = {name: config[name] for name in _SHAPE}
        fitted |= fine_tuning.fitted_options(len(inputs.training), captions, parent.vocabulary)
        fitted["score"] = config["score"]  # The weights fit either score.
        fitted["attention"] = "soft" if given.get("lam") else parent.info.attention
    recipe = Recipe(**{**fitted, **given, **fixed})
    if parent:
        vocabulary = parent.vocabulary.extended(captions, recipe.min_count)
        added = len(vocabulary) - len(parent.vocabulary)
        report(f"Starting from {parent.info.name}, with its sizes and {added} new words.")
    else:
        vocabulary = Vocabulary.build(captions, recipe.min_count)
        if len(vocabulary) <= len(SPECIAL_WORDS):
            raise DataError(f"No word occurs {recipe.min_count} times in the captions. Lower --min-count.")
        if recipe.rehearse:
            raise DataError("--rehearse repeats what an earlier model says, so it needs --start-from.")
    if cut := sum(len(words) > recipe.max_words for words in captions):
        report(f"{cut} of {len(captions)} captions are cut at {recipe.max_words} words (--max-words), and never end.")
    if rare := sum(word not in vocabulary for words in captions for word in words):
        share = rare / sum(map(len, captions))
        report(f"{share:.1%} of the words occur fewer than {recipe.min_count} times (--min-count), and become <unk>.")
    return Plan(
        recipe=recipe,
        chosen=sorted(fitted.keys() - given.keys()),
        vocabulary=vocabulary,
        started_from={"name": parent.info.name, "weights": parent.info.weights} if parent else None,
        data_digest=inputs.digest(),
        encoder_fingerprint=inputs.encoder_fingerprint,
        precision=inputs.precision,
        trained_on=record_of(inputs.training.perceptual_hashes(), parent.trained_on if parent else ""),
        rehearsed=fine_tuning.captions_to_rehearse(parent, inputs.training, report)
        if parent and recipe.rehearse
        else [],
    )


def stored_plan(
    out: Path, header: Mapping[str, Any], given: Options, inputs: Inputs, parent: Checkpoint | None, force: bool
) -> Plan:
    """The plan of the run in `out`, if these are the options and inputs that it began with."""
    recipe, began_with = Recipe(**header["recipe"]), header["started_from"]
    chosen = {name: getattr(recipe, name) for name in header["chosen"]}
    fixed = {name: getattr(recipe, name) for name in _SHAPE if began_with}
    asked = Recipe(**{**chosen, **given, **fixed})
    changes = [f"{name} was {value}" for name, value in vars(recipe).items() if value != getattr(asked, name)]
    if not _is_same_parent(began_with, parent):
        changes.append(
            "it started from {name}, weights {weights}".format(**began_with) if began_with else "it had no parent"
        )
    if header["encoder_fingerprint"] != inputs.encoder_fingerprint:
        changes.append("it had other encoder weights")
    advice, digest = "Repeat its options to resume it, or choose another --out.", inputs.digest()
    if header["data_digest"] != digest and not (force and migrations.may_have_misread(header)):
        changes.append("it had other photos or captions")
        if migrations.may_have_misread(header):
            advice += " If the data is unchanged, this release reads it better: --force resumes with that reading."
    if changes:
        raise CheckpointError(f"{out} holds a different run ({'; '.join(changes)}). {advice}")
    return Plan(
        recipe=recipe,
        vocabulary=migrations.vocabulary_of(
            header, parent.vocabulary if parent else None, inputs.captions(recipe.whole_words)
        ),
        data_digest=digest,
        trained_on=record_of(inputs.training.perceptual_hashes(), header["trained_on"]),
        **{name: header[name] for name in ("chosen", "started_from", "encoder_fingerprint", "precision", "rehearsed")},
        old_reading=header["old_reading"],
    )


def _is_same_parent(began_with: Mapping[str, str] | None, parent: Checkpoint | None) -> bool:
    """A shipped model is known by its name, since an upgrade replaces its weights and the run has its own."""
    if not began_with or not parent:
        return not began_with and not parent
    return began_with["weights"] == parent.info.weights or (parent.shipped and began_with["name"] == parent.info.name)
