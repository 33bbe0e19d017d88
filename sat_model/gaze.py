"""How attention is read at each word: averaged or from one cell, and from which cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from .grid import CELLS
from .model import Phi, phi_hard, phi_soft
from .trace import Decoding


@dataclass(frozen=True)
class Gaze:
    """How attention is read at each step t."""

    hard: bool = False
    noise: Tensor | None = None  # (C, L). Beams share it, so following the winner draws the same cells.
    allowed: Tensor | None = None  # (C, L) booleans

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
        return cls(attention == "hard", noise, allowed)

    def at(self, t: int) -> tuple[Phi, Tensor | None]:
        allowed = None if self.allowed is None else self.allowed[t]
        if not self.hard:
            return phi_soft, allowed
        return partial(phi_hard, noise=None if self.noise is None else self.noise[t]), allowed


@dataclass(frozen=True)
class Gazes:
    """One gaze for each row of the photo axis, for models that are stepped together. They allow the same cells."""

    rows: Sequence[Gaze]

    def at(self, t: int) -> tuple[Phi, Tensor | None]:
        def phi(a: Tensor, alpha: Tensor) -> tuple[Tensor, Tensor]:
            read = [gaze.at(t)[0](*row) for gaze, *row in zip(self.rows, a.split(1), alpha.split(1), strict=True)]
            nowhere = torch.zeros(1, alpha.shape[1], dtype=torch.long, device=a.device)
            return torch.cat([z for z, _ in read]), torch.cat([nowhere if s is None else s for _, s in read])

        return phi, self.rows[0].at(t)[1]
