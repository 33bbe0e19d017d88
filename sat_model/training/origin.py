"""Where a run begins: from nothing, from a checkpoint, or from its own stored state."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from ..catalog import ASSETS
from ..data.datasets import Example
from ..errors import CheckpointError, DataError
from ..model import Decoder
from ..storage.checkpoint import Checkpoint
from ..storage.migrations import OPTIONS_BEFORE_THEY_EXISTED
from ..vocab import SPECIAL_WORDS, UNKNOWN, Vocabulary
from .recipe import Recipe

# Release 1.0's models have been replaced under their names, and a version 1 run did not store its vocabulary.
RETIRED_MODELS = ASSETS / "retired-models.json"
_COMMON_ENOUGH = 10_000  # A new word that is one in this many joins, so that a few photos can teach it.


@dataclass(frozen=True)
class Origin:
    recipe: Recipe
    vocabulary: Vocabulary
    started_from: dict[str, str] | None
    predates: frozenset[str] = frozenset()  # options that did not exist when the run began


def training_words(example: Example, recipe: Recipe) -> list[list[str]]:
    return [text.split() for text in (recipe.whole_words and example.spelled) or example.captions]


def new_origin(
    recipe: Recipe, examples: Sequence[Example], start: Checkpoint | None, report: Callable[[str], None]
) -> Origin:
    captions = [words for example in examples for words in training_words(example, recipe)]
    if start is None:
        vocabulary = Vocabulary.build(captions, recipe.min_count)
        if len(vocabulary) <= len(SPECIAL_WORDS):
            raise DataError(f"No word occurs {recipe.min_count} times in the captions. Lower --min-count.")
        return Origin(recipe, vocabulary, None)
    min_count = min(recipe.min_count, sum(map(len, captions)) // _COMMON_ENOUGH + 1)
    vocabulary = start.vocabulary.extended(captions, min_count)
    report(f"Starting from {start.info.name}, with its sizes and {len(vocabulary) - len(start.vocabulary)} new words.")
    return Origin(replace(recipe, **_shape_of(start, recipe)), vocabulary, _named(start))


def stored_origin(
    header: Mapping[str, Any], recipe: Recipe, examples: Sequence[Example], start: Checkpoint | None
) -> Origin:
    """The origin that `recipe` and `start` mean for the stored run, so that repeating its command resumes it."""
    before = header["identity"]
    started_from, retired = before["starting checkpoint"], json.loads(RETIRED_MODELS.read_bytes())
    replaced = bool(start and started_from and retired["weights"].get(start.info.name) == started_from["weights"])
    if start and started_from:
        recipe = replace(recipe, **{name: before[name] for name in _shape_of(start, recipe) if name in before})
    # An option that the run predates takes the value it had then, unless it was asked for: that is another run.
    predates = {
        name: old
        for name, old in OPTIONS_BEFORE_THEY_EXISTED.items()
        if name not in before and getattr(recipe, name) in (old, getattr(Recipe, name))
    }
    recipe = replace(recipe, **predates)
    if "vocabulary" in header:
        vocabulary = Vocabulary(header["vocabulary"])
    elif start:
        vocabulary = Vocabulary(retired["vocabulary"].split()) if replaced else start.vocabulary
    else:
        vocabulary = new_origin(recipe, examples, None, print).vocabulary
    return Origin(recipe, vocabulary, started_from if replaced else _named(start), frozenset(predates))


def require_same_run(out: Path, before: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    before, now = json.loads(json.dumps([{**OPTIONS_BEFORE_THEY_EXISTED, **before}, now]))
    if changes := [f"{key} was {before.get(key)}" for key in now if before.get(key) != now[key]]:
        raise CheckpointError(
            f"{out} holds a different run ({'; '.join(changes)}). "
            "Repeat its options to resume it, or choose another --out."
        )


@torch.no_grad()
def take_weights(decoder: Decoder, start: Checkpoint) -> None:
    """Give a new decoder the checkpoint's weights. Its further words share out what <unk> had."""
    weights, known = start.decoder.state_dict(), len(start.vocabulary)
    if added := len(decoder.E) - known:
        E, b_o = weights["E"].cpu(), weights["b_o"].cpu()
        weights["E"] = torch.cat([E, E[UNKNOWN] + decoder.E[known:]])
        weights["b_o"] = torch.cat([b_o, (b_o[UNKNOWN] - torch.tensor(added).log()).expand(added)])
    decoder.load_state_dict(weights)


def _named(start: Checkpoint | None) -> dict[str, str] | None:
    return {"name": start.info.name, "weights": start.info.weights} if start else None


def _shape_of(start: Checkpoint, recipe: Recipe) -> dict[str, Any]:
    config = asdict(start.decoder.config)
    sizes = {name: config[name] for name in ("embedding_width", "lstm_units", "attention_width")}
    score = {"score": config["score"]} if recipe.score == Recipe.score else {}  # The weights fit either score.
    return {**sizes, **score, "colour": bool(config["colour_bins"]), "encoder": start.info.encoder}
