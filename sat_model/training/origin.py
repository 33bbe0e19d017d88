"""Where a run begins: from nothing, from a checkpoint, or from its own stored state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from ..data.datasets import Example
from ..data.trained_on import record_of
from ..errors import CheckpointError, DataError
from ..model import Decoder
from ..storage.checkpoint import Checkpoint
from ..storage.migrations import is_retired
from ..vocab import SPECIAL_WORDS, UNKNOWN, Vocabulary
from . import rehearsal
from .defaults import fitted_to_a_fine_tune, fitted_to_captions
from .inputs import Inputs
from .recipe import Recipe

Options = Mapping[str, Any]  # those of the recipe that the user gave
_SHAPE = ("embedding_width", "lstm_units", "attention_width", "colour", "encoder")  # A fine-tune has its parent's.


@dataclass(frozen=True)
class Origin:
    """All that a run settles before its first step. It is stored with the run, which then needs no other file."""

    recipe: Recipe
    chosen: Sequence[str]  # the options that were not given, and do not have the Recipe's defaults either
    vocabulary: Vocabulary
    started_from: dict[str, str] | None
    data_digest: str
    encoder_fingerprint: str
    trained_on: str
    rehearsed: Sequence[str]  # the parent's captions of the photos in rehearsal.py
    first_reading: bool = False  # see `read_data`

    def to_header(self) -> dict[str, Any]:
        words = {"vocabulary": self.vocabulary.words, "repeated": self.vocabulary.repeated}
        return {**vars(self), "recipe": asdict(self.recipe), **words}


def training_words(example: Example, recipe: Recipe) -> list[list[str]]:
    return [text.split() for text in (recipe.whole_words and example.spelled) or example.captions]


def new_origin(given: Options, inputs: Inputs, start: Checkpoint | None, report: Callable[[str], None]) -> Origin:
    captions = _all_captions(inputs, Recipe(whole_words=given.get("whole_words", Recipe.whole_words)))
    fitted, fixed = fitted_to_captions(captions), dict[str, Any]()
    if start:
        config = asdict(start.decoder.config) | {"encoder": start.info.encoder}
        config["colour"] = bool(config["colour_bins"])
        fixed = {name: config[name] for name in _SHAPE}
        fitted |= fitted_to_a_fine_tune(len(inputs.training), captions, start.vocabulary)
        fitted["score"] = config["score"]  # The weights fit either score.
        fitted["attention"] = "soft" if given.get("lam") else start.info.attention
    recipe = Recipe(**{**fitted, **given, **fixed})
    rehearsed: list[str] = []
    if start:
        vocabulary = start.vocabulary.extended(captions, recipe.min_count)
        added = len(vocabulary) - len(start.vocabulary)
        report(f"Starting from {start.info.name}, with its sizes and {added} new words.")
        rehearsed = rehearsal.captions_by(start, report) if recipe.rehearse else []
    else:
        vocabulary = Vocabulary.build(captions, recipe.min_count)
        if len(vocabulary) <= len(SPECIAL_WORDS):
            raise DataError(f"No word occurs {recipe.min_count} times in the captions. Lower --min-count.")
        if recipe.rehearse:
            raise DataError("--rehearse repeats what an earlier model says, so it needs --start-from.")
    _report_losses(captions, vocabulary, recipe, report)
    trained_on = record_of(inputs.training.digests, start.trained_on if start else "")
    chosen = sorted(fitted.keys() - given.keys())
    digests = inputs.digest(), inputs.encoder_fingerprint
    return Origin(recipe, chosen, vocabulary, named(start), *digests, trained_on, rehearsed)


def _report_losses(
    captions: Sequence[Sequence[str]], vocabulary: Vocabulary, recipe: Recipe, report: Callable[[str], None]
) -> None:
    if cut := sum(len(words) > recipe.max_words for words in captions):
        report(f"{cut} of {len(captions)} captions are cut at {recipe.max_words} words (--max-words), and never end.")
    if rare := sum(word not in vocabulary for words in captions for word in words):
        share = rare / sum(map(len, captions))
        report(f"{share:.1%} of the words occur fewer than {recipe.min_count} times (--min-count), and become <unk>.")


def stored_origin(
    out: Path, header: Mapping[str, Any], given: Options, inputs: Inputs, start: Checkpoint | None, force: bool
) -> Origin:
    """The origin of the run in `out`, if these are the options and inputs that it began with."""
    recipe, parent = Recipe(**header["recipe"]), header["started_from"]
    chosen = {name: getattr(recipe, name) for name in header["chosen"]}
    fixed = {name: getattr(recipe, name) for name in _SHAPE if parent}
    asked = Recipe(**{**chosen, **given, **fixed})
    changes = [f"{name} was {value}" for name, value in vars(recipe).items() if value != getattr(asked, name)]
    replaced = parent and start and parent["name"] == start.info.name and is_retired(parent["weights"])
    if not replaced and (parent and parent["weights"]) != (start and start.info.weights):
        changes.append(
            f"it started from {parent['name']}, weights {parent['weights']}" if parent else "it had no parent"
        )
    if header["encoder_fingerprint"] != inputs.encoder_fingerprint:
        changes.append("it had other encoder weights")
    advice = "Repeat its options to resume it, or choose another --out."
    digest, words = inputs.digest(), header["vocabulary"]
    # A caption file that an earlier release misread cannot be told from one that has been changed since.
    may_be_reread = header["first_reading"] and words
    if header["data_digest"] != digest and not (may_be_reread and force):
        changes.append("it had other photos or captions")
        if may_be_reread:
            advice += " If the data is unchanged, this release reads it better: --force resumes with that reading."
    if changes:
        raise CheckpointError(f"{out} holds a different run ({'; '.join(changes)}). {advice}")
    if words:
        vocabulary = Vocabulary(words, header["repeated"])
    else:
        vocabulary = start.vocabulary if start else Vocabulary.build(_all_captions(inputs, recipe), recipe.min_count)
    trained_on = record_of(inputs.training.digests, header["trained_on"])
    unchanged = {
        name: header[name] for name in ("chosen", "started_from", "encoder_fingerprint", "rehearsed", "first_reading")
    }
    return Origin(recipe=recipe, vocabulary=vocabulary, data_digest=digest, trained_on=trained_on, **unchanged)


@torch.no_grad()
def take_weights(decoder: Decoder, start: Checkpoint) -> None:
    """Give a new decoder the checkpoint's weights. Its further words share out what <unk> had."""
    weights, known = start.decoder.state_dict(), len(start.vocabulary)
    if added := len(decoder.E) - known:
        E, b_o = weights["E"].cpu(), weights["b_o"].cpu()
        weights["E"] = torch.cat([E, E[UNKNOWN] + decoder.E[known:]])
        weights["b_o"] = torch.cat([b_o, (b_o[UNKNOWN] - torch.tensor(added).log()).expand(added)])
    decoder.load_state_dict(weights)


def _all_captions(inputs: Inputs, recipe: Recipe) -> list[list[str]]:
    return [words for example in inputs.training.examples for words in training_words(example, recipe)]


def named(start: Checkpoint | None) -> dict[str, str] | None:
    return {"name": start.info.name, "weights": start.info.weights} if start else None
