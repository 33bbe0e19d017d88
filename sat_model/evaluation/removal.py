"""Does an object's noun leave the caption when attention may not go to it, and when it cannot be seen at all?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..data.entities import Sentence
from ..data.features import Features
from ..encoders import Encoder
from ..experiments import hide_cells, random_region
from ..gaze import Gaze
from ..grid import GRID
from ..model import Annotations
from ..photos import open_photo
from ..storage.checkpoint import Checkpoint
from ..trace import Decoding
from .captions import batches, best_texts, write_captions
from .naming import says

PHOTOS = 200
SMALLEST_BOX, LARGEST_BOX = 0.03, 0.6  # shares of the photo
CONDITIONS = ("steered", "hidden", "steered_control", "hidden_control")
GREEDY = Decoding(beam=1)


class Target(NamedTuple):
    photo: int
    noun: str
    cells: np.ndarray  # (L,) booleans: every cell that the noun's boxes touch


def find_target(photo: int, caption: str, sentences: Sequence[Sentence]) -> Target | None:
    """The caption's first word that ends a phrase whose boxes are neither tiny nor most of the photo."""
    boxes: dict[str, np.ndarray] = {}
    for sentence in sentences:
        for words, inside in sentence.phrases:
            if SMALLEST_BOX <= inside.mean() <= LARGEST_BOX and not inside.all():
                boxes.setdefault(sentence.words[words][-1], inside > 0)
    return next((Target(photo, word, boxes[word]) for word in caption.split() if word in boxes), None)


class RemovalTest:
    def __init__(self, encoder: Encoder, features: Features, boxed: Sequence[Sequence[Sentence]]) -> None:
        self.encoder, self.features, self.boxed = encoder, features, boxed
        self._encoded: dict[tuple[int, bytes], Tensor] = {}  # Most models pick the same box in a photo.

    @torch.inference_mode()
    def scores(self, model: Checkpoint) -> np.ndarray:
        """A row for each photo: 1 for each of the `CONDITIONS` under which the noun left, and then a count of 1."""
        targets = list(islice(self._targets(model), PHOTOS))
        controls = [t._replace(cells=random_region(t.cells.reshape(GRID, GRID), t.photo).ravel()) for t in targets]
        columns = [self._left(model, regions, hide) for regions in (targets, controls) for hide in (False, True)]
        return np.array([*columns, [1] * len(targets)], dtype=float).T

    def _targets(self, model: Checkpoint) -> Iterator[Target]:
        order = [n for n in np.random.default_rng(0).permutation(len(self.boxed)).tolist() if self.boxed[n]]
        for span in batches(len(order)):
            photos = [order[number] for number in span]
            some = self.features.only(photos)
            captions = write_captions(model.decoder, model.vocabulary, model.info.attention, some, GREEDY)
            yield from filter(None, map(find_target, photos, captions, (self.boxed[photo] for photo in photos)))

    def _left(self, model: Checkpoint, targets: Sequence[Target], hide: bool) -> list[bool]:
        left = []
        for span in batches(len(targets)):
            some = [targets[number] for number in span]
            blocked = torch.as_tensor(np.stack([target.cells for target in some]), device=self.features.device)
            if hide:
                parts = (hide_cells(model.decoder, self._without(t, b), b) for t, b in zip(some, blocked, strict=True))
                annotations = Annotations(*map(torch.cat, zip(*parts, strict=True)))
            else:
                annotations = model.decoder.annotate(self.features.load([target.photo for target in some]))
            allowed = (~blocked)[:, None].expand(GREEDY.max_words, -1, -1, -1)
            gaze = replace(Gaze.plain(model.info.attention), allowed=allowed)
            captions = best_texts(GREEDY, model.decoder, model.vocabulary, annotations, gaze)
            left += [not says(text, {t.noun, t.noun.removesuffix("s")}) for text, t in zip(captions, some, strict=True)]
        return left

    def _without(self, target: Target, hidden: Tensor) -> Tensor:
        key = target.photo, target.cells.tobytes()
        if key not in self._encoded:
            pixels = self.encoder.preprocess(open_photo(self.features.examples[target.photo].photo).decode())
            self._encoded[key] = self.encoder.cells_without(pixels, hidden).half()
        return self._encoded[key].float()
