"""Everyday photos for a fine-tune to practise on, with the captions that its parent gives them.

A model that is shown only raccoons learns to say "raccoon" of everything. These are what a raccoon is not.
A photo is kept as a few typical cells of its features, and which of them each of its cells is nearest to.
`python -m sat_model.training.rehearsal DATA...` stores them again; stored runs rely on the present ones.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from ..data.datasets import load_datasets
from ..data.features import FeatureCache, Features
from ..encoders import Encoder
from ..evaluation.captions import write_captions
from ..grid import COLOUR_BINS
from ..machine.terminal import to_stderr
from ..storage.checkpoint import Checkpoint
from ..storage.files import ASSETS, write_atomically
from ..trace import Decoding

FILE, ENCODER = ASSETS / "rehearsal.safetensors", "dinov2-small"
_PHOTOS, _TYPICAL_CELLS = 400, 6


class WithRehearsal(Features):
    """A run's own photos by number, and after them the stored ones."""

    def __init__(self, own: Features) -> None:
        stored = load_file(FILE)
        self.own, self.nearest = own, stored["nearest"].long()
        self.typical = stored["typical"] * stored["scale"]
        super().__init__(own.examples, own.files, own.device, own.colour_bins)

    def __len__(self) -> int:
        return len(self.own) + len(self.nearest)

    def load(self, numbers: Sequence[int]) -> Tensor:
        return torch.stack([self._one(number) for number in numbers])

    def _one(self, number: int) -> Tensor:
        if (stored := number - len(self.own)) < 0:
            return self.own.load([number])[0]
        return self.typical[stored, self.nearest[stored]].to(self.device)


def captions_by(model: Checkpoint, report: Callable[[str], None]) -> list[str]:
    if model.info.encoder != ENCODER:
        report(f"Photos to rehearse are kept only for {ENCODER}. Add other photos to the data, or it may forget them.")
        return []
    photos = WithRehearsal(Features([], [], model.decoder.E.device, COLOUR_BINS))
    return write_captions(model.decoder, model.vocabulary, model.info.attention, photos, Decoding(beam=1))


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
