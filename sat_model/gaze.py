"""How attention is read at each word: averaged or from one cell, how sharply, and from which cells."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .grid import CELLS
from .model import Phi, phi_hard, phi_soft
from .trace import Decoding


class Reading(NamedTuple):
    """The last three arguments of `Decoder.step`."""

    phi: Phi
    allowed: Tensor | None
    sharpness: float


@dataclass(frozen=True)
class Gaze:
    """How attention is read at each step t."""

    hard: bool = False
    noise: Tensor | None = None  # (C, L). Beams share it, so following the winner draws the same cells.
    allowed: Tensor | None = None  # (C, L) booleans
    sharpness: float = 1.0

    @classmethod
    def plain(cls, attention: str) -> "Gaze":
        """How a model reads when nobody interferes. `attention` is "none", "soft" or "hard"."""
        return cls(hard=attention == "hard", sharpness=0.0 if attention == "none" else 1.0)

    @classmethod
    def of(cls, attention: str, decoding: Decoding, device: torch.device) -> "Gaze":
        shape = (decoding.max_words, CELLS)
        noise = allowed = None
        if decoding.seed is not None:  # Drawn by NumPy, so that a seed means the same on every device.
            draws = np.random.default_rng(decoding.seed).standard_exponential(shape, dtype=np.float32)
            noise = torch.as_tensor(draws, device=device)
        if decoding.steering or decoding.hidden:
            mask = np.ones(shape, dtype=bool)
            for steering in decoding.steering:
                mask[steering.step :] = np.isin(np.arange(CELLS), steering.cells)
            mask[:, list(decoding.hidden)] = False
            allowed = torch.as_tensor(mask, device=device)
        own = cls.plain(attention)
        return replace(own, noise=noise, allowed=allowed, sharpness=own.sharpness * decoding.sharpness)

    def at(self, t: int) -> Reading:
        phi = partial(phi_hard, noise=None if self.noise is None else self.noise[t]) if self.hard else phi_soft
        return Reading(phi, None if self.allowed is None else self.allowed[t], self.sharpness)
