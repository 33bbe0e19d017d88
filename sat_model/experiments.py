"""Looking inside one decoding step, and asking what else it could have done."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from .gaze import Reading
from .grid import GRID
from .model import Annotations, Decoder, Phi, State, Step, phi_soft
from .trace import Ranking
from .vocab import Vocabulary


class StepInputs(NamedTuple):
    """The decoder just before it produces one word of one caption."""

    decoder: Decoder
    vocabulary: Vocabulary
    annotations: Annotations
    y: Tensor
    state: State
    reading: Reading

    def step(self, phi: Phi) -> Step:
        return self.decoder.step(
            self.annotations, self.y, self.state, phi, self.reading.allowed, self.reading.sharpness
        )


@dataclass(frozen=True, eq=False)
class OpenStep:
    previous_word: str
    query: np.ndarray  # (A,) W_h h
    scores: np.ndarray  # (14, 14) e, times the sharpness; −inf where attention was steered away
    alpha: np.ndarray  # (14, 14)
    location: int | None
    glimpse: np.ndarray  # (D,) Σ α_i a_i, or a_s
    beta: float
    context: np.ndarray  # (D,) ẑ = β · glimpse
    gates: np.ndarray  # (4, n) i, f, o, g
    memory: np.ndarray  # (n,) c
    hidden: np.ndarray  # (n,) h
    next_words: Ranking
    keys: np.ndarray  # (14, 14, A) W_a a
    values: np.ndarray  # (14, 14, D) the annotation vectors a
    sharpness: float  # At 0, as in a model without attention, the query and the keys play no part.


@dataclass(frozen=True, eq=False)
class WhatIf:
    alpha: np.ndarray  # (14, 14)
    by_cell: tuple[Ranking, ...]  # for each row-major cell, the likeliest words on reading only that cell
    vocabulary: tuple[str, ...]
    mixture: np.ndarray  # (K,) Σ_i α_i p_i, the exact expectation under hard attention
    nwgm: np.ndarray  # (K,) the normalised weighted geometric mean of the p_i
    soft: np.ndarray  # (K,) the prediction from the averaged context
    said_by_cell: np.ndarray  # (L,) the log-probability of the caption's own word, on reading only that cell
    said_soft: float  # the same, had every word so far read softly: the baseline of hard attention's reward

    @property
    def distances(self) -> dict[str, float]:
        """Total variation between each pair: the share of probability that would have to move."""
        pairs = (("mixture", "nwgm"), ("mixture", "soft"), ("nwgm", "soft"))
        return {f"{p}-{q}": float(np.abs(getattr(self, p) - getattr(self, q)).sum() / 2) for p, q in pairs}


@dataclass(frozen=True, eq=False)
class SelfAttention:
    """What one cell read inside the encoder. Each head's weights, with the class token's, sum to 1."""

    cell: int  # row-major
    weights: np.ndarray  # (layers, heads, 14, 14)
    class_token: np.ndarray  # (layers, heads)


def open_step(inputs: StepInputs) -> OpenStep:
    step = inputs.step(inputs.reading.phi)
    return OpenStep(
        previous_word=inputs.vocabulary.words[int(inputs.y)],
        query=_flat(inputs.decoder.W_h(inputs.state.h)),
        scores=_flat(step.e).reshape(GRID, GRID),
        alpha=_flat(step.alpha).reshape(GRID, GRID),
        location=None if step.s is None else int(step.s),
        glimpse=_flat(inputs.reading.phi(inputs.annotations.a, step.alpha)[0]),
        beta=float(step.beta),
        context=_flat(step.z),
        gates=np.stack([_flat(gate) for gate in step.gates]),
        memory=_flat(step.state.c),
        hidden=_flat(step.state.h),
        next_words=likeliest(step.logits[0].softmax(-1), inputs.vocabulary, 5)[0],
        keys=_flat(inputs.annotations.keys).reshape(GRID, GRID, -1).copy(),
        values=_flat(inputs.annotations.a).reshape(GRID, GRID, -1).copy(),
        sharpness=float(inputs.reading.sharpness),
    )


def what_if(inputs: StepInputs, softly: StepInputs, word: int) -> WhatIf:
    """`softly` is the same step, reached by reading softly at every word. The caption goes on with `word`."""
    soft = inputs.step(phi_soft)
    alpha = soft.alpha[0, 0]
    logits = inputs.step(lambda a, _: (a, None)).logits[0]  # (L, K): row i read cell i
    p = logits.softmax(-1)
    return WhatIf(
        alpha=_flat(alpha).reshape(GRID, GRID),
        by_cell=likeliest(p, inputs.vocabulary, 3),
        vocabulary=inputs.vocabulary.words,
        mixture=_flat(alpha @ p),
        nwgm=_flat((alpha @ logits).softmax(-1)),
        soft=_flat(soft.logits.softmax(-1)),
        said_by_cell=_flat(logits.log_softmax(-1)[:, word]),
        said_soft=float(softly.step(phi_soft).logits.log_softmax(-1)[0, 0, word]),
    )


def random_region(like: ArrayLike, seed: int) -> np.ndarray:
    """The control for a painted region: a patch of as many cells round a random centre, elsewhere if there is room."""
    cells, random = np.asarray(like, dtype=bool), np.random.default_rng(seed)
    places = np.indices(cells.shape).reshape(2, -1).T
    centre = random.choice(places if cells.all() else places[~cells.ravel()]) + random.random(2) - 0.5
    nearest = np.lexsort((np.square(places - centre).sum(1), cells.ravel()))[: cells.sum()]
    return np.isin(np.arange(cells.size), nearest).reshape(cells.shape)


def hide_cells(decoder: Decoder, features: Tensor, hidden: Tensor) -> Annotations:
    """Annotations in which each hidden cell holds the others' mean, so that the initial state is made from those."""
    a, keys = decoder.annotate(features)
    return Annotations(torch.where(hidden[:, None], a[:, ~hidden].mean(1, keepdim=True), a), keys)


def likeliest(probabilities: Tensor, vocabulary: Vocabulary, count: int) -> tuple[Ranking, ...]:
    """The top words in each row of (N, K) probabilities."""
    top = torch.topk(probabilities, min(count, len(vocabulary)))
    return tuple(
        tuple((vocabulary.words[word], round(p, 6)) for word, p in zip(words, values, strict=True))
        for words, values in zip(top.indices.tolist(), top.values.tolist(), strict=True)
    )


def _flat(tensor: Tensor) -> np.ndarray:
    return tensor.flatten().cpu().numpy()
