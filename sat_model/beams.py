"""What else a beam search might have said: its finished captions, and the tree that led to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .search import Expansion
from .trace import CaptionTrace
from .vocab import END, Vocabulary


class Branch(NamedTuple):
    """A word that had a place in the beam."""

    word: str
    step: int
    parent: int | None  # the number of the branch that it grew from
    score: float  # log p / length ** length_penalty, of the caption up to this word
    captions: tuple[int, ...]  # the finished captions that pass through it; none if it was dropped


@dataclass(frozen=True, eq=False)
class BeamSearch:
    captions: tuple[CaptionTrace, ...]  # best first
    branches: tuple[Branch, ...]  # step by step, best first


def finished_beams(history: Sequence[Expansion]) -> list[int]:
    """One photo's beams that ended, best first, or else the best one."""
    last = history[-1]
    return ((last.word[0] == END) & last.rank_score[0].isfinite()).nonzero()[:, 0].tolist() or [0]


def branches(history: Sequence[Expansion], vocabulary: Vocabulary) -> tuple[Branch, ...]:
    grown: list[Branch] = []
    tips: list[int | None] = [None]  # each beam's last branch
    for step, expansion in enumerate(history):
        before, tips = tips, []
        columns = (expansion.parent, expansion.word, expansion.rank_score, expansion.rank_score.isfinite())
        for parent, word, score, possible in zip(*(column[0].tolist() for column in columns), strict=True):
            tip = before[parent]
            if possible and (tip is None or grown[tip].word != vocabulary.words[END]):  # An ended beam only waits.
                grown.append(Branch(vocabulary.words[word], step, tip, score, ()))
                tip = len(grown) - 1
            tips.append(tip)
    for caption, beam in enumerate(finished_beams(history)):
        tip = tips[beam]
        while tip is not None:
            grown[tip] = grown[tip]._replace(captions=(*grown[tip].captions, caption))
            tip = grown[tip].parent
    return tuple(grown)
