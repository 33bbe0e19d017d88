"""From a Hugging Face model to one map for each word, and which of its heads to take them from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from ..catalog import ASSETS
from ..errors import SatError
from ..photos import Photo, PhotoSource, full_size, open_photo
from ..photos.headers import open_header
from ..trace import MAX_NAME_LENGTH, MAX_TOKENS, CaptionTrace, entropy, require_whole_number
from ..trace.tokens import bare, joined
from .layouts import layout_reader
from .recording import Recording, record

Head = tuple[int, int]  # a layer, and a head of it, both counted from 0
ROWS = ("writes", "reads")  # The row that reads a token is one after the row that writes it.
_LISTED_HEADS = 8
# Example photos of one thing each, and its name.
_PAIRS = (
    (("kitten", "cat"), ("dog", "dog")),
    (("owl", "owl"), ("guitar", "guitar")),
    (("giraffes", "giraffe"), ("coffee", "cup")),
    (("horses", "horse"), ("bee", "bee")),
)
_PAIR_SIDE = 384


class RankedHead(NamedTuple):
    layer: int
    head: int
    score: float  # the mean share of a noun's map on its own half, where chance is 0.5


def from_transformers(
    model: Any,
    processor: Any,
    photo: PhotoSource | Photo,
    prompt: str | None = None,
    answer: str | None = None,
    *,
    layers: int | slice | Iterable[int] | None = None,
    heads: Any = None,
    row: str | None = None,
    max_new_tokens: int = 100,
) -> CaptionTrace:
    """A trace of the model's own answer to `prompt` about the photo, or of the given `answer`.

    A word's map is the mean over `heads`, which are (layer, head) pairs, or head numbers in each of `layers`. With
    neither, one head is chosen from this answer's own attention. `row` is the position that "reads" or "writes" it.
    """
    require_whole_number("max_new_tokens", max_new_tokens, 1, MAX_TOKENS)
    row, chosen, opened = _row(model, row), _named_heads(model, layers, heads), open_photo(photo)
    pixels = opened.decode()
    if isinstance(opened.content, bytes) and pixels.size != full_size(pixels):  # A model may read its small print.
        pixels = open_photo(open_header(opened.content, opened.name)).decode()
    recording = record(model, processor, pixels, prompt, answer, max_new_tokens)
    spans = joined(recording.pieces)
    rows = [[place + ROWS.index(row) for place in places] for _, places in spans]
    how = "" if chosen else ", chosen for moving most from word to word"
    chosen = chosen or [_moving_head(recording, rows)]
    weights = sum(
        _by_word(recording, layer, rows)[:, [head for at, head in chosen if at == layer]].sum(1)
        for layer in dict(chosen)
    )
    maps, box = recording.layout.arrange(np.divide(weights, len(chosen))), recording.layout.box
    name = PurePath(model.name_or_path).name[:MAX_NAME_LENGTH] or model.config.model_type
    trace = CaptionTrace.from_maps(
        Photo(opened.name, opened.digest, pixels),
        " ".join(word for word, _ in spans),
        maps,
        maps.shape[1:],
        name,
        box and np.multiply(box, (*full_size(pixels), *full_size(pixels))).tolist(),
        maps.sum((1, 2)).clip(0, 1),
    )
    notes = [f"{_described(chosen)}{how}", f"the row that {row} each word", trace.note]
    notes += [f"cut short at {max_new_tokens} tokens"] * recording.cut_short
    return replace(trace, note=" · ".join(filter(None, notes)))


def rank_heads(model: Any, processor: Any, row: str | None = None) -> list[RankedHead]:
    """Every head, led by those that look at what is named when two example photos are pasted side by side."""
    shift, scores = ROWS.index(_row(model, row)), []
    for picture, left, right, sentence in pasted_pairs():
        recording = record(model, processor, picture, None, sentence)
        spans = {bare(word): [place + shift for place in places] for word, places in joined(recording.pieces)}
        on_left = {}
        for layer in recording.layers:
            weights = _by_word(recording, layer, [spans[left], spans[right]])
            columns = recording.layout.arrange(weights.reshape(-1, weights.shape[-1])).sum(1)
            left_part = (columns.shape[1] / 2 - np.arange(columns.shape[1])).clip(0, 1)
            on_left[layer] = (columns @ left_part / np.maximum(columns.sum(1), 1e-30)).reshape(2, -1)
        scores.append([(first + 1 - second) / 2 for first, second in on_left.values()])
    means = zip(recording.layers, np.mean(scores, 0).tolist(), strict=True)
    ranked = (RankedHead(layer, head, score) for layer, row_of in means for head, score in enumerate(row_of))
    return sorted(ranked, key=lambda head: -head.score)


def pasted_pairs() -> Iterator[tuple[Image.Image, str, str, str]]:
    """Each pair both ways round under one sentence, so that a head gains nothing by reading from left to right."""
    for pair in _PAIRS:
        sentence = "There is one {} and one {}.".format(*(noun for _, noun in pair))
        for things in (pair, pair[::-1]):
            photos = (open_photo(ASSETS / "examples" / f"{name}.jpg").decode() for name, _ in things)
            yield side_by_side(photos), things[0][1], things[1][1], sentence


def side_by_side(photos: Iterable[Image.Image]) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(ImageOps.fit(photo, (_PAIR_SIDE, _PAIR_SIDE))) for photo in photos]))


def _by_word(recording: Recording, layer: int, rows: list[list[int]]) -> np.ndarray:
    """(words, heads, image tokens)"""
    attention = recording.attention(layer)
    return np.stack([attention[places].mean(0) for places in rows])


def _moving_head(recording: Recording, rows: list[list[int]]) -> Head:
    """Of the quarter of all heads that attend most to the image, the one whose place on it says most about the word.

    That is the mutual information of word and image token. Most heads rest on the same few tokens for every word,
    so adding others to it only blurs its map.
    """
    found = []
    for layer in recording.layers:
        weights = _by_word(recording, layer, [[0], *rows])  # The prompt's last row gives a lone word a contrast.
        joint = weights.swapaxes(0, 1) / np.maximum(weights.sum((0, 2)), 1e-30)[:, None, None]
        information = entropy(joint.sum(1)) + entropy(joint.sum(2)) - entropy(joint).sum(1)
        found += [(weights[:, head].sum(), value, layer, head) for head, value in enumerate(information)]
    looking = sorted(found, reverse=True)[: max(1, len(found) // 4)]
    return max(looking, key=lambda each: each[1])[2:]


def _row(model: Any, row: str | None) -> str:
    """Cross-attention looks in order to write. Attention over a prompt finds a thing only once its name is read."""
    layout_reader(model.config)  # An unknown kind of model is refused before anything is asked of it.
    if row not in (None, *ROWS):
        raise SatError(f'`row` is "reads" or "writes", not {row!r}.')
    return row or ("writes" if model.config.is_encoder_decoder else "reads")


def _named_heads(model: Any, layers: Any, heads: Any) -> list[Head]:
    if layers is None and heads is None:
        return []
    text = model.config.decoder if model.config.is_encoder_decoder else model.config.text_config
    every_layer, every_head = np.arange(text.num_hidden_layers), np.arange(text.num_attention_heads)

    def picked(every: np.ndarray, choice: Any) -> list[int]:
        return np.ravel(
            every if choice is None else every[choice if isinstance(choice, slice) else np.array(choice)]
        ).tolist()

    try:
        if np.ndim(heads) == 2 and layers is None:
            chosen = [(int(every_layer[pair[0]]), int(every_head[pair[1]])) for pair in heads]
        else:
            chosen = [*product(picked(every_layer, layers), picked(every_head, heads))] * (np.ndim(heads) < 2)
    except (IndexError, TypeError, ValueError):
        chosen = []
    if not chosen:
        raise SatError(
            f"This model has {len(every_layer)} layers of {len(every_head)} heads, counted from 0. Give heads= as "
            "(layer, head) pairs, or layers= and heads= as numbers, lists or slices."
        )
    return sorted(set(chosen))


def _described(heads: list[Head]) -> str:
    if len(heads) <= _LISTED_HEADS:
        return ("heads " if heads[1:] else "head ") + ", ".join(f"L{layer}H{head}" for layer, head in heads)
    return f"{len(heads)} heads in layers {heads[0][0]} to {heads[-1][0]}"
