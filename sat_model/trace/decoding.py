"""How a caption was written: the settings that a trace records, their limits, and the checks on what a caller gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SatError
from ..grid import CELLS, GRID
from ..vocab import Vocabulary

END_WORD = "<end>"
MAX_WORDS = 60
MAX_NAME_LENGTH, MAX_TEXT_LENGTH = 500, 10_000
MAX_BEAM = 20
MAX_SHARPNESS = 10_000


@dataclass(frozen=True)
class Steering:
    """From `step` on, attention was zero outside these row-major `cells`."""

    step: int
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Decoding:
    beam: int = 3
    max_words: int = 30
    length_penalty: float = 0.5  # Beams are ranked by log p / length ** this.
    block_repeats: bool = True  # No word is said twice, apart from the vocabulary's small words.
    seed: int | None = None  # Hard attention samples with it; without, it reads the most attended cell.
    sentence: str | None = None  # The text as given, if the model followed it and did not choose its words.
    steering: tuple[Steering, ...] = ()
    hidden: tuple[int, ...] = ()  # Row-major cells that neither the encoder nor the decoder could read.
    sharpness: float = 1.0  # It multiplies the scores before the softmax.

    def __post_init__(self) -> None:
        require_whole_number("The beam width", self.beam, 1, MAX_BEAM)
        require_whole_number("max_words", self.max_words, 1, MAX_WORDS + 1)
        if self.seed is not None:
            require_whole_number("The seed", self.seed, 0, 2**32 - 1)
            object.__setattr__(self, "seed", int(self.seed))
        sharpness: Any = self.sharpness
        is_number = isinstance(sharpness, Real) and not isinstance(sharpness, bool)
        if not (is_number and 0 <= self.sharpness <= MAX_SHARPNESS):
            raise SatError(f"The sharpness must be a number from 0 to {MAX_SHARPNESS}, not {sharpness!r}.")
        for name, kind in {"beam": int, "max_words": int, "sharpness": float}.items():  # NumPy's numbers are not JSON.
            object.__setattr__(self, name, kind(getattr(self, name)))
        if not isinstance(self.length_penalty, int | float) or not isinstance(self.sentence, str | None):
            raise SatError("The length penalty must be a number, and the sentence text.")
        for steering in self.steering:
            require_whole_number("A steering's step", steering.step, 0, MAX_WORDS)
        for cells in (self.hidden, *(steering.cells for steering in self.steering)):
            for cell in cells:
                require_whole_number("A cell", cell, 0, CELLS - 1)


def cell_numbers(name: str, region: ArrayLike) -> tuple[int, ...]:
    cells = np.asarray(region)
    if cells.shape != (GRID, GRID) or not np.isin(cells, (0, 1)).all():
        raise SatError(f"`{name}` must be {GRID}×{GRID} booleans, not {cells.dtype} of shape {cells.shape}.")
    return tuple(np.flatnonzero(cells).tolist())


def following(sentence: str | Sequence[str], vocabulary: Vocabulary) -> tuple[Decoding, list[str]]:
    """The settings and the words for following a sentence, which may be given as a list of its words."""
    if isinstance(sentence, list | tuple) and all(isinstance(word, str) for word in sentence):
        sentence = " ".join(sentence)
    if not isinstance(sentence, str):
        raise SatError(f"The sentence must be text or a list of words, not {type(sentence).__name__}.")
    if not (words := vocabulary.split(sentence)):
        raise SatError("The sentence is empty. Type at least one word.")
    if len(words) > MAX_WORDS:
        raise SatError(f"The sentence has {len(words)} words. The most that can be followed is {MAX_WORDS}.")
    if len(sentence) > MAX_TEXT_LENGTH or max(map(len, words)) > MAX_NAME_LENGTH:
        raise SatError(f"A sentence may have {MAX_TEXT_LENGTH} characters, and one word {MAX_NAME_LENGTH}.")
    return Decoding(max_words=MAX_WORDS + 1, sentence=sentence), [*words, END_WORD]


def require_whole_number(what: str, value: Any, least: int, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        raise SatError(f"{what} must be a whole number from {least} to {most}, not {value!r}.")
