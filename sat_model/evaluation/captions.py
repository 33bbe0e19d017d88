"""BLEU, CIDEr and METEOR, through pycocoevalcap, on a scale of 0 to 100."""

import importlib.util
import shutil
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from .. import search
from ..data.datasets import Example
from ..data.features import Features
from ..errors import SatError
from ..gaze import Gaze
from ..model import Annotations, Decoder
from ..trace import Decoding
from ..vocab import END, Vocabulary, tokenize

PHOTOS_PER_BATCH = 24
PHOTOS_FOR_LOSS = 100


def require_scorers() -> None:
    if importlib.util.find_spec("pycocoevalcap") is None:
        raise SatError('Training and scoring need pycocoevalcap. In the checkout, run: pip install ".[eval]"')


def batches(count: int) -> Iterator[range]:
    return (range(first, min(first + PHOTOS_PER_BATCH, count)) for first in range(0, count, PHOTOS_PER_BATCH))


@torch.inference_mode()
def write_captions(
    decoder: Decoder,
    vocabulary: Vocabulary,
    attention: str,
    features: Features,
    decoding: Decoding,
) -> list[str]:
    captions = []
    gaze = Gaze.plain(attention)
    for photos in batches(len(features)):
        captions += best_texts(decoding, decoder, vocabulary, decoder.annotate(features.load(photos)), gaze)
    return captions


def best_texts(
    decoding: Decoding, decoder: Decoder, vocabulary: Vocabulary, annotations: Annotations, gaze: Gaze
) -> list[str]:
    numbers = search.best_captions(list(search.expand_by(decoding, decoder, vocabulary, annotations, gaze))).words
    return [" ".join(vocabulary.decode(word for word in words if word != END)) for words in numbers.tolist()]


@torch.inference_mode()
def nats_per_word(decoder: Decoder, vocabulary: Vocabulary, attention: str, features: Features) -> float:
    """The mean surprise at a word of the first photos' first captions."""
    surprises = []
    for photo, example in enumerate(features.examples[:PHOTOS_FOR_LOSS]):
        numbers = [*vocabulary.encode(vocabulary.split((example.spelled or example.captions)[0])), END]
        words, gaze = torch.tensor([[numbers]], device=features.device), Gaze.plain(attention)
        log_probs = search.follow(decoder, decoder.annotate(features.load([photo])), words, gaze).log_probs
        surprises.append(-log_probs[0].gather(1, words[0].T))
    return float(torch.cat(surprises).mean())


def cider_per_photo(captions: Sequence[str], examples: Sequence[Example]) -> np.ndarray:
    from pycocoevalcap.cider.cider import Cider

    return 100 * Cider().compute_score(*_as_coco(captions, examples))[1]


def bleu_counts(captions: Sequence[str], examples: Sequence[Example]) -> np.ndarray:
    """Per photo: matched n-grams (4), proposed n-grams (4), its length, the closest reference's length."""
    from pycocoevalcap.bleu.bleu_scorer import cook_refs, cook_test

    rows = []
    for caption, example in zip(captions, examples, strict=True):
        counts = cook_test(_as_scored(caption), cook_refs(example.captions), eff="closest")
        rows.append([*counts["correct"], *counts["guess"], counts["testlen"], counts["reflen"]])
    return np.array(rows, dtype=float)


def bleu(counts: np.ndarray, order: int, brevity_penalty: bool) -> float:
    """Corpus BLEU from `bleu_counts`, which a bootstrap can resample. Equal to pycocoevalcap's `Bleu`."""
    totals = counts.sum(0)
    score = np.prod((totals[:order] + 1e-15) / (totals[4 : 4 + order] + 1e-9)) ** (1 / order)
    length, reference_length = totals[8:]
    return float(100 * score * (min(1, np.exp(1 - reference_length / length)) if brevity_penalty else 1))


class MeteorScorer:
    """METEOR runs in Java and is slow to start, so one scorer serves every model."""

    def __init__(self) -> None:
        from pycocoevalcap.meteor.meteor import Meteor

        self._meteor = Meteor() if shutil.which("java") else None

    def __call__(self, captions: Sequence[str], examples: Sequence[Example]) -> float | None:
        """The score, or None without a working Java."""
        if self._meteor is None:
            return None
        meteor = self._meteor
        try:
            return 100 * meteor.compute_score(*_as_coco(captions, examples))[0]
        except (OSError, ValueError):  # macOS has a `java` that only says to install Java.
            self._meteor = None
            return None
        finally:
            if meteor.lock.locked():  # After a failure or Ctrl-C, its destructor would wait for this for ever.
                meteor.lock.release()


def _as_coco(captions: Sequence[str], examples: Sequence[Example]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    references = {number: list(example.captions) for number, example in enumerate(examples)}
    return references, {number: [_as_scored(caption)] for number, caption in enumerate(captions)}


def _as_scored(caption: str) -> str:
    return " ".join(tokenize(caption))  # as the references are, however the model spells
