"""Training that starts from a parent's weights: its defaults, its rehearsal, and a report of what changed.

A model that is shown only raccoons learns to say "raccoon" of everything. So a small fine-tune also rehearses stored
photos, with the captions that its parent gives them. A photo is stored as a few typical cells of its features, and
which of them each of its cells is nearest to. `python -m sat_model.training.fine_tuning DATA...` stores them again;
stored runs rely on the present ones.
"""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional as F

from ..data.datasets import Example, load_datasets
from ..data.features import FeatureCache, Features
from ..encoders import Encoder
from ..evaluation.captions import batches, write_captions
from ..machine.terminal import to_stderr
from ..model import Decoder
from ..storage.checkpoint import Checkpoint
from ..storage.files import ASSETS, write_atomically
from ..trace import Decoding
from ..vocab import UNKNOWN, Vocabulary, join_words
from .batches import pack
from .recipe import Recipe
from .unroll import unroll_by_steps

FILE, ENCODER = ASSETS / "rehearsal.safetensors", "dinov2-small"
_PHOTOS, _TYPICAL_CELLS, _LEFT_OUT = 400, 6, 40
FEW_PHOTOS = 1000
_PHOTOS_SEEN, _MOST_EPOCHS = 1200, 30  # in a whole fine-tune, counting each time that a photo comes up
_LEAST_REHEARSED = 48  # in an epoch
_UNRELATED = [Example(ASSETS / "examples" / name, ()) for name in ("kitten.jpg", "coffee.jpg")]


def fitted_options(photos: int, captions: Sequence[Sequence[str]], known: Vocabulary) -> dict[str, Any]:
    options: dict[str, Any] = {"learning_rate": 5e-4}
    if photos < FEW_PHOTOS:
        # A handful of validation photos would choose the epoch by chance.
        epochs = min(max(Recipe.epochs, math.ceil(_PHOTOS_SEEN / photos)), _MOST_EPOCHS)
        options |= {"epochs": epochs, "keep": "last", "learning_rate": 1e-3}
        words = [word for caption in captions for word in caption]
        if sum(word in known for word in words) >= len(words) / 4:  # Otherwise it is to learn another language.
            options["rehearse"] = min(max(photos, _LEAST_REHEARSED), _PHOTOS)
    return options


@torch.no_grad()
def take_weights(
    decoder: Decoder, parent: Checkpoint, photos: Features, captions: Sequence[Sequence[Sequence[int]]]
) -> None:
    """Give a new decoder the parent's weights. `captions` are those of the first photos, in the new decoder's words.

    A new word starts as a blend of the words that the parent expects in its place. So "korora" begins near "penguin",
    and training only has to tip the balance. A word that these captions lack starts as <unk>.
    """
    weights, known = parent.decoder.state_dict(), len(parent.vocabulary)
    expected = weights["E"].new_zeros(len(decoder.E), known)
    expected[:, UNKNOWN] = 1e-6
    for numbers in batches(len(captions) if len(decoder.E) > known else 0):
        batch = pack([captions[number] for number in numbers], photos.device)
        as_parent_reads = replace(batch, previous=batch.previous.masked_fill(batch.previous >= known, UNKNOWN))
        attends = parent.info.attention != "none"
        logits = unroll_by_steps(parent.decoder, photos.load(numbers), as_parent_reads, None, attends).logits
        expected.index_add_(0, batch.target, logits.softmax(-1))
    blend = F.normalize(expected[known:], p=1)
    noise = decoder.E[known:].to(blend) / 2  # It parts new words that stand in the same places.
    weights["E"] = torch.cat([weights["E"], blend @ weights["E"] + noise])
    weights["b_o"] = torch.cat([weights["b_o"], blend @ weights["b_o"]])
    decoder.load_state_dict(weights)


def photos_to_show(training: Features, validation: Sequence[Features], store: FeatureCache) -> dict[str, Features]:
    own = {"trained on": training, "held out": next(iter(validation), None)}
    shown = {kind: photos.only(range(min(len(_UNRELATED), len(photos)))) for kind, photos in own.items() if photos}
    return shown | {"not from your data": store.features(_UNRELATED, lambda _: None)}


def report_before_and_after(
    shown: dict[str, Features], before: Checkpoint, after: Checkpoint, report: Callable[[str], None]
) -> None:
    decoding = Decoding(max_words=max(Decoding.max_words, after.max_words + 1))
    for kind, photos in shown.items():
        said = [write_captions(m.decoder, m.vocabulary, m.info.attention, photos, decoding) for m in (before, after)]
        for example, *captions in zip(photos.examples, *said, strict=True):
            report(f"{example.photo.name} ({kind})")
            for when, caption in zip(("before:", "after: "), captions, strict=True):
                report(f"  {when} {join_words(caption.split())}")


class WithRehearsal(Features):
    """A run's own photos by number, and after them the stored ones."""

    def __init__(self, own: Features) -> None:
        stored = load_file(FILE)
        self.own, self.nearest = own, stored["nearest"].long()
        self.typical = stored["typical"] * stored["scale"]
        super().__init__(own.examples, own.files, own.device)

    def __len__(self) -> int:
        return len(self.own) + len(self.nearest)

    def load(self, numbers: Sequence[int], dtype: torch.dtype = torch.float32) -> Tensor:
        return torch.stack([self._one(number) for number in numbers]).to(dtype)

    def _one(self, number: int) -> Tensor:
        if (stored := number - len(self.own)) < 0:
            return self.own.load([number])[0]
        return self.typical[stored, self.nearest[stored]].to(self.device)


def captions_to_rehearse(model: Checkpoint, own: Features, report: Callable[[str], None]) -> list[str]:
    """The parent's caption of each stored photo. Those most like the run's `own` get none, as it might contradict."""
    if model.info.encoder != ENCODER:
        report(f"Photos to rehearse are kept only for {ENCODER}. Add other photos to the data, or it may forget them.")
        return []
    photos = WithRehearsal(own.only([]))
    captions = write_captions(model.decoder, model.vocabulary, model.info.attention, photos, Decoding(beam=1))
    stored, ours = (
        torch.cat([some.load(numbers).mean(1) for numbers in batches(min(len(some), FEW_PHOTOS))])
        for some in (photos, own)
    )
    stored, ours = (F.normalize(means - stored.mean(0)) for means in (stored, ours))
    for number in (stored @ ours.T).amax(1).topk(_LEFT_OUT).indices.tolist():
        captions[number] = ""
    return captions


def _typical_cells(cells: Tensor) -> tuple[Tensor, Tensor]:
    """k-means."""
    centres = cells[torch.linspace(0, len(cells) - 1, _TYPICAL_CELLS + 2)[1:-1].long()]
    for _ in range(10):
        nearest = torch.cdist(cells, centres).argmin(1)
        members = torch.eye(_TYPICAL_CELLS)[nearest].T
        centres = members @ cells / members.sum(1, keepdim=True).clamp_min(1)
    return centres, nearest


def store(data: Sequence[Path]) -> None:
    """Each data set gives an equal share, from its training photos."""
    random, sets = np.random.default_rng(0), [dataset.splits["train"] for dataset in load_datasets(data)]
    examples = [photos[n] for photos in sets for n in random.choice(len(photos), _PHOTOS // len(sets), replace=False)]
    features = FeatureCache(Encoder(ENCODER, torch.device("cpu"))).features(examples, to_stderr)
    pairs = [_typical_cells(features.load([number])[0]) for number in range(len(features))]
    typical, nearest = map(torch.stack, zip(*pairs, strict=True))
    scale = typical.abs().amax((0, 1)).clamp_min(1e-6) / 127
    tensors = {"typical": (typical / scale).round().to(torch.int8), "scale": scale, "nearest": nearest.to(torch.uint8)}
    write_atomically(FILE, save(tensors))


if __name__ == "__main__":
    store([Path(argument) for argument in sys.argv[1:]])
