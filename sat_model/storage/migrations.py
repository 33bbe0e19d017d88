"""Brings what earlier releases stored to today's form, where it is opened. No other module knows an old form."""

import json
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import regex

from ..errors import SatError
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


def _run_1(header: Document) -> Document:
    """It stored no vocabulary. Unless it began with a model that has been retired, its inputs give that again."""
    retired = _retired_models()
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


# From each version to the next. A version that has no row is already valid as the next.
_STEPS: dict[tuple[str, int], Callable[[Document], Document]] = {
    ("sat-checkpoint", 2): _checkpoint_2,
    ("sat-run", 1): _run_1,
    ("sat-run", 2): _run_2,
}


def is_retired(weights: str) -> bool:
    """Whether these are the weights of a shipped model that has since been replaced under its name."""
    retired = _retired_models()
    return weights in retired["weights"] + retired["later weights"]


def _retired_models() -> Document:
    return json.loads((ASSETS / "retired-models.json").read_bytes())


def words_at_first_reading(text: str) -> tuple[str, str]:
    """A caption as it is scored and as it is learned, split as it was for runs up to version 2."""
    word = r"\p{Han}|[[\p{L}\p{N}]--\p{Han}][[\p{L}\p{M}\p{N}]--\p{Han}]*"
    whole_word = r"t-shirts?\b|\p{L}+n't\b|(?<=[\p{L}\p{N}])'s\b|" + word
    plain = unicodedata.normalize("NFC", text).lower()
    joined = regex.sub(r"\bt[ -]*(?=shirts?\b)", "t-", regex.sub(r" (?='s\b(?!')|n't\b)", "", plain.replace("’", "'")))
    return " ".join(regex.findall(word, plain, regex.V1)), " ".join(regex.findall(whole_word, joined, regex.V1))
