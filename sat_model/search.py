"""Turning `Decoder.step` into captions: beam search (greedy at width 1) and following given words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .gaze import Gaze
from .model import Annotations, Decoder, State, Step
from .trace import Decoding
from .vocab import END, START, UNKNOWN, Vocabulary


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
    small_words: Sequence[int] = (),
) -> Iterator[Expansion]:
    """Grow captions a word at a time, after `prefix`, until all beams end or reach `max_words`.

    Beams are ranked by log p / length ** length_penalty. One that has ended keeps its place and score.
    With `block_repeats`, no word is said twice, apart from the `small_words`.
    """
    photos, device = len(annotations.a), annotations.a.device
    state = decoder.initial_state(annotations.a)
    word = torch.full((photos, 1), START, device=device)
    said = word.new_empty(photos, 1, 0)  # (P, B, t)
    score = annotations.a.new_zeros(photos, 1)
    length = annotations.a.new_zeros(photos, 1)
    numbers = torch.arange(decoder.config.vocabulary_size, device=device)
    never = (numbers == START) | (numbers == UNKNOWN)
    cost_of_repeating = annotations.a.new_full((len(numbers),), -torch.inf)
    cost_of_repeating[list(small_words)] = 0
    only_end = annotations.a.new_zeros(len(numbers)).masked_fill(numbers != END, -torch.inf)

    for t in range(max_words):
        step = decoder.step(annotations, word, state, *gaze.at(t))
        if t < len(prefix):
            banned, width = numbers != prefix[t], 1
        else:
            banned, width = never | (numbers == END) if t == 0 else never, beam  # no empty captions
        log_probs = step.logits.log_softmax(-1).masked_fill_(banned, -torch.inf)  # (P, B, K)
        if block_repeats and t >= len(prefix):
            log_probs.scatter_add_(-1, said, cost_of_repeating[said])
        ended = word == END
        log_probs = torch.where(ended[..., None], only_end, log_probs)
        log_probs, offered = log_probs.topk(min(width, len(numbers)))  # Only a beam's own best can be among the best.
        totals, length = score[..., None] + log_probs, length + ~ended
        ranked = (totals / length[..., None] ** length_penalty).flatten(1)
        rank_score, best = ranked.topk(min(width, ranked.shape[1]))
        parent, word = best // offered.shape[-1], offered.flatten(1).gather(1, best)
        score, length = totals.flatten(1).gather(1, best), length.gather(1, parent)
        said = torch.cat([_inherit(said, parent), word[..., None]], -1)
        state = State(_inherit(step.state.h, parent), _inherit(step.state.c, parent))
        yield Expansion(step, parent, word, rank_score)
        if ((word == END) | score.isneginf()).all():  # the one host synchronisation per word
            return


def _inherit(values: Tensor, parent: Tensor) -> Tensor:
    """Each new beam's copy of its parent's row of `values` (P, B, width)."""
    return values.gather(1, parent[..., None].expand(-1, -1, values.shape[-1]))


def expand_by(
    decoding: Decoding,
    decoder: Decoder,
    vocabulary: Vocabulary,
    annotations: Annotations,
    gaze: Gaze,
    prefix: Sequence[str] = (),
) -> Iterator[Expansion]:
    """`expand_beams`, with the settings that a trace records."""
    settings = (decoding.beam, decoding.max_words, decoding.length_penalty, decoding.block_repeats)
    small_words = vocabulary.encode(vocabulary.small_words)
    return expand_beams(decoder, annotations, gaze, *settings, vocabulary.encode(prefix), small_words)


def best_captions(history: Sequence[Expansion]) -> Decoded:
    """Walk back from each photo's best beam, so that α, β and s are those that made its words."""
    last = history[-1]
    ended = (last.word == END) & last.rank_score.isfinite()
    beam = ended.int().argmax(1)  # Beams are sorted: the best that ended, or else the best.
    return walk_back(history, torch.arange(len(beam), device=beam.device), beam)


def walk_back(history: Sequence[Expansion], rows: Tensor, beam: Tensor) -> Decoded:
    """The caption that ends in each (photo, beam) pair of `rows` and `beam`."""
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
