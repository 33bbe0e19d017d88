"""Captions of a few photos, packed so that no time is spent on padding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor

from ..vocab import START


@dataclass(frozen=True)
class Batch:
    """B captions, longest first. Their N words are packed by position: all first words, then all second..."""

    previous: Tensor  # (N,) the word before each word
    target: Tensor  # (N,)
    mask: Tensor  # (B, C)
    where: tuple[Tensor, Tensor]  # (N,) each word's caption and position
    sizes: list[int]  # how many captions reach each position
    photo: Tensor  # (B,) each caption's photo
    slot: Tensor  # (B,) each caption's place in a photos × slots_per_photo grid
    slots_per_photo: int
    photos_needed: list[int]  # the first b + 1 captions all belong to this many leading photos

    @property
    def spans(self) -> list[slice]:
        """Where each position's words lie among the N."""
        return [slice(end - size, end) for size, end in zip(self.sizes, accumulate(self.sizes), strict=True)]

    def pad(self, packed: Tensor) -> Tensor:
        """(N, ...) → (B, C, ...), zero on padding."""
        return packed.new_zeros(*self.mask.shape, *packed.shape[1:]).index_put(self.where, packed)


def pack(captions_by_photo: Sequence[Sequence[Sequence[int]]], device: torch.device) -> Batch:
    slots = max(map(len, captions_by_photo))
    rows = [
        (photo * slots + number, caption)
        for photo, captions in enumerate(captions_by_photo)
        for number, caption in enumerate(captions)
    ]
    rows.sort(key=lambda row: -len(row[1]))
    words = np.full((len(rows), len(rows[0][1]) + 1), -1)
    for row, (_, caption) in enumerate(rows):
        words[row, : len(caption) + 1] = [START, *caption]
    mask = words[:, 1:] >= 0
    position, caption_of = mask.T.nonzero()
    slot = np.array([slot for slot, _ in rows])

    def on_device(array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=device)

    return Batch(
        previous=on_device(words[caption_of, position]),
        target=on_device(words[caption_of, position + 1]),
        mask=on_device(mask),
        where=(on_device(caption_of), on_device(position)),
        sizes=mask.sum(0).tolist(),
        photo=on_device(slot // slots),
        slot=on_device(slot),
        slots_per_photo=slots,
        photos_needed=(np.maximum.accumulate(slot // slots) + 1).tolist(),
    )


def epoch_order(
    caption_counts: Sequence[int], seed: int, epoch: int, set_sizes: Sequence[int] = (), weights: Sequence[float] = ()
) -> np.ndarray:
    """Photo numbers for one epoch. Beside richer photos, one with a single caption comes up twice.

    A data set of weight w gives w times its photos. The next epoch goes on from there, so that none is left out.
    """
    counts = np.asarray(caption_counts)
    repeats = np.where((counts == 1) & (counts.max() > 1), 2, 1)
    photos = np.repeat(np.arange(len(counts)), repeats)
    if weights:
        sets = np.split(photos, np.searchsorted(photos, np.cumsum(set_sizes)[:-1]))
        shares = zip(sets, weights, strict=True)
        photos = np.concatenate([_share(part, math.ceil(weight * len(part)), seed, epoch) for part, weight in shares])
    return np.random.default_rng([seed, epoch]).permutation(photos)


def mixed_in(order: np.ndarray, others: np.ndarray, count: int, seed: int, epoch: int) -> np.ndarray:
    """An epoch's order with `count` of the others among it."""
    return np.random.default_rng([seed, epoch]).permutation(np.concatenate([order, _share(others, count, seed, epoch)]))


def _share(photos: np.ndarray, count: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(photos).take(np.arange(count) + epoch * count, mode="wrap")
