"""Does the model look at what it names, and does looking there matter?

Each measure gives one row per photo, (sums..., count), so that a bootstrap can resample photos.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from .. import search
from ..data.entities import Sentence
from ..data.features import Features
from ..data.naming import Subjects
from ..gaze import Gaze
from ..grid import GRID
from ..model import Annotations
from ..storage.checkpoint import Checkpoint
from ..trace import entropy, excess_penalty
from ..vocab import END
from .captions import batches
from .naming import naming_word

BLOCKED_CELLS = 20  # about a tenth of the grid

Maps = list[list[np.ndarray]]  # for each photo and each of its sentences, α (C, L)
Sentences = Sequence[Sequence[Sequence[str]]]  # for each photo, its sentences' words


@torch.inference_mode()
def follow_sentences(model: Checkpoint, features: Features, sentences: Sentences) -> Maps:
    maps: Maps = [[] for _ in sentences]
    for photos, annotations, words in _padded_batches(model, features, sentences):
        steps = search.teacher_force(model.decoder, annotations, words, Gaze.plain(model.info.attention))
        alpha = torch.stack([step.alpha for _, _, step in steps], 2).cpu().numpy()  # (P, B, C, L)
        for row, photo in enumerate(photos):
            maps[photo] = [alpha[row, b, : len(words) + 1].copy() for b, words in enumerate(sentences[photo])]
    return maps


def box_scores(maps: Maps, sentences: Sequence[Sequence[Sentence]]) -> np.ndarray:
    """Rows of (correctness, pointing, phrases).

    Correctness is the share of α inside a phrase's boxes, at its best word (Liu et al., 2017).
    Pointing asks if the peak cell for its last word is at least half inside. Tied peaks share the point.
    """
    rows = np.zeros((len(sentences), 3))
    for row, photo_maps, photo_sentences in zip(rows, maps, sentences, strict=True):
        for alpha, sentence in zip(photo_maps, photo_sentences, strict=True):
            for words, inside in sentence.phrases:
                last = alpha[words][-1]
                row += (alpha[words] @ inside).max(), (inside[last == last.max()] >= 0.5).mean(), 1
    return rows[rows[:, 2] > 0]


def region_sizes(maps: Maps, sentences: Sequence[Sequence[Sentence]]) -> np.ndarray:
    """Rows of (share of the photo, phrases): the fewest cells that hold half of a phrase's last word's attention."""
    rows = np.zeros((len(sentences), 2))
    for row, photo_maps, photo_sentences in zip(rows, maps, sentences, strict=True):
        for alpha, sentence in zip(photo_maps, photo_sentences, strict=True):
            for words, _ in sentence.phrases:
                held = np.sort(alpha[words][-1])[::-1].cumsum()
                row += (np.searchsorted(held, 0.5) + 1) / len(held), 1
    return rows[rows[:, 1] > 0]


def own_half(maps: Maps, captions: Sequence[str], pictures: Sequence[Subjects]) -> np.ndarray:
    """Rows of (attention on its own half, nouns), for the nouns that name either of two photos side by side."""
    rows = np.zeros((len(pictures), 2))
    for row, (alpha,), caption, picture in zip(rows, maps, captions, pictures, strict=True):
        for half, names in enumerate(picture.subjects):
            if (t := naming_word(caption.split(), names)) is not None:
                row += alpha[t].reshape(GRID, 2, -1)[:, half].sum(), 1
    return rows[rows[:, 1] > 0]


def fixed_maps(kind: str, sentences: Sequence[Sequence[Sentence]]) -> Maps:
    """Controls that know nothing of the photo: 'uniform', or 'centre', a Gaussian with σ a quarter of the side."""
    squared_distance = np.square(np.indices((GRID, GRID)) - (GRID - 1) / 2).sum(0).ravel()
    weights = np.exp(-squared_distance / (2 * (GRID / 4) ** 2)) if kind == "centre" else np.ones(GRID * GRID)
    alpha = weights / weights.sum()
    return [[np.broadcast_to(alpha, (len(s.words), len(alpha))) for s in photo] for photo in sentences]


def another_photos_maps(maps: Maps) -> Maps:
    """The control for maps that move: each photo gets the next one's, repeated to fit its sentences."""
    present = [photo for photo in maps if photo]
    donors = iter(present[1:] + present[:1])
    swapped: Maps = []
    for photo in maps:
        donor = next(donors) if photo else []
        swapped.append([np.resize(donor[b % len(donor)], alpha.shape) for b, alpha in enumerate(photo)])
    return swapped


def spread_scores(maps: Maps) -> np.ndarray:
    """Rows of (mean entropy, penalty above its floor, 1), from each photo's first sentence."""
    return np.array([(entropy(photo[0]).mean(), excess_penalty(photo[0]), 1) for photo in maps])


@torch.inference_mode()
def deletion_scores(model: Checkpoint, features: Features, captions: Sequence[str]) -> np.ndarray:
    """Rows of (p, fall when the most attended cells are blocked, fall when random ones are, words).

    Cells are blocked for one word at a time, and the rest of the caption is left as it was.
    """
    random, gaze, rows = np.random.default_rng(0), Gaze.plain(model.info.attention), []
    for _, annotations, words in _padded_batches(model, features, [[text.split()] for text in captions]):
        totals = torch.zeros(len(words), 4, device=words.device)
        for t, (y, state, step) in enumerate(search.teacher_force(model.decoder, annotations, words, gaze)):
            logits = [step.logits]
            for priority in (
                step.alpha,
                torch.from_numpy(random.random(step.alpha.shape, np.float32)).to(words.device),
            ):
                blocked = priority.topk(BLOCKED_CELLS).indices
                allowed = torch.ones_like(step.alpha, dtype=torch.bool).scatter_(-1, blocked, False)
                logits.append(model.decoder.step(annotations, y, state, *gaze.at(t)._replace(allowed=allowed)).logits)
            p, without_top, without_random = (x[:, 0].softmax(-1).gather(1, words[..., t]) for x in logits)
            row = torch.cat([p, p - without_top, p - without_random, torch.ones_like(p)], 1)
            totals += row * (words[..., t] != END)
        rows.append(totals.cpu().numpy())
    return np.concatenate(rows)


def _padded_batches(
    model: Checkpoint, features: Features, sentences: Sentences
) -> Iterator[tuple[list[int], Annotations, Tensor]]:
    """Photos with sentences of like length go together, to keep padding small."""
    longest = {photo: max(map(len, texts)) for photo, texts in enumerate(sentences) if texts}
    order = sorted(longest, key=lambda photo: longest[photo])
    for span in batches(len(order)):
        photos = [order[number] for number in span]
        words = np.full((len(photos), max(len(sentences[photo]) for photo in photos), longest[photos[-1]] + 1), END)
        for row, photo in enumerate(photos):
            for b, sentence in enumerate(sentences[photo]):
                words[row, b, : len(sentence)] = model.vocabulary.encode(sentence)
        yield photos, model.decoder.annotate(features.load(photos)), torch.from_numpy(words).to(features.device)
