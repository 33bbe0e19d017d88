"""Turning `Decoder.step` into captions: beam search (greedy at width 1) and following given words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from .model import Annotations, Decoder, Phi, State, Step, phi_hard, phi_soft
from .vocab import END, START, UNKNOWN


@dataclass(frozen=True)
class Gaze:
    """How attention is read at each step t."""

    hard: bool = False
    noise: Tensor | None = None  # (C, L). Beams share it, so following the winner draws the same cells.
    allowed: Tensor | None = None  # (C, L) booleans

    def at(self, t: int) -> tuple[Phi, Tensor | None]:
        allowed = None if self.allowed is None else self.allowed[t]
        if not self.hard:
            return phi_soft, allowed
        return partial(phi_hard, noise=None if self.noise is None else self.noise[t]), allowed


class Decoded(NamedTuple):
    """N captions, padded with <end> to C words."""

    words: Tensor  # (N, C)
    alpha: Tensor  # (N, C, L)
    beta: Tensor  # (N, C)
    location: Tensor | None  # (N, C)
    log_probs: Tensor  # (N, C, K)


class Expansion(NamedTuple):
    """One round of beam search: new beam j is old beam `parent[:, j]` followed by `word[:, j]`."""

    step: Step
    parent: Tensor  # (P, B)
    word: Tensor  # (P, B)
    rank_score: Tensor  # (P, B)


def expand_beams(
    decoder: Decoder,
    annotations: Annotations,
    gaze: Gaze,
    beam: int,
    max_words: int,
    length_penalty: float = 0.0,
    block_repeats: bool = False,
    prefix: Sequence[int] = (),
) -> Iterator[Expansion]:
    """Grow captions a word at a time, after `prefix`, until all beams end or reach `max_words`.

    Beams are ranked by log p / length ** length_penalty. One that has ended keeps its place and score.
    With `block_repeats`, no run of three words is said twice.
    """
    photos, device = len(annotations.a), annotations.a.device
    state = decoder.initial_state(annotations.a)
    word = torch.full((photos, 1), START, device=device)
    said = word.new_empty(photos, 1, 0)  # (P, B, t)
    score = torch.zeros(photos, 1, device=device)
    length = torch.zeros(photos, 1, device=device)
    numbers = torch.arange(decoder.config.vocabulary_size, device=device)
    never = (numbers == START) | (numbers == UNKNOWN)
    only_end = torch.where(numbers == END, 0.0, -torch.inf)

    for t in range(max_words):
        step = decoder.step(annotations, word, state, *gaze.at(t))
        if t < len(prefix):
            banned, width = numbers != prefix[t], 1
        else:
            banned, width = never | (numbers == END) if t == 0 else never, beam  # no empty captions
        log_probs = step.logits.log_softmax(-1).masked_fill_(banned, -torch.inf)  # (P, B, K)
        if block_repeats and t >= len(prefix):
            _block_repeats(log_probs, said)
        ended = word == END
        totals = score[..., None] + torch.where(ended[..., None], only_end, log_probs)
        length = length + ~ended
        ranked = (totals / length[..., None] ** length_penalty).flatten(1)  # (P, B·K)
        rank_score, best = ranked.topk(min(width, ranked.shape[1]))
        parent, word = best // len(numbers), best % len(numbers)
        score, length = totals.flatten(1).gather(1, best), length.gather(1, parent)
        said = torch.cat([_inherit(said, parent), word[..., None]], -1)
        state = State(_inherit(step.state.h, parent), _inherit(step.state.c, parent))
        yield Expansion(step, parent, word, rank_score)
        if ((word == END) | score.isneginf()).all():  # the one host synchronisation per word
            return


def _inherit(values: Tensor, parent: Tensor) -> Tensor:
    """Each new beam's copy of its parent's row of `values` (P, B, width)."""
    return values.gather(1, parent[..., None].expand(-1, -1, values.shape[-1]))


def _block_repeats(log_probs: Tensor, said: Tensor) -> None:
    """Wherever the last two words were said before, rule out the word that followed them then."""
    said_before = (said[..., :-2] == said[..., -2:-1]) & (said[..., 1:-1] == said[..., -1:])
    log_probs.scatter_add_(-1, said[..., 2:], torch.where(said_before, -torch.inf, 0.0).to(log_probs.dtype))


def best_captions(history: Sequence[Expansion]) -> Decoded:
    """Walk back from each photo's best beam, so that α, β and s are those that made its words."""
    last = history[-1]
    ended = (last.word == END) & last.rank_score.isfinite()
    beam = ended.int().argmax(1)  # Beams are sorted: the best that ended, or else the best.
    rows = torch.arange(len(beam), device=beam.device)
    words, picks = [], []
    for expansion in reversed(history):
        words.append(expansion.word[rows, beam])
        beam = expansion.parent[rows, beam]
        picks.append((expansion.step, (rows, beam)))
    return _gather(torch.stack(words[::-1], 1), picks[::-1])


def teacher_force(
    decoder: Decoder, annotations: Annotations, words: Tensor, gaze: Gaze
) -> Iterator[tuple[Tensor, State, Step]]:
    """Produce `words` (P, B, C), whatever the model would rather say. Yields each step after its inputs."""
    photos, captions, length = words.shape
    h, c = decoder.initial_state(annotations.a)
    state = State(h.expand(-1, captions, -1), c.expand(-1, captions, -1))
    previous = words.new_full((photos, captions), START)
    for t in range(length):
        step = decoder.step(annotations, previous, state, *gaze.at(t))
        yield previous, state, step
        previous, state = words[..., t], step.state


def follow(decoder: Decoder, annotations: Annotations, words: Tensor, gaze: Gaze) -> Decoded:
    """Record the decoder on `words` (P, B, C). The result has N = P·B captions, photo by photo."""
    photos, captions, _ = words.shape
    everything = torch.arange(photos * captions, device=words.device)
    index = (everything // captions, everything % captions)
    steps = teacher_force(decoder, annotations, words, gaze)
    return _gather(words.flatten(0, 1), [(step, index) for _, _, step in steps])


def _gather(words: Tensor, picks: Sequence[tuple[Step, tuple[Tensor, Tensor]]]) -> Decoded:
    locations = [step.s[index] for step, index in picks if step.s is not None]
    return Decoded(
        words=words,
        alpha=torch.stack([step.alpha[index] for step, index in picks], 1),
        beta=torch.stack([step.beta[index] for step, index in picks], 1),
        location=torch.stack(locations, 1) if locations else None,
        log_probs=torch.stack([step.logits[index] for step, index in picks], 1).log_softmax(-1),
    )
