"""The things that a caption names, for the summary picture. static/core/summary.js has the same rules."""

import json
from typing import NamedTuple

import numpy as np
import regex

from sat_model import CaptionTrace

from ..pages import STATIC
from .heatmap import is_nearly_flat

COLOURS = ("#ffd23f", "#56d4ff", "#ff8fc7", "#5fe3a1", "#ff9d4d", "#ffffff")
SMALLEST_LOOP = 0.25  # of the largest one's area
_PUNCTUATION = regex.compile(r"\p{P}+$")
_LISTS = json.loads((STATIC / "core" / "not-things.json").read_bytes())


class Thing(NamedTuple):
    name: str
    alpha: np.ndarray


def is_thing(word: str) -> bool:
    """Whether a word is a noun, as far as a list of the usual other words can tell."""
    word = word.lower().lstrip(' "“(▁').rstrip(' "”).,;:!?')  # Another model's words may have these.
    if not word[:1].isalpha() or word in _LISTS["words"]:
        return False
    return word in _LISTS["nouns"] or not regex.search("...(ing|ed|ly)$", word)


def things_of(trace: CaptionTrace) -> list[Thing]:
    """Neighbouring nouns, such as "tennis racket", are one thing with the mean of their maps."""
    words = [word.strip() for word in trace.words]
    runs: list[list[int]] = []
    for step, word in enumerate(words):
        if not is_thing(word) or (trace.unknown is not None and trace.unknown[step]):
            continue
        if runs and runs[-1][-1] == step - 1 and not _PUNCTUATION.search(words[step - 1]):
            runs[-1].append(step)
        else:
            runs.append([step])
    things = [
        Thing(_PUNCTUATION.sub("", " ".join(words[step] for step in steps)), trace.alpha[steps].mean(0))
        for steps in runs
    ]
    return [thing for thing in things if not is_nearly_flat(thing.alpha)][: len(COLOURS)]


def main_loops(loops: list[np.ndarray]) -> list[np.ndarray]:
    """The loops that are more than specks, the largest first."""
    ranked = sorted(loops, key=_area, reverse=True)
    return [loop for loop in ranked if _area(loop) >= SMALLEST_LOOP * _area(ranked[0])]


def _area(loop: np.ndarray) -> float:
    x, y = loop.T
    return float(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)
