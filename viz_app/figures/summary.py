"""The things that a caption names, for the summary picture. static/core/words.js has the same rules."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from sat_model import CaptionTrace

from ..pages import STATIC
from .heatmap import is_nearly_flat

COLOURS = ("#ffd23f", "#56d4ff", "#ff8fc7", "#5fe3a1", "#ff9d4d", "#ffffff")
FAR_APART = 0.6  # Another model's words may be a list of labels, whose maps then have little in common.
_PUNCTUATION = regex.compile(r"\p{P}+$")
_LISTS = json.loads((STATIC / "core" / "not-things.json").read_bytes())


class Thing(NamedTuple):
    name: str
    alpha: np.ndarray


def _plain(word: str) -> str:
    return word.lower().lstrip(' "“(▁').rstrip(' "”).,;:!?')  # Another model's words may have these.


def is_thing(word: str) -> bool:
    """Whether a word is a noun, as far as a list of the usual other words can tell."""
    word = _plain(word)
    if not word[:1].isalpha() or word in _LISTS["words"]:
        return False
    return word in _LISTS["nouns"] or not regex.search("...(ing|ed|ly)$", word)


def _names(trace: CaptionTrace) -> list[list[int]]:
    """Runs of nouns, with the listed compounds ("hot dog") and any "of" between two of them ("cup of coffee")."""
    words = [word.strip() for word in trace.words]
    nouns = [*map(is_thing, words), False]
    for step, (first, second) in enumerate(pairwise(words)):
        pair = f"{_plain(first)} {_plain(second).removesuffix('s')}"
        if pair in _LISTS["compounds"] and not _PUNCTUATION.search(first):
            nouns[step] = nouns[step + 1] = True
    for step in () if trace.unknown is None else np.flatnonzero(trace.unknown).tolist():
        nouns[step] = False
    names: list[list[int]] = []
    for step, word in enumerate(words):
        continues = names and names[-1][-1] == step - 1 and not _PUNCTUATION.search(words[step - 1])
        if continues and trace.external and is_thing(word) and is_thing(words[step - 1]):
            continues = np.abs(trace.alpha[step] - trace.alpha[step - 1]).sum() / 2 < FAR_APART
        if continues and (nouns[step] or (_plain(word) == "of" and nouns[step + 1])):
            names[-1].append(step)
        elif nouns[step]:
            names.append([step])
    return names


def things_of(trace: CaptionTrace, chosen: Sequence[int] | None = None) -> list[Thing]:
    """The things that get an outline, or else the `chosen` words. A name has the mean of its words' maps."""
    things = [
        Thing(_PUNCTUATION.sub("", " ".join(trace.words[at].strip() for at in steps)), trace.alpha[steps].mean(0))
        for steps in (_names(trace) if chosen is None else [[step] for step in chosen])
    ]
    looked_at = [thing for thing in things if trace.model.attention != "none" and not is_nearly_flat(thing.alpha)]
    return looked_at[: len(COLOURS)]
