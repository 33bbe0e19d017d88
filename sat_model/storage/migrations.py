"""Brings what earlier releases stored to today's form, where it is opened. No other module knows an old form."""

import json
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import regex

from ..data.datasets import Dataset, Example, read_listing, with_distinct_names
from ..errors import SatError
from ..vocab import Vocabulary
from .files import ASSETS

Document = dict[str, Any]

# What a run or checkpoint did that was stored before one of these options existed. Every new option needs a row.
OPTIONS_BEFORE_THEY_EXISTED: Document = {
    "colour": False,
    "score": "additive",
    "whole_words": False,
    "weights": [],
    "penalty_from_epoch": 1,
    "coin": "word",
    "drop_judgements": False,
    "keep": "best",
    "rehearse": 0,
}


def up_to_date(document: Any, name: str, newest: int, source: object, error: type[SatError] = SatError) -> Document:
    """`document` as version `newest` of the format `name`. One of another kind, or of a later release, is refused."""
    if not isinstance(document, Mapping) or document.get("format") != name:
        raise error(f"{source} is not a {name} file.")
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise error(f"{source} is damaged: it has no valid format version.")
    if version > newest:
        raise error(
            f"{source} is in a newer format (version {version}; this release reads up to {newest}). Upgrade to open it."
        )
    try:
        for older in range(version, newest):
            document = _STEPS.get((name, older), dict)(dict(document))
    except (KeyError, TypeError, AttributeError) as problem:
        raise error(f"{source} is damaged: it is not a whole {name} file ({problem!r}).") from problem
    return {**document, "version": newest}


def _checkpoint_2(header: Document) -> Document:
    recipe = OPTIONS_BEFORE_THEY_EXISTED | header["recipe"]
    return {**header, "recipe": recipe, "step_record": None, "trained_on": "", "repeated": None}


def _checkpoint_3(header: Document) -> Document:
    return {**header, "training": {"precision": "float32", **header["training"]}}


def _run_1(header: Document) -> Document:
    """It stored no vocabulary. Unless it began with a model that has been retired, its inputs give that again."""
    retired = json.loads((ASSETS / "retired-models.json").read_bytes())
    began_with = (header["identity"]["starting checkpoint"] or {}).get("weights")
    return {**header, "vocabulary": retired["vocabulary"].split() if began_with in retired["weights"] else None}


def _run_2(header: Document) -> Document:
    options = dict(header["identity"])
    data, encoder, parent = (options.pop(key) for key in ("data", "encoder weights", "starting checkpoint"))
    return {
        **header,
        "recipe": OPTIONS_BEFORE_THEY_EXISTED | options,
        "chosen": sorted(OPTIONS_BEFORE_THEY_EXISTED.keys() - options.keys() | ({"score"} if parent else set())),
        "repeated": None,
        "rehearsed": [],
        "data_digest": data,
        "encoder_fingerprint": encoder,
        "started_from": parent,
        "trained_on": "",
        "step_record": None,
        "first_reading": True,
    }


def _run_3(header: Document) -> Document:
    return {**header, "old_reading": header["first_reading"], "precision": "float32"}


def _lesson_1(lesson: Document) -> Document:
    def migrated(step: Document) -> Document:
        step = {"example": "pets", **step}  # The page opened on it.
        step.pop("formerly", None)
        if str(step.get("beam")) == "3":  # The default, which made a static site leave the step out.
            del step["beam"]
        if step.pop("maps", None) == "summed":
            step["word"] = "all"
        return {"width": 5, **step} if "rank" in step else step

    return {**lesson, "steps": [migrated(step) for step in lesson["steps"]]}


# From each version to the next. A version that has no row is already valid as the next.
_STEPS: dict[tuple[str, int], Callable[[Document], Document]] = {
    ("sat-checkpoint", 2): _checkpoint_2,
    ("sat-checkpoint", 3): _checkpoint_3,
    ("sat-run", 1): _run_1,
    ("sat-run", 2): _run_2,
    ("sat-run", 3): _run_3,
    ("sat-lesson", 1): _lesson_1,
}


def vocabulary_of(run: Mapping[str, Any], parent: Vocabulary | None, captions: Sequence[Sequence[str]]) -> Vocabulary:
    """A run of version 1 stored no words. It had its parent's, or those of its captions."""
    if run["vocabulary"]:
        return Vocabulary(run["vocabulary"], run["repeated"])
    return parent or Vocabulary.build(captions, run["recipe"]["min_count"])


def may_have_misread(run: Mapping[str, Any]) -> bool:
    """A caption file that was misread up to version 2 cannot be told from one that has been changed since."""
    return bool(run["old_reading"] and run["vocabulary"])


def set_aside_unfinished(checkpoint: Path, best_epoch: Path) -> None:
    """Up to version 3, an unfinished run kept its best epoch under the checkpoint's name."""
    if checkpoint.exists():
        checkpoint.replace(best_epoch)


def presumed_training_photos(checkpoint: Mapping[str, Any], data: Sequence[Path]) -> set[Path]:
    """Up to version 2, a checkpoint had no record of its photos, and only named its data sets."""
    if checkpoint["trained_on"]:
        return set()
    names, datasets = checkpoint["training"].get("data", ()), datasets_as_first_read(data)
    return {example.photo for dataset in datasets if dataset.name in names for example in dataset.splits["train"]}


def datasets_as_first_read(paths: Sequence[Path]) -> list[Dataset]:
    """Up to version 2, a run split train/ folders too, held out two exact tenths, and had other words."""
    datasets = []
    for path in paths:
        listing = read_listing(path, divide_train=True)
        tenth = max(1, len(listing.unsplit) // 10)
        datasets.append(dataset := listing.split(tenth, 2 * tenth))
        dataset.splits = {name: list(map(_as_first_read, split)) for name, split in dataset.splits.items()}
    return with_distinct_names(datasets)


def _as_first_read(example: Example) -> Example:
    captions, spelled = zip(*map(_words_at_first_reading, example.texts), strict=True)
    return replace(example, captions=captions, spelled=spelled)


def _words_at_first_reading(text: str) -> tuple[str, str]:
    """A caption as it is scored and as it is learned."""
    word = r"\p{Han}|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{M}\p{N}]--\p{Han}]*"
    whole_word = r"t-shirts?\b|\p{L}+n't\b|(?<=[\p{L}\p{N}])'s\b|" + word
    plain = unicodedata.normalize("NFC", text).lower()
    joined = regex.sub(r"\bt[ -]*(?=shirts?\b)", "t-", regex.sub(r" (?='s\b(?!')|n't\b)", "", plain.replace("’", "'")))
    return " ".join(regex.findall(word, plain, regex.V1)), " ".join(regex.findall(whole_word, joined, regex.V1))
